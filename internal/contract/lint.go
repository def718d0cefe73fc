// Package contract judges what a tool promises its clients: what the major MCP clients would refuse or
// degrade, and whether a change of schema can break a caller.
package contract

import (
	"fmt"
	"maps"
	"slices"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// The clients.
const (
	Claude = "Claude"
	OpenAI = "OpenAI"
	Gemini = "Gemini"
	Cursor = "Cursor"
	VSCode = "VS Code"
)

// Clients lists all of them.
var Clients = []string{Claude, OpenAI, Gemini, Cursor, VSCode}

// A Finding is one thing wrong with a tool.
type Finding struct {
	Refused bool // otherwise it works, but worse
	Rule    string
	Clients []string
	Message string
}

// Findings collects them.
type Findings []Finding

// Refusef adds something that the clients refuse.
func (f *Findings) Refusef(rule string, clients []string, format string, args ...any) {
	*f = append(*f, Finding{true, rule, slices.Clone(clients), fmt.Sprintf(format, args...)})
}

// Warnf adds something that works, but badly.
func (f *Findings) Warnf(rule string, clients []string, format string, args ...any) {
	*f = append(*f, Finding{false, rule, slices.Clone(clients), fmt.Sprintf(format, args...)})
}

type object = map[string]any

// Input checks a compact input schema. It also reports whether the schema has
// keywords that OpenAI does not pass on to the model, and that no description repeats.
func (f *Findings) Input(doc []byte) (constrained bool) {
	root := f.root("input", doc)
	if root == nil {
		return false
	}
	arguments, ok := root["properties"].(object)
	if !ok {
		f.Refusef("root-properties", []string{VSCode}, `the input schema has no properties; add "properties": {}`)
	}
	for _, key := range []string{"anyOf", "oneOf", "allOf"} {
		if root[key] != nil {
			f.Refusef("root-combinator", []string{Claude, OpenAI, VSCode},
				"the input schema has %s at its root; move it into an argument", key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !tool.IsArgumentName(name) {
			f.Refusef("argument-name", []string{Claude},
				"the argument name %q is illegal; use 1 to 64 letters, digits, _, . and -", name)
		}
		s, ok := arguments[name].(object)
		if ok && !hasAny(s, "type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref") {
			f.Warnf("untyped-argument", nil, "argument %q has no type, so a model must guess; give it a schema", name)
		}
	}
	if len(doc) > schema.MaxDescribedBytes {
		f.Warnf("schema-size", []string{OpenAI}, "the input schema has %d bytes, and past %d its descriptions are "+
			"dropped; hide arguments, or write a narrower tool", len(doc), schema.MaxDescribedBytes)
	}
	walk(root, "#", f.inputNode)
	parsed, err := schema.Parse(doc)
	return err == nil && parsed.DropLimitsNotes()
}

func (f *Findings) inputNode(node any, at string) {
	s, ok := node.(object)
	if !ok {
		f.Refusef("boolean-schema", []string{Gemini}, "the input schema has %v for a schema at %s; write an object",
			node, at)
		return
	}
	if hasAny(s, "$ref", "$dynamicRef") {
		f.Refusef("ref", []string{Claude, Gemini, VSCode}, "the input schema has a $ref at %s; inline it", at)
	}
	types, _ := s["type"].([]any)
	if (s["type"] == "array" || slices.Contains(types, "array")) && s["items"] == nil {
		f.Refusef("array-items", []string{OpenAI, VSCode},
			"the input schema has an array without items at %s; add them", at)
	}
	if enum, _ := s["enum"].([]any); slices.ContainsFunc(enum, isNumber) {
		f.Refusef("numeric-enum", []string{Gemini},
			"the input schema has an enum of numbers at %s; use bounds, or strings", at)
	}
	if hasAny(s, "x-mcp-header") {
		f.Warnf("x-mcp-header", nil, "the input schema has x-mcp-header at %s, and clients drop a tool that misuses "+
			"it; remove it", at)
	}
}

// Output checks an output schema.
func (f *Findings) Output(doc []byte) {
	if root := f.root("output", doc); root != nil {
		walk(root, "#", func(node any, at string) {
			if s, _ := node.(object); hasAny(s, "format") {
				f.Warnf("output-format", []string{Cursor},
					"the output schema has a format at %s, and a reply that departs from it is rejected; remove it", at)
			}
		})
	}
}

// root returns the schema, or nil if it is too broken to look into.
func (f *Findings) root(which string, doc []byte) object {
	value, err := schema.Decode(doc)
	if err != nil {
		f.Refusef("invalid-schema", Clients, "the %s schema is not JSON (%v); correct it", which, err)
		return nil
	}
	if err := schema.CheckMeta(value); err != nil {
		f.Refusef("invalid-schema", Clients, "the %s schema is not valid JSON Schema 2020-12 (%v); correct it", which,
			err)
	}
	root, _ := value.(object)
	if root["type"] != "object" {
		f.Refusef("root-type", Clients, `the %s schema is not an object; give it "type": "object"`, which)
	}
	return root
}
