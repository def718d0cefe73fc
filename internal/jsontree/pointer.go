package jsontree

import (
	"net/url"
	"strconv"
	"strings"
)

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer writes a path as a JSON pointer (RFC 6901).
func Pointer(path ...string) string {
	var b strings.Builder
	for _, step := range path {
		b.WriteString("/" + escaper.Replace(step))
	}
	return b.String()
}

// Steps is the reverse of [Pointer].
func Steps(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = unescaper.Replace(step)
	}
	return steps
}

// Finder looks up the targets of references in one document.
type Finder struct {
	Root    *Node
	members map[*Node]map[string]*Node // so that a look-up does not grow with the document
	anchors map[string]*Node
}

// Find returns the node that a URI fragment names, by JSON pointer or by
// $anchor, or nil.
func (f *Finder) Find(fragment string) *Node {
	if plain, err := url.PathUnescape(fragment); err == nil && plain != fragment {
		if n := f.find(plain); n != nil {
			return n
		}
	}
	return f.find(fragment)
}

func (f *Finder) find(fragment string) *Node {
	if fragment == "" || fragment == "/" {
		return f.Root
	}
	if fragment[0] != '/' {
		return f.Identified("#" + fragment)
	}
	n := f.Root
	for step := range strings.SplitSeq(fragment[1:], "/") {
		if n.Is(Array) {
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(n.Items) {
				return nil
			}
			n = &n.Items[i]
			continue
		}
		n = f.member(n, unescaper.Replace(step))
	}
	return n
}

func (f *Finder) member(n *Node, key string) *Node {
	if n == nil || len(n.Items) < 32 {
		return n.Get(key)
	}
	if f.members[n] == nil {
		if f.members == nil {
			f.members = map[*Node]map[string]*Node{}
		}
		f.members[n] = make(map[string]*Node, len(n.Items))
		for m := range n.Members() {
			f.members[n][m.Name] = m
		}
	}
	return f.members[n][key]
}

// Identified returns the schema whose $id is id, or whose $anchor is what
// follows the "#" of id, or nil.
func (f *Finder) Identified(id string) *Node {
	if f.anchors == nil {
		f.anchors = map[string]*Node{}
		f.Root.Walk(func(n *Node, _ []string) {
			for m := range n.Members() {
				if m.Kind != String {
					continue
				}
				switch m.Name {
				case "$id":
					f.anchors[m.Text] = n
				case "$anchor", "$dynamicAnchor":
					f.anchors["#"+m.Text] = n
				}
			}
		})
	}
	return f.anchors[id]
}
