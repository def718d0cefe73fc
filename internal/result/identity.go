package result

import (
	"bytes"
	"iter"
	"slices"

	"github.com/portico/portico/internal/jsonscan"
)

// idPaths are the members that may identify a record, best first. A token holds a position in this list, so new
// ones go last. A name that starts with * matches by its end, as *id matches entry_id.
var idPaths = [][]string{
	{"id"}, {"_id"}, {"uuid"}, {"metadata", "uid"}, {"node", "id"}, {"sha"}, {"key"}, {"slug"}, {"name"}, {"*id"},
}

// identify returns a hash for each item of a list. If the items have a member idPaths[id-1] whose values are
// all different, it hashes that member, which survives an edit. Otherwise id is 0, and it hashes the whole
// items.
func identify(doc []byte, list jsonscan.List) (items sequence, id int) {
	first := doc[list.Start:jsonscan.Skip(doc, list.Start)]
	id = 1 + slices.IndexFunc(idPaths, func(path []string) bool { return valueAt(first, path) != nil })
	// Items too short to be records would take more room as hashes than they do as text.
	if id == 0 || list.End-list.Start < 8*list.Items {
		return hashItems(doc, list, 0), 0
	}
	hashes := slices.AppendSeq(make([]uint64, 0, list.Items), hashItems(doc, list, id))
	sorted := slices.Clone(hashes)
	slices.Sort(sorted)
	if len(slices.Compact(sorted)) < len(hashes) {
		return hashItems(doc, list, 0), 0
	}
	return slices.Values(hashes), id
}

// hashItems hashes each item by the member idPaths[id-1], or whole if id is 0 or the item has no such member.
func hashItems(doc []byte, list jsonscan.List, id int) sequence {
	return func(yield func(uint64) bool) {
		for item := range itemsOf(doc, list) {
			var value []byte
			if id > 0 {
				value = valueAt(item, idPaths[id-1])
			}
			if value == nil {
				value = item
			}
			if !yield(hash(value)) {
				return
			}
		}
	}
}

func itemsOf(doc []byte, list jsonscan.List) iter.Seq[[]byte] {
	return jsonscan.Items(doc[list.Start-1 : list.End+1])
}

// valueAt returns the member of value at path, or nil.
func valueAt(value []byte, path []string) []byte {
	if len(path) == 0 {
		return value
	}
	if value[0] != '{' {
		return nil
	}
	want, bySuffix := bytes.CutPrefix([]byte(path[0]), []byte("*"))
	for i := 1; i < len(value)-1; {
		colon := jsonscan.Skip(value, i)
		name, end := value[i+1:colon-1], jsonscan.Skip(value, colon+1)
		if bySuffix {
			name = name[max(len(name)-len(want), 0):]
		}
		if bytes.EqualFold(name, want) {
			return valueAt(value[colon+1:end], path[1:])
		}
		i = end + 1
	}
	return nil
}
