// Package jsontree holds a tool's arguments as a tree that keeps what a Go map
// would lose: the order of members and the text of numbers.
package jsontree

import (
	"encoding/json"
	"strconv"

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

// Node is a JSON value. To change one, make another, so that JSON stays true.
type Node struct {
	Kind  Kind
	Name  string // if it is a member of an object
	Text  string // a string's content, or a number or boolean as written
	Items []Node // of an array or object

	source []byte // what it was parsed from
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

// JSON returns the text that n was parsed from, or else its compact form.
func (n Node) JSON() json.RawMessage {
	if n.source != nil {
		return n.source
	}
	return n.AppendCompact(nil)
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

// AppendString appends s as a JSON string.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // fails only on invalid UTF-8, which it replaces
	return dst
}

// Any returns n as encoding/json would decode it with UseNumber.
func (n Node) Any() any {
	switch n.Kind {
	case Boolean:
		return n.Text == "true"
	case Number:
		return json.Number(n.Text)
	case String:
		return n.Text
	case Array:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.Any()
		}
		return items
	case Object:
		members := make(map[string]any, len(n.Items))
		for _, m := range n.Items {
			members[m.Name] = m.Any()
		}
		return members
	default:
		return nil
	}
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
