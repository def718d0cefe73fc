// Package apidoc reads Swagger 2.0 and OpenAPI 3 documents, flawed ones
// included, and describes their operations as tools.
package apidoc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

type node = jsontree.Node

// Document is a parsed document. Nothing that it returns keeps it in memory,
// except an Operation.
type Document struct {
	Title, Version, Description string

	root    *node
	swagger bool // 2.0
	// untypedIsFile says that a multipart member with no type is a file, as it is from 3.1 on.
	untypedIsFile bool
	files         *files
	reader        *schema.Reader
	cleaner       *schema.Cleaner
	secrets       map[string][]string // where security schemes put each name, all in lower case
	params        map[*node]*schema.Schema
	flaws         map[*node]string

	original []*Operation // as they were before any overlay
}

// Load parses data, which is JSON or YAML. If fsys is not nil, data is the file
// name in it, and may refer to its other files.
func Load(data []byte, fsys fs.FS, name string, overlays ...Overlay) (*Document, error) {
	d := &Document{
		cleaner: schema.NewCleaner(),
		secrets: map[string][]string{},
		params:  map[*node]*schema.Schema{},
		flaws:   map[*node]string{},
	}
	var err error
	if d.files, err = newFiles(data, fsys, name); err != nil {
		return nil, err
	}
	d.root = d.files.main.Root
	if err := d.correct(overlays); err != nil {
		return nil, err
	}
	localize(d.root)
	version := cmp.Or(d.root.Get("openapi").Str(), d.root.Get("swagger").Str())
	major, rest, _ := strings.Cut(strings.TrimSpace(version), ".")
	switch major {
	case "2", "3":
		d.swagger = major == "2"
	case "":
		return nil, errors.New(`not an OpenAPI document: it has no "openapi" or "swagger" version at the top`)
	default:
		return nil, fmt.Errorf("version %q is not supported: use Swagger 2.0 or OpenAPI 3.0 to 3.2", version)
	}

	info, components := d.root.Get("info"), d.root.Get("components")
	d.Title, d.Version = info.Get("title").Str(), info.Get("version").Str()
	d.Description = info.Get("description").Str()
	before31 := d.swagger || rest == "" || rest[0] == '0'
	d.untypedIsFile = !before31
	d.reader = &schema.Reader{
		Resolve:      d.files.resolve,
		Flaw:         d.flaw,
		OpenAPI:      true,
		RefOverrides: before31,
		Components:   d.lookup(cmp.Or(components.Get("schemas"), d.root.Get("definitions"))),
	}
	schemes := cmp.Or(components.Get("securitySchemes"), d.root.Get("securityDefinitions"))
	for scheme := range d.lookup(schemes).Members() {
		scheme = d.lookup(scheme)
		if strings.EqualFold(scheme.Get("type").Str(), "apiKey") {
			name := strings.ToLower(scheme.Get("name").Str())
			d.secrets[name] = append(d.secrets[name], strings.ToLower(scheme.Get("in").Str()))
		}
	}
	return d, nil
}

// Fault is a part of a document, and what is wrong with it.
type Fault struct {
	Pointer string // a JSON pointer, after "FILE#" if it is in another file
	Reason  string
}

func (d *Document) flaw(at *node, reason string) { d.flaws[at] = reason }

// Flaws returns the mistakes that conversions so far have worked around, in the
// order of the document.
func (d *Document) Flaws() []Fault {
	var found []Fault
	if len(d.flaws) == 0 {
		return nil
	}
	seen := map[*node]bool{} // a YAML alias reaches a node again
	for prefix, root := range d.files.roots() {
		root.Walk(func(n *node, path []string) {
			if reason, ok := d.flaws[n]; ok && !seen[n] {
				seen[n] = true
				found = append(found, Fault{prefix + jsontree.Pointer(path...), reason})
			}
		})
	}
	return found
}

// follow returns what n stands for: itself, or the end of its references.
func (d *Document) follow(n *node) (*node, error) {
	const maxHops = 64
	for range maxHops {
		ref := n.Get("$ref")
		if !ref.Is(jsontree.String) {
			return n, nil
		}
		var err error
		if n, err = d.files.resolve(ref.Text); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("$ref %q leads only to other references", n.Get("$ref").Str())
}

// lookup is follow for an optional part.
func (d *Document) lookup(n *node) *node {
	target, err := d.follow(n)
	if err != nil {
		d.flaw(n, err.Error())
	}
	return target
}

// extended is like follow, but adds the members that stand beside the $ref.
func (d *Document) extended(n *node) (*node, error) {
	target, err := d.follow(n)
	if target != n && target.Is(jsontree.Object) && len(n.Items) > 1 {
		target = &node{Kind: jsontree.Object, Items: jsontree.Override(target.Items, n.Items)}
	}
	return target, err
}

// texts returns the strings in a list, or the one that stands in its place.
func texts(n *node) []string {
	if n.Is(jsontree.String) {
		return []string{n.Text}
	}
	var all []string
	for e := range n.Elements() {
		if text := strings.TrimSpace(e.Text); text != "" {
			all = append(all, text)
		}
	}
	return all
}
