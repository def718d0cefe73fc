package result

import (
	"slices"

	"github.com/portico/portico/internal/jsonscan"
)

// A walk ties a layout to cursors. It identifies items as they were before fields narrowed them, so fields may
// change from one result to the next.
type walk struct {
	layout
	source  []byte
	sources map[mark]jsonscan.List

	// The list that was last identified. A result mostly ends in the list where it began.
	known      *namedList
	knownItems sequence
	knownID    int
}

// newWalk returns the walk of l, which lays out source or what fields left of it.
func newWalk(l layout, source jsonscan.Document) *walk {
	w := &walk{layout: l, source: source.JSON}
	if len(source.JSON) == len(l.doc) {
		return w // nothing was left out
	}
	_, lists := measure(source, l.nested)
	w.sources = make(map[mark]jsonscan.List, len(lists))
	for _, list := range lists {
		w.sources[list.mark] = list.List
	}
	return w
}

// original returns a list as it was before fields, which keeps the number and order of its items.
func (w *walk) original(list namedList) ([]byte, jsonscan.List) {
	if source := w.sources[list.mark]; source.Items == list.Items {
		return w.source, source
	}
	return w.doc, list.List
}

func (w *walk) identify(list namedList) (sequence, int) {
	if w.known == nil || w.known.mark != list.mark {
		w.known = &list
		w.knownItems, w.knownID = identify(w.original(list))
	}
	return w.knownItems, w.knownID
}

// itemsBy returns the items of the first walked list, hashed as they were for a cursor.
func (w *walk) itemsBy(id int) sequence {
	if items, best := w.identify(w.walked[0]); best == id {
		return items
	}
	doc, list := w.original(w.walked[0])
	return hashItems(doc, list, id)
}

// markLists marks the items of lists, in any order. It is zero for none.
func (w *walk) markLists(lists []namedList) mark {
	if len(lists) == 0 {
		return 0
	}
	var sum uint64
	for _, list := range lists {
		items, _ := identify(w.original(list))
		for h := range items {
			sum += h
		}
	}
	return markOf(sum)
}

// cursorAt returns the cursor that follows index items of walked[i].
func (w *walk) cursorAt(i, index int) cursor {
	list := w.walked[i]
	items, id := w.identify(list)
	to := cursor{spread: w.spread, nested: w.nested, list: list.mark, place: placeAt(items, index)}
	to.id = id
	to.others = w.markLists(slices.Concat(w.earlier, w.whole, w.walked[:i]))
	return to
}
