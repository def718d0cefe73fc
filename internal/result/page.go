package result

import (
	"cmp"
	"slices"

	"github.com/portico/portico/internal/jsonscan"
)

// spread is how a document's lists are shared among results. The first result decides, and the token carries the
// decision, so that a list which grows or shrinks does not change it.
type spread int

const (
	repeatOthers spread = iota // the largest list is cut, and the others are a summary that comes with every result
	othersFirst                // the largest list is cut, and the others come whole with the first result only
	walkAll                    // the lists are cut one after another, in the order of their names
	inParts                    // no list is walked: the document is cut as one long record
)

// namedList is a list with the mark by which a cursor knows it.
type namedList struct {
	jsonscan.List
	name string
	mark mark
}

// nameLists returns lists in the order of their names, which no change to their items can alter.
func nameLists(lists []jsonscan.List) []namedList {
	named := make([]namedList, len(lists))
	for i, list := range lists {
		named[i].List = list
		if list.Key != nil {
			named[i].name = list.Parent + string(jsonscan.Unquote(list.Key))
		}
	}
	slices.SortStableFunc(named, func(a, b namedList) int { return cmp.Compare(a.name, b.name) })
	taken := map[mark]bool{}
	for i, list := range named {
		if list.Key == nil {
			continue
		}
		// JSON lets a name occur twice.
		m := markOf(hash([]byte(list.name)))
		if i > 0 && named[i-1].name == list.name {
			m = named[i-1].mark
		}
		for taken[m] {
			m++
		}
		named[i].mark, taken[m] = m, true
	}
	return named
}

// layout is what one result does with each of a document's lists.
type layout struct {
	doc    []byte
	spread spread
	nested bool
	fixed  int // characters outside the lists' items

	walked  []namedList // cut, in this order
	skip    int         // items of walked[0] that came earlier
	whole   []namedList // shown whole
	earlier []namedList // left empty, since they came earlier
}

// measure returns a layout with no list placed yet, and the lists.
func measure(doc jsonscan.Document, nested bool) (layout, []namedList) {
	if nested {
		doc.Lists = doc.NestedLists()
	}
	lists := nameLists(doc.Lists)
	return layout{doc: doc.JSON, nested: nested, fixed: doc.Chars - charsOf(lists)}, lists
}

func charsOf(lists []namedList) (chars int) {
	for _, list := range lists {
		chars += list.Chars
	}
	return chars
}

func without(lists []namedList, i int) []namedList { return slices.Concat(lists[:i], lists[i+1:]) }

// leavesRoom reports whether whole lists leave a quarter of a result for the list that is cut and the note.
func (l layout) leavesRoom(whole []namedList, room int) bool {
	return charsOf(whole) <= max(room*3/4-l.fixed, room/10)
}

// firstLayout lays doc out for the first result, of room characters.
func firstLayout(doc jsonscan.Document, nested bool, room int) layout {
	l, lists := measure(doc, nested)
	if len(lists) == 0 {
		return l
	}
	largest := 0
	for i, list := range lists {
		if list.Chars > lists[largest].Chars {
			largest = i
		}
	}
	others := without(lists, largest)
	if !l.leavesRoom(others, room) {
		l.spread, l.walked = walkAll, lists
		return l
	}
	l.walked, l.whole = lists[largest:largest+1], others
	if charsOf(others) > room/10 {
		l.spread = othersFirst
	}
	return l
}

// walkEveryList makes a first layout cut all its lists, one after another.
func (l *layout) walkEveryList() {
	lists := slices.Concat(l.walked, l.whole)
	slices.SortFunc(lists, func(a, b namedList) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.Start, b.Start))
	})
	l.spread, l.walked, l.whole = walkAll, lists, nil
}

