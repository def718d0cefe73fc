// Package doctree holds a schema or API document as a tree that keeps the order
// of members and the text of numbers, and finds the targets of references in it.
package doctree

import (
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/jsontree"
)

// Kind is the JSON type of a node.
type Kind uint8

// The kinds. Absent is the kind of a nil node.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Node is one value. Its methods accept a nil receiver, so that look-ups in a
// flawed document need no checks between steps.
type Node struct {
	Kind     Kind
	Repeated bool   // it replaced an earlier member of the same name
	Key      string // its name, if it is a member of an object
	Text     string // a string's value, or a number or boolean as JSON writes it
	Kids     []Node // members or elements
}

// Is reports whether n exists and has the kind.
func (n *Node) Is(k Kind) bool { return n != nil && n.Kind == k }

// Get returns the named member, or nil.
func (n *Node) Get(key string) *Node {
	for member := range n.Members() {
		if member.Key == key {
			return member
		}
	}
	return nil
}

// Members yields the members of an object, and nothing for another kind.
func (n *Node) Members() iter.Seq[*Node] { return n.kids(Object) }

// Elements yields the elements of an array, and nothing for another kind.
func (n *Node) Elements() iter.Seq[*Node] { return n.kids(Array) }

func (n *Node) kids(k Kind) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if !n.Is(k) {
			return
		}
		for i := range n.Kids {
			if !yield(&n.Kids[i]) {
				return
			}
		}
	}
}

// Str returns the text of a string, number or boolean, and otherwise "".
func (n *Node) Str() string {
	if n == nil {
		return ""
	}
	return n.Text
}

// True reports whether n is true, or a string that says so.
func (n *Node) True() bool { return strings.EqualFold(n.Str(), "true") }

// AppendJSON appends n as compact JSON.
func (n *Node) AppendJSON(dst []byte) []byte {
	switch n.Kind {
	case Bool, Number:
		return append(dst, n.Text...)
	case String:
		return jsontree.AppendString(dst, n.Text)
	case Array, Object:
		brackets := "[]"
		if n.Kind == Object {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		for i := range n.Kids {
			if i > 0 {
				dst = append(dst, ',')
			}
			if n.Kind == Object {
				dst = append(jsontree.AppendString(dst, n.Kids[i].Key), ':')
			}
			dst = n.Kids[i].AppendJSON(dst)
		}
		return append(dst, brackets[1])
	default:
		return append(dst, "null"...)
	}
}

// IsNumber reports whether text is a JSON number.
func IsNumber(text string) bool {
	v := jsontext.Value(text)
	return v.Kind() == '0' && v.IsValid() && text == strings.TrimSpace(text)
}

// Walk visits n and all below it, parents first. The path is the keys and
// indexes that lead to a node, and is valid only during the visit.
func (n *Node) Walk(visit func(n *Node, path []string)) { n.walk(new([]string), visit) }

func (n *Node) walk(path *[]string, visit func(*Node, []string)) {
	visit(n, *path)
	depth := len(*path)
	for i := range n.Kids {
		step := n.Kids[i].Key
		if n.Kind == Array {
			step = strconv.Itoa(i)
		}
		*path = append((*path)[:depth], step)
		n.Kids[i].walk(path, visit)
	}
}
