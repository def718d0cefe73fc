package apidoc

import (
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/jsontree"
)

// identities are the parts of one file that have a URI of their own: the document by $self, and schemas by $id.
type identities struct {
	finder   jsontree.Finder
	self     *url.URL
	pointers map[string]string // of each part and anchor, by its absolute URI
	refs     []scopedRef
	seen     map[*node]bool // a YAML alias reaches a node again
}

// A scopedRef is a reference, and the URI that it is relative to.
type scopedRef struct {
	*node
	base *url.URL
}

// localize rewrites each reference that goes by $id or $self as one that goes by JSON pointer or file name, so that a
// node need not know which schema it lies in. One that then leads nowhere is left as it is: authors often write
// #/components/... inside a schema that has an $id.
func localize(root *node) {
	ids := identities{finder: jsontree.Finder{Root: root}, pointers: map[string]string{}, seen: map[*node]bool{}}
	ids.self = resolveURI(&url.URL{Scheme: "file", Path: "/document/main"}, root.Get("$self").Str())
	ids.pointers[ids.self.String()] = ""
	if root.Get("$self") == nil && !hasID(root) {
		return
	}
	ids.collect(root, nil, ids.self)
	for _, ref := range ids.refs {
		ids.rewrite(ref)
	}
}

func hasID(n *node) bool {
	for i := range n.Items {
		if item := &n.Items[i]; item.Name == "$id" && item.Kind == jsontree.String || hasID(item) {
			return true
		}
	}
	return false
}

// resolveURI returns ref made absolute, without its fragment. It returns base if ref is no URI.
func resolveURI(base *url.URL, ref string) *url.URL {
	location, _, _ := strings.Cut(strings.TrimSpace(ref), "#")
	u, err := base.Parse(location)
	if err != nil || location == "" {
		return base
	}
	return u
}

func (ids *identities) collect(n *node, at []string, base *url.URL) {
	if len(n.Items) == 0 || ids.seen[&n.Items[0]] {
		return
	}
	ids.seen[&n.Items[0]] = true
	if id := n.Get("$id"); id.Is(jsontree.String) {
		base = resolveURI(base, id.Text)
		if _, taken := ids.pointers[base.String()]; !taken {
			ids.pointers[base.String()] = jsontree.Pointer(at...)
		}
	}
	for i := range n.Items {
		item, step := &n.Items[i], n.Items[i].Name
		if n.Kind == jsontree.Array {
			step = strconv.Itoa(i)
		}
		switch {
		case item.Kind != jsontree.String:
			ids.collect(item, append(at, step), base)
		case step == "$anchor":
			ids.pointers[base.String()+"#"+item.Text] = jsontree.Pointer(at...)
		case isReference(item, append(at, step)):
			ids.refs = append(ids.refs, scopedRef{item, base})
		}
	}
}

// isReference reports whether the string n, at this path, refers to another part of a document.
func isReference(n *node, at []string) bool {
	within := func(up int, name string) bool { return len(at) > up && at[len(at)-1-up] == name }
	mapped := within(1, "mapping") && within(2, "discriminator") || within(0, "defaultMapping")
	return n.Name == "$ref" || mapped && strings.ContainsAny(n.Text, "#./")
}

func (ids *identities) rewrite(ref scopedRef) {
	uri := resolveURI(ref.base, ref.Text).String()
	_, fragment, _ := strings.Cut(ref.Text, "#")
	if pointer, ok := ids.pointers[uri+"#"+fragment]; ok {
		ref.Text = "#" + pointer
		return
	}
	if pointer, ok := ids.pointers[uri]; ok {
		if (fragment == "" || fragment[0] == '/') && ids.finder.Find(pointer+fragment) != nil {
			ref.Text = "#" + pointer + fragment
		}
		return
	}
	// What lies beside the document's own URI is looked for beside its file.
	folder, _ := path.Split(ids.self.String())
	if name, ok := strings.CutPrefix(uri, folder); ok && folder != "" && remote(ref.Text) {
		ref.Text = name + "#" + fragment
	}
}
