// Package jsontree holds JSON, such as a tool's arguments or an API document, as a tree that keeps what a
// Go map would lose: the order of members and the text of numbers.
package jsontree

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Kind is a JSON type.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Boolean
	Number
	String
	Array
	Object
)

// Node is a JSON value. Trees share their items, so never change a node: make a new one. The methods on a
// pointer accept nil, so that look-ups in a flawed document need no checks between steps.
type Node struct {
	Kind     Kind
	Repeated bool   // in a document, it replaced an earlier member of the same name
	Name     string // if it is a member of an object
	Text     string // a string's content, or a number or boolean as written
	Items    []Node // of an array or object
}

// IsScalar reports whether n is a string, a number or a boolean.
func (n Node) IsScalar() bool { return n.Kind == String || n.Kind == Number || n.Kind == Boolean }

// Member returns the named member of an object.
func (n Node) Member(name string) (Node, bool) {
	for _, m := range n.Items {
		if m.Name == name {
			return m, true
		}
	}
	return Node{}, false
}

// Count returns how many values n is made of, itself included.
func (n Node) Count() int {
	count := 1
	for _, item := range n.Items {
		count += item.Count()
	}
	return count
}

// AppendCompact appends n as JSON with no white space.
func (n Node) AppendCompact(dst []byte) []byte {
	switch n.Kind {
	case Null:
		return append(dst, "null"...)
	case String:
		return AppendString(dst, n.Text)
	case Array, Object:
		brackets := "[]"
		if n.Kind == Object {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		for i, item := range n.Items {
			if i > 0 {
				dst = append(dst, ',')
			}
			if n.Kind == Object {
				dst = append(AppendString(dst, item.Name), ':')
			}
			dst = item.AppendCompact(dst)
		}
		return append(dst, brackets[1])
	default:
		return append(dst, n.Text...)
	}
}

// IsNumber reports whether text is a JSON number.
func IsNumber(text string) bool {
	v := jsontext.Value(text)
	return v.Kind() == '0' && v.IsValid() && text == strings.TrimSpace(text)
}

// AppendString appends s as a JSON string.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // fails only on invalid UTF-8, which it replaces
	return dst
}

// Child returns the path of the i-th item of n, whose own path is given, in the
// form requestBody.items[2].name.
func (n Node) Child(path string, i int) string {
	if n.Kind == Array {
		return path + "[" + strconv.Itoa(i) + "]"
	}
	return Join(path, n.Items[i].Name)
}

// Join returns the path of a member.
func Join(path, name string) string {
	if name == "" {
		name = `""`
	}
	if path == "" {
		return name
	}
	return path + "." + name
}

// Under returns the full path for a path that is relative to parent.
func Under(parent, path string) string {
	if path == "" || path[0] == '[' {
		return parent + path
	}
	return Join(parent, path)
}