// laterLayout lays doc out for a result that continues from a cursor, and leaves skip to be set. It reports false
// if doc lacks the cursor's list.
func laterLayout(doc jsonscan.Document, from *cursor, room int) (layout, bool) {
	l, lists := measure(doc, from.nested)
	l.spread = from.spread
	i := slices.IndexFunc(lists, func(list namedList) bool { return list.mark == from.list })
	if i < 0 {
		return l, false
	}
	if l.spread == walkAll {
		l.earlier, l.walked = lists[:i], lists[i:]
		return l, true
	}
	l.walked, l.earlier = lists[i:i+1], without(lists, i)
	if l.spread == repeatOthers && l.leavesRoom(l.earlier, room) {
		l.whole, l.earlier = l.earlier, nil
	}
	return l, true
}

// page is one result's share of a document.
type page struct {
	doc []byte
	// parts are the lists that are not whole: first those, at most two, of which some items are kept.
	parts []part
	chars int // of the JSON
	// The page ends after index items of the layout's walked[list]. more says that items follow.
	list, index int
	more        bool
	first       []byte // the first item that was kept of a walked list, or nil
	// first is the page's first item. It starts at firstStart in doc, and is item firstIndex of
	// walked[firstList].
	firstStart, firstList, firstIndex int
	part                              []byte // stands in for first, if that is too long
}

// part is the items of one list that a page holds.
type part struct {
	list          namedList
	skipped, kept int
	start, end    int
}

// cut keeps as many items as leave the JSON within limit characters, but at least one.
func (l layout) cut(limit int) page {
	p := page{doc: l.doc, chars: l.fixed + charsOf(l.whole)}
	var emptied []part
	for i, list := range l.walked {
		share := part{list: list}
		if i == 0 {
			share.skipped = l.skip
		}
		if !p.more {
			if p.first == nil {
				p.firstList, p.firstIndex = i, share.skipped
			}
			p.fill(&share, limit)
			p.list, p.index = i, share.skipped+share.kept
		}
		if share.kept == 0 {
			emptied = append(emptied, share)
		} else if share.kept < list.Items {
			p.parts = append(p.parts, share)
		}
	}
	for _, list := range l.earlier {
		emptied = append(emptied, part{list: list, skipped: list.Items})
	}
	p.parts = append(p.parts, emptied...)
	return p
}

// fill adds items to share until its list ends or the page is full.
func (p *page) fill(share *part, limit int) {
	list := share.list
	if share.skipped == list.Items {
		return
	}
	share.start = list.Start
	for range share.skipped {
		share.start = jsonscan.Skip(p.doc, share.start) + 1
	}
	for share.end = share.start; share.end < list.End; share.kept++ {
		end := jsonscan.Skip(p.doc, share.end+min(share.kept, 1)) // past the comma
		size := end - share.end
		if list.Chars != list.End-list.Start {
			size = jsonscan.Chars(p.doc[share.end:end])
		}
		if p.first == nil {
			p.first, p.firstStart = p.doc[share.end:end], share.end
		} else if p.chars+size > limit {
			p.more = true
			return
		}
		share.end = end
		p.chars += size
	}
}

// size is the length of the page's JSON in bytes.
func (p page) size() int {
	size := len(p.doc)
	if p.part != nil {
		size += len(p.part) - len(p.first)
	}
	for _, share := range p.parts {
		size -= share.list.End - share.list.Start - (share.end - share.start)
	}
	return size
}

// appendJSON appends the document with only the page's items in its lists.
func (p page) appendJSON(dst []byte) []byte {
	parts := slices.Clone(p.parts)
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.list.Start, b.list.Start) })
	i := 0
	for _, share := range parts {
		dst = p.appendRange(dst, i, share.list.Start)
		dst = p.appendRange(dst, share.start, share.end)
		i = share.list.End
	}
	return p.appendRange(dst, i, len(p.doc))
}

func (p page) appendRange(dst []byte, start, end int) []byte {
	if p.part != nil && start <= p.firstStart && p.firstStart < end {
		dst = append(append(dst, p.doc[start:p.firstStart]...), p.part...)
		start = p.firstStart + len(p.first)
	}
	return append(dst, p.doc[start:end]...)
}
