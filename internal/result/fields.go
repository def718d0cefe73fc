package result

import (
	"bytes"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
)

// pathNode is one step of one or more paths.
type pathNode struct {
	children map[string]*pathNode
	whole    bool // a path ends here
	found    bool // the document has this member somewhere
	// searched says that there was something here to look inside. An empty list
	// or a null says nothing about whether the paths below it are right.
	searched bool

	wantKeys bool
	keys     []string
	moreKeys bool
}

// selectFields returns what the paths name in doc, which is a scanned document's
// JSON, and the paths that match nothing. Paths pass through arrays, which keep
// their length. Members keep their order and values their text. It reuses buffer, which may be nil.
func selectFields(buffer, doc []byte, paths []string) ([]byte, []fieldMiss) {
	root := &pathNode{found: true}
	for _, path := range paths {
		root.add(path)
	}
	if cap(buffer) < len(doc) {
		// Growing by steps would allocate several times a large result in all.
		buffer = make([]byte, 0, len(doc))
	}
	out, _ := root.copy(buffer[:0], doc, 0)
	return out, root.misses(out, doc, paths)
}

func (n *pathNode) add(path string) {
	for _, step := range steps(path) {
		child := n.children[step]
		if child == nil {
			if n.children == nil {
				n.children = map[string]*pathNode{}
			}
			child = &pathNode{}
			n.children[step] = child
		}
		n = child
	}
	n.whole = true
}

// steps splits a path. What lies deeper than any document stays in one piece.
func steps(path string) []string {
	return strings.SplitN(path, ".", jsonscan.MaxDepth+1)
}

// find returns the node for a member, or nil. A name with dots of its own, such
// as @odata.count, spans several nodes.
func (n *pathNode) find(name []byte) *pathNode {
	if bytes.IndexByte(name, '.') < 0 {
		return n.children[string(name)]
	}
	if n.lookUp(name, false) == nil {
		return nil
	}
	return n.lookUp(name, true)
}

func (n *pathNode) lookUp(name []byte, mark bool) *pathNode {
	for step := range bytes.SplitSeq(name, []byte(".")) {
		n = n.children[string(step)]
		if n == nil {
			return nil
		}
		n.found = n.found || mark
	}
	return n
}

// copy appends the wanted parts of the value at i, and returns the offset after it.
func (n *pathNode) copy(out, doc []byte, i int) ([]byte, int) {
	if n.whole || doc[i] != '{' && doc[i] != '[' {
		n.searched = n.searched || !n.whole && doc[i] != 'n'
		end := jsonscan.Skip(doc, i)
		return append(out, doc[i:end]...), end
	}
	if doc[i] == '{' {
		return n.copyObject(out, doc, i)
	}
	out = append(out, '[')
	for i++; doc[i] != ']'; {
		if doc[i] == ',' {
			out = append(out, ',')
			i++
		}
		out, i = n.copy(out, doc, i)
	}
	return append(out, ']'), i + 1
}

func (n *pathNode) copyObject(out, doc []byte, i int) ([]byte, int) {
	n.searched = true
	out = append(out, '{')
	empty := len(out)
	for i++; doc[i] != '}'; {
		if doc[i] == ',' {
			i++
		}
		colon := jsonscan.Skip(doc, i)
		name := jsonscan.Unquote(doc[i:colon])
		if n.wantKeys {
			n.addKey(name)
		}
		child := n.find(name)
		if child == nil {
			i = jsonscan.Skip(doc, colon+1)
			continue
		}
		child.found = true
		if len(out) > empty {
			out = append(out, ',')
		}
		out, i = child.copy(append(out, doc[i:colon+1]...), doc, colon+1)
	}
	return append(out, '}'), i + 1
}
