package jsontree

import (
	"iter"
	"strconv"
	"strings"
)

// Is reports whether n exists and has the kind.
func (n *Node) Is(k Kind) bool { return n != nil && n.Kind == k }

// Get returns the named member, or nil.
func (n *Node) Get(key string) *Node {
	for member := range n.Members() {
		if member.Name == key {
			return member
		}
	}
	return nil
}

// Members yields the members of an object, and nothing for another kind.
func (n *Node) Members() iter.Seq[*Node] { return n.items(Object) }

// Elements yields the elements of an array, and nothing for another kind.
func (n *Node) Elements() iter.Seq[*Node] { return n.items(Array) }

func (n *Node) items(k Kind) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if !n.Is(k) {
			return
		}
		for i := range n.Items {
			if !yield(&n.Items[i]) {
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

// Walk visits n and all below it, parents first. The path is the keys and
// indexes that lead to a node, and is valid only during the visit.
func (n *Node) Walk(visit func(n *Node, path []string)) { n.walk(new([]string), visit) }

func (n *Node) walk(path *[]string, visit func(*Node, []string)) {
	visit(n, *path)
	depth := len(*path)
	for i := range n.Items {
		step := n.Items[i].Name
		if n.Kind == Array {
			step = strconv.Itoa(i)
		}
		*path = append((*path)[:depth], step)
		n.Items[i].walk(path, visit)
	}
}
