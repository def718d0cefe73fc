package overlay

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// A value is a part of a document that can be changed in place. It keeps the order of members and the text of
// numbers, and beside them the Go maps and slices that the JSONPath library reads.
type value struct {
	kind       jsontree.Kind
	repeated   bool
	added      bool // an action has put it in its parent
	name, text string
	parent     *value // nil at the root, and once it is removed
	index      index
	items      []*value
	plain      any
	removed    []string          // the properties that actions have taken from a schema
	byName     map[string]*value // of a large object, once it has been searched
}

func newValue(n *jsontree.Node, parent *value) *value {
	v := &value{repeated: n.Repeated, name: n.Name, parent: parent, index: parent.index}
	if parent.kind == jsontree.Object {
		v.index[v.name] = append(v.index[v.name], v)
	}
	v.fill(n)
	return v
}

// fill gives v the content of n.
func (v *value) fill(n *jsontree.Node) {
	for _, item := range v.items {
		item.parent = nil
	}
	v.kind, v.text, v.items, v.byName = n.Kind, n.Text, make([]*value, len(n.Items)), nil
	for i := range n.Items {
		v.items[i] = newValue(&n.Items[i], v)
	}
	v.mirror()
}

// mirror makes v.plain from its text or its items.
func (v *value) mirror() {
	switch v.kind {
	case jsontree.Null:
		v.plain = nil
	case jsontree.Boolean:
		v.plain = v.text == "true"
	case jsontree.Number:
		v.plain = json.Number(v.text)
	case jsontree.String:
		v.plain = v.text
	case jsontree.Array:
		elements := make([]any, len(v.items))
		for i, item := range v.items {
			elements[i] = item.plain
		}
		v.plain = elements
	case jsontree.Object:
		members := make(map[string]any, len(v.items))
		for _, item := range v.items {
			members[item.name] = item.plain
		}
		v.plain = members
	}
}

// publish stores the new v.plain in its parent's plain value.
func (v *value) publish() {
	if v.parent == nil {
		return
	}
	switch in := v.parent.plain.(type) {
	case map[string]any:
		in[v.name] = v.plain
	case []any:
		in[slices.Index(v.parent.items, v)] = v.plain
	}
}

// add appends n to an array, or to an object that has no member of its name.
func (v *value) add(n *jsontree.Node) {
	item := newValue(n, v)
	item.added = true
	v.items = append(v.items, item)
	if elements, ok := v.plain.([]any); ok {
		elements = append(elements, item.plain)
		item.name, v.plain = "", elements
		v.publish()
		return
	}
	if v.byName != nil {
		v.byName[item.name] = item
	}
	item.publish()
}

// member returns the named member of an object, or nil.
func (v *value) member(name string) *value {
	const large = 32
	if v.kind != jsontree.Object {
		return nil
	}
	if len(v.items) < large {
		for _, item := range v.items {
			if item.name == name {
				return item
			}
		}
		return nil
	}
	if v.byName == nil {
		v.byName = make(map[string]*value, len(v.items))
		for _, item := range v.items {
			v.byName[item.name] = item
		}
	}
	return v.byName[name]
}

func (v *value) tree() jsontree.Node {
	n := jsontree.Node{Kind: v.kind, Repeated: v.repeated, Name: v.name, Text: v.text}
	if len(v.items) > 0 {
		n.Items = make([]jsontree.Node, len(v.items))
	}
	for i, item := range v.items {
		n.Items[i] = item.tree()
	}
	if v.removed != nil {
		names := jsontree.Node{Kind: jsontree.Array, Name: schema.RemovedKey}
		for _, name := range v.removed {
			names.Items = append(names.Items, jsontree.Node{Kind: jsontree.String, Text: name})
		}
		n.Items = append(n.Items, names)
	}
	return n
}

// path returns the JSONPath of v.
func (v *value) path() string {
	if v.parent == nil {
		return "$"
	}
	if v.parent.kind == jsontree.Array {
		return v.parent.path() + "[" + strconv.Itoa(slices.Index(v.parent.items, v)) + "]"
	}
	return v.parent.path() + step(v.name)
}
