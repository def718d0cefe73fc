package apidoc

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/overlay"
	"github.com/portico/portico/internal/schema"
)

// Flat returns the schema of one of the operation's arguments, with its allOf merged.
func (op *Operation) Flat(s *schema.Schema) *schema.Schema { return op.doc.cleaner.Flat(s) }

// Target returns the JSONPath by which an overlay reaches the operation.
func (op *Operation) Target() string {
	return overlay.Target(op.doc.locate(jsontree.Steps(op.Pointer))...)
}

// AddToPathParameter returns the target and the update of an overlay's action that adds a member, given as
// YAML, to the named path parameter.
func (op *Operation) AddToPathParameter(name, member string) (target, update string) {
	declared, _ := op.parameters() // an operation that is a tool has no error
	p := findPathParameter(declared, name)
	if p == nil {
		return op.Target(), fmt.Sprintf("{parameters: [{name: %q, in: path, required: true, %s}]}", name, member)
	}
	if target := op.parameterTarget(p); target != "" {
		return target, "{" + member + "}"
	}
	// No overlay reaches it, so the operation gets a copy, which replaces it.
	members := strings.TrimSuffix(string(p.AppendCompact(nil)), "}")
	return op.Target(), fmt.Sprintf("{parameters: [%s, %s}]}", members, member)
}

// parameterTarget returns the JSONPath of a parameter, or "" if it is in another file.
func (op *Operation) parameterTarget(p *parameter) string {
	steps := jsontree.Steps(op.Pointer)
	for _, holder := range []struct {
		node  *node
		steps []string
	}{{op.node, steps}, {op.item, steps[:2:2]}} {
		for entry := range holder.node.Get("parameters").Elements() {
			if entry == p.node {
				return overlay.Target(op.doc.locate(append(holder.steps, "parameters"))...) +
					fmt.Sprintf("[?@.name == %s && @.in == %s]",
						overlay.Quote(p.Get("name").Str()), overlay.Quote(p.Get("in").Str()))
			}
			if n, _ := op.doc.follow(entry); n == p.node {
				return op.doc.sharedTarget(entry)
			}
		}
	}
	return ""
}

// sharedTarget returns the JSONPath of the named part of the main file that a reference leads to, or "".
func (d *Document) sharedTarget(reference *node) string {
	path := d.referent(reference)
	if path == nil || path[0] != "components" && path[0] != "parameters" { // a position in a list may change
		return ""
	}
	return overlay.Target(path...)
}

// locate returns the path of a node in the main file, given one that passes through references.
func (d *Document) locate(steps []string) []string {
	var path []string
	for _, name := range steps {
		n := d.files.main.Find(jsontree.Pointer(path...))
		if elsewhere := d.referent(n); elsewhere != nil && n.Get(name) == nil {
			path = elsewhere
		}
		path = append(path, name)
	}
	return path
}

// referent returns the path at which n's references end. It is nil if n has none, or one leaves the main file.
func (d *Document) referent(n *node) []string {
	if _, err := d.follow(n); err != nil {
		return nil
	}
	var path []string
	for ; n.Get("$ref").Is(jsontree.String); n = d.files.main.Find(jsontree.Pointer(path...)) {
		fragment, within := strings.CutPrefix(n.Get("$ref").Text, "#/")
		if !within {
			return nil
		}
		if plain, err := url.PathUnescape(fragment); err == nil {
			fragment = plain
		}
		path = jsontree.Steps("/" + fragment)
	}
	return path
}
