package gen

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/portico/portico/internal/scan"
)

// describeReplies writes the descriptions of the named types that the replies hold, once for each.
func (w *writer) describeReplies() {
	var seen []types.Type
	for queue := w.replies; len(queue) > 0; queue = queue[1:] {
		t := types.Unalias(queue[0])
		done := slices.ContainsFunc(seen, func(o types.Type) bool { return types.Identical(o, t) })
		if done || scan.EncodesItself(t) {
			continue
		}
		seen = append(seen, t)
		if container, ok := t.Underlying().(container); ok {
			queue = append(queue, container.Elem())
			continue
		}
		var entries strings.Builder
		for _, member := range scan.Members(t) {
			if member.Tag.Get("hidden") == "true" {
				continue
			}
			queue = append(queue, member.Field.Type())
			if doc := w.replyDoc(member); doc != tagDoc(member) {
				fmt.Fprintf(&entries, "%q: %s,\n", member.Name, wrap(doc))
			}
		}
		named, ok := t.(*types.Named)
		if ok && entries.Len() > 0 && w.canName(named.Obj()) && w.canNameAll(named.TypeArgs()) {
			w.printf("%s.DescribeReply[%s](%s, map[string]string{\n%s})\n\n", w.catalog, w.typeName(t), w.cat, &entries)
		}
	}
}

// A container is a pointer, a list or a map.
type container interface{ Elem() types.Type }

func tagDoc(member scan.Member) string {
	return cmp.Or(member.Tag.Get("doc"), member.Tag.Get("description"))
}

// replyDoc describes a member of a reply. Its constants are given in words,
// because a client refuses a whole reply that has a value outside an enum.
func (w *writer) replyDoc(member scan.Member) string {
	doc, t := cmp.Or(tagDoc(member), w.api.FieldDoc(member.Field)), item(member.Field.Type())
	values := w.enum(t)
	if values == "" || scan.EncodesItself(t) {
		return doc
	}
	if doc != "" && !strings.HasSuffix(doc, ".") {
		doc += "."
	}
	return strings.TrimSpace(doc + " Values: " + strings.ReplaceAll(values, ",", ", ") + ".")
}
