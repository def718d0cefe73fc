package result

import (
	"slices"
	"strings"
)

// maxKeys is the most keys that a fieldMiss lists.
const maxKeys = 60

// fieldMiss is a path that matches nothing.
type fieldMiss struct {
	Path     string
	Under    string   // the part of Path that does match; empty if none
	Keys     []string // that exist there, in the document's order
	MoreKeys bool     // there are more than maxKeys
}

// misses runs on the root after copy. Keys are collected by a second walk, so
// that a call whose paths are right does not pay for them.
func (n *pathNode) misses(out, doc []byte, paths []string) []fieldMiss {
	var misses []fieldMiss
	var parents []*pathNode
	for _, path := range paths {
		parent, steps := n, steps(path)
		for depth, step := range steps {
			child := parent.children[step]
			if !child.found {
				if parent.searched {
					parent.wantKeys = true
					parents = append(parents, parent)
					misses = append(misses, fieldMiss{Path: path, Under: strings.Join(steps[:depth], ".")})
				}
				break
			}
			parent = child
		}
	}
	if len(misses) > 0 {
		n.copy(out[:0], doc, 0) // writes the same bytes again
	}
	for i, parent := range parents {
		misses[i].Keys, misses[i].MoreKeys = parent.keys, parent.moreKeys
	}
	return misses
}

func (n *pathNode) addKey(name []byte) {
	if slices.Contains(n.keys, string(name)) {
		return
	}
	if len(n.keys) == maxKeys {
		n.moreKeys, n.wantKeys = true, false
		return
	}
	n.keys = append(n.keys, string(name))
}
