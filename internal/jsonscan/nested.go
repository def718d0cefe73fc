package jsonscan

import "github.com/portico/portico/internal/text"

// MaxEnvelope is how many objects may lie between a document and a nested list.
const MaxEnvelope = 4

// maxParentBytes keeps a long name from being copied for each object below it.
const maxParentBytes = 100

// NestedLists is Lists with those that lie in objects on the document, as in
// {"data":{"items":[...]}}. It reads the document again, which few calls need.
func (d Document) NestedLists() []List {
	if d.JSON[0] != '{' {
		return d.Lists
	}
	lists, _ := appendLists(nil, d.JSON, 0, "", 0)
	return lists
}

// appendLists reads the object at i, and returns the offset after it.
func appendLists(lists []List, data []byte, i int, parent string, depth int) ([]List, int) {
	for i++; data[i] != '}'; {
		if data[i] == ',' {
			i++
		}
		colon := skipString(data, i)
		key := data[i:colon]
		i = colon + 1
		switch {
		case len(lists) == MaxLists:
			i = Skip(data, i)
		case data[i] == '{' && depth < MaxEnvelope:
			lists, i = appendLists(lists, data, i, parent+text.Clip(string(Unquote(key)), maxParentBytes)+".", depth+1)
		case data[i] == '[' && data[i+1] != ']':
			list := List{Parent: parent, Key: key, Start: i + 1}
			for ; data[i] != ']'; list.Items++ {
				i = Skip(data, i+1)
			}
			list.End, list.Chars = i, Chars(data[list.Start:i])
			lists, i = append(lists, list), i+1
		default:
			i = Skip(data, i)
		}
	}
	return lists, i + 1
}
