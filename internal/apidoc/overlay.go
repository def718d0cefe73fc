package apidoc

import (
	"fmt"
	"slices"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/overlay"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/yamltree"
)

// Overlay is an OpenAPI Overlay file, and what errors call it.
type Overlay struct {
	Name string
	Data []byte
}

// pathSections are the members of a document that hold its paths.
var pathSections = []string{"paths", "x-ms-paths"}

// correct applies the overlays to the main file, in order.
func (d *Document) correct(overlays []Overlay) error {
	if len(overlays) == 0 {
		return nil
	}
	d.original = d.Operations()
	root := *d.root
	root.Items = slices.Clone(root.Items)
	for section := range root.Members() {
		if slices.Contains(pathSections, section.Name) {
			*section = d.inline(section, 2)
		}
	}
	corrected := overlay.NewDocument(&root)
	var faults startup.Faults
	for _, o := range overlays {
		faults.About(o.Name, d.apply(corrected, o.Data))
	}
	d.root = corrected.Tree()
	*d.files.main = jsontree.Finder{Root: d.root}
	clear(d.files.targets)
	if err := faults.Err(); err != nil {
		return err
	}
	return d.checkPathMarks()
}

func (d *Document) apply(to *overlay.Document, data []byte) error {
	root, err := d.files.parse(data)
	if err != nil {
		return err
	}
	failed, err := to.Apply(root)
	if len(failed) == 0 {
		return err
	}
	var faults startup.Faults
	lines := yamltree.Lines(data, "actions")
	for _, f := range failed {
		position := fmt.Sprintf("action %d", f.Action+1)
		if f.Action < len(lines) {
			position = fmt.Sprintf("line %d, %s", lines[f.Action], position)
		}
		faults.About(position, text.Error(f.Err))
	}
	return faults.Err()
}

// Removed returns the operations that overlays took out of the document, which the API still serves. One that
// they only moved, or whose placeholders they renamed, is not among them.
func (d *Document) Removed() []*Operation {
	if d.original == nil {
		return nil
	}
	outline := func(op *Operation) string { return op.Method + " " + placeholder.ReplaceAllString(op.Path, "{}") }
	outlines, uses := map[string]bool{}, map[string]int{}
	for _, op := range d.Operations() {
		outlines[outline(op)] = true
		uses[op.ID]++
	}
	for _, op := range d.original {
		uses[op.ID]--
	}
	return slices.DeleteFunc(slices.Clone(d.original), func(op *Operation) bool {
		moved := op.ID != "" && uses[op.ID] >= 0
		return op.Method == "" || moved || outlines[outline(op)]
	})
}

// inline returns n with what it keeps in another file written in place, and likewise for that many levels
// below it. This lets an overlay reach the paths and operations of a document that is split up.
func (d *Document) inline(n *node, levels int) node {
	whole := *n
	if n.Get("$ref") != nil && d.referent(n) == nil {
		if target, err := d.extended(n); err == nil { // a broken one is reported with its operation
			whole.Kind = target.Kind
			whole.Items = slices.DeleteFunc(slices.Clone(target.Items), func(m node) bool { return m.Name == "$ref" })
		}
	}
	if levels > 0 {
		whole.Items = slices.Clone(whole.Items)
		for i := range whole.Items {
			whole.Items[i] = d.inline(&whole.Items[i], levels-1)
		}
	}
	return whole
}
