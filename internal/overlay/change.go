package overlay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
)

// maxAdded bounds what the actions write, since each copy can double a document.
const maxAdded = 1_000_000

var errTooLarge = fmt.Errorf("the overlays write more than %d values; narrow their targets", maxAdded)

func remove(targets []*value) error {
	parents := map[*value]bool{}
	for _, v := range targets {
		if v.parent == nil {
			return errors.New("the whole document cannot be removed; aim at a part of it")
		}
		if holder := v.parent.parent; holder != nil && v.parent.isProperties() {
			holder.removed = append(holder.removed, v.name)
		}
		parents[v.parent] = true
		v.parent = nil
	}
	for parent := range parents {
		parent.items = slices.DeleteFunc(parent.items, func(v *value) bool { return v.parent == nil })
		parent.byName = nil
		parent.mirror()
	}
	for parent := range parents { // only now are the positions in every array final
		parent.publish()
	}
	return nil
}

// isProperties reports whether v lists the properties of a schema, and is not itself a property of that name.
func (v *value) isProperties() bool {
	return v != nil && v.kind == jsontree.Object && v.name == "properties" && !v.parent.isProperties()
}

func (d *Document) update(targets []*value, update *jsontree.Node) error {
	d.added += len(targets) * update.Count()
	if d.added > maxAdded {
		return errTooLarge
	}
	var marks markCheck
	for _, v := range targets {
		if v.kind == jsontree.Array && update.Kind != jsontree.Array {
			v.add(update)
			marks.visit(v.items[len(v.items)-1], update)
			continue
		}
		if err := v.merge(update); err != nil {
			return err
		}
		marks.visit(v, update)
	}
	return marks.err()
}

// merge joins objects member by member, concatenates arrays and replaces single values.
func (v *value) merge(update *jsontree.Node) error {
	if strings.EqualFold(v.name, markKey) && v.kind != jsontree.Null {
		return v.mergeMark(update)
	}
	if v.kind == jsontree.Null || shape(v.kind) == single && shape(update.Kind) == single {
		v.replace(update)
		return nil
	}
	return v.mergeItems(update)
}

func (v *value) mergeItems(update *jsontree.Node) error {
	if v.kind != update.Kind {
		return fmt.Errorf("%s is %s, which cannot be merged with %s; to replace it, remove it in an earlier action",
			v.path(), shape(v.kind), shape(update.Kind))
	}
	for i := range update.Items {
		item := &update.Items[i]
		existing := v.member(item.Name)
		if existing == nil {
			v.add(item)
		} else if err := existing.merge(item); err != nil {
			return err
		}
	}
	return nil
}

func (v *value) replace(n *jsontree.Node) {
	v.fill(n)
	v.publish()
}

const single = "a single value"

func shape(kind jsontree.Kind) string {
	switch kind {
	case jsontree.Object:
		return "an object"
	case jsontree.Array:
		return "a list"
	}
	return single
}
