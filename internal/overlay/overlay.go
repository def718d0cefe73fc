// Package overlay applies the actions of an OpenAPI Overlay, version 1.0 or 1.1, to a document.
package overlay

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/startup"
)

// A Fault is what is wrong with one action.
type Fault struct {
	Action int // its index in the overlay's actions
	Err    error
}

// A Document is a document that overlays are changing. The tree that it was made from stays as it is.
type Document struct {
	root  *value
	added int // how many values the actions have written
}

// NewDocument returns a document with the content of root.
func NewDocument(root *jsontree.Node) *Document {
	d := &Document{root: &value{index: index{}}}
	d.root.fill(root)
	return d
}

// Tree returns the document as it now is.
func (d *Document) Tree() *jsontree.Node { return new(d.root.tree()) }

// Apply runs the overlay's actions in order. It goes on after one that fails, so as to find every fault, and
// the document is then of no use. The error is for a file that is no overlay.
func (d *Document) Apply(overlay *jsontree.Node) ([]Fault, error) {
	if err := checkHead(overlay); err != nil {
		return nil, err
	}
	var faults []Fault
	for i, n := range overlay.Get("actions").Items {
		a, err := readAction(&n)
		if err == nil {
			err = d.run(a)
		}
		if err != nil {
			faults = append(faults, Fault{i, err})
		}
		if errors.Is(err, errTooLarge) {
			break
		}
	}
	return faults, nil
}

var supported = regexp.MustCompile(`^1\.[01](\.\d+)?$`)

func checkHead(overlay *jsontree.Node) error {
	version := overlay.Get("overlay")
	if version == nil {
		return errors.New(`not an overlay: it has no "overlay" version at the top, such as overlay: 1.1.0`)
	}
	if !supported.MatchString(strings.TrimSpace(version.Text)) {
		return fmt.Errorf("version %q is not supported: use Overlay 1.0 or 1.1", version.Text)
	}
	var faults startup.Faults
	faults.Add(checkKeys(overlay, "overlay", "info", "extends", "actions"))
	faults.AddIf(!overlay.Get("actions").Is(jsontree.Array), `it has no list of "actions"; add one`)
	return faults.Err()
}

// checkKeys refuses what would otherwise be passed over, such as a misspelt "remove", or the second "target"
// of an action whose dash is missing.
func checkKeys(object *jsontree.Node, known ...string) error {
	for m := range object.Members() {
		if m.Repeated {
			return fmt.Errorf("the key %q is written twice; keep one", m.Name)
		}
		if !slices.Contains(known, m.Name) && !strings.HasPrefix(m.Name, "x-") {
			return fmt.Errorf("the key %q is unknown; use any of %s", m.Name, strings.Join(known, ", "))
		}
	}
	return nil
}

// An action with no update, source or remove only checks that its target is there.
type action struct {
	target, source *query
	update         *jsontree.Node
	remove         bool
}

func readAction(n *jsontree.Node) (action, error) {
	if !n.Is(jsontree.Object) {
		return action{}, errors.New(`it is not an object; give it a "target", and "update", "copy" or "remove"`)
	}
	if err := checkKeys(n, "target", "description", "update", "copy", "remove"); err != nil {
		return action{}, err
	}
	for m := range n.Members() {
		if strings.EqualFold(m.Name, markKey) {
			return action{}, fmt.Errorf(`%s stands beside "update", where it changes nothing; put it inside`, m.Name)
		}
	}
	remove := n.Get("remove")
	if remove != nil && remove.Kind != jsontree.Boolean {
		return action{}, errors.New(`"remove" is not a boolean; write remove: true`)
	}
	a := action{update: n.Get("update"), remove: remove.True()}
	var err error
	if a.target, err = readQuery(n, "target"); err != nil || a.remove {
		return a, err
	}
	if n.Get("copy") == nil {
		return a, checkRepeats(a.update)
	}
	if a.update != nil {
		return a, errors.New(`it has both "update" and "copy"; give each an action of its own`)
	}
	a.source, err = readQuery(n, "copy")
	return a, err
}

func checkRepeats(update *jsontree.Node) (err error) {
	if update == nil {
		return nil
	}
	update.Walk(func(n *jsontree.Node, _ []string) {
		if n.Repeated {
			err = fmt.Errorf("the update has the key %q twice; keep one", n.Name)
		}
	})
	return err
}

func readQuery(action *jsontree.Node, key string) (*query, error) {
	const example = "write one such as $.paths['/pets'].get"
	if !action.Get(key).Is(jsontree.String) {
		return nil, fmt.Errorf("%q is missing or is not a JSONPath; %s", key, example)
	}
	written := strings.TrimSpace(action.Get(key).Text)
	path, err := jsonpath.Parse(written)
	if err != nil {
		return nil, fmt.Errorf("the %s %s is not an RFC 9535 JSONPath (%w); %s, with a name that holds / or - in "+
			"brackets and quotes", key, written, err, example)
	}
	return &query{label: "the " + key + " " + written, segments: path.Query().Segments()}, nil
}

func (d *Document) run(a action) error {
	targets, err := a.target.find(d.root)
	if err != nil {
		return err
	}
	if a.remove {
		return remove(targets)
	}
	if a.source != nil {
		sources, err := a.source.find(d.root)
		if err != nil {
			return err
		}
		if len(sources) > 1 {
			return fmt.Errorf("%s matches %d values; narrow it to one", a.source.label, len(sources))
		}
		a.update = new(sources[0].tree())
	}
	if a.update == nil {
		return nil
	}
	return d.update(targets, a.update)
}
