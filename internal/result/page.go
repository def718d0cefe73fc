package result

import (
	"cmp"
	"slices"

	"github.com/portico/portico/internal/jsonscan"
)

// Layout is how a document is spread over results. It does not depend on the
// offset, which is what makes separate calls agree.
//
// The offset counts through the largest list. Other lists come whole with the
// first result as far as they fit; the offset runs on through those that do not.
type Layout struct {
	doc    jsonscan.Document
	walked []jsonscan.List // largest first
	whole  []jsonscan.List
	// repeat says that the whole lists are a summary, shown with every result.
	repeat bool
	// Fixed is how many characters the document has outside its lists' items.
	Fixed int
}

// NewLayout lays doc out for results of limit characters. A document that fits
// is never cut, so an offset into it leaves its other lists alone.
func NewLayout(doc jsonscan.Document, limit int, fits bool) Layout {
	l := Layout{doc: doc, Fixed: doc.Chars}
	if len(doc.Lists) == 0 {
		return l
	}
	lists := slices.Clone(doc.Lists)
	slices.SortStableFunc(lists, func(a, b jsonscan.List) int { return cmp.Compare(b.Chars, a.Chars) })
	others := 0
	for _, list := range lists[1:] {
		others += list.Chars
	}
	l.Fixed -= lists[0].Chars + others
	l.repeat = fits || others <= limit/10

	walked := 1
	// A quarter of the first result is left for the largest list and the note.
	for room := max(limit*3/4-l.Fixed, 0); !l.repeat && others > room; walked++ {
		others -= lists[walked].Chars
	}
	l.walked, l.whole = lists[:walked], lists[walked:]
	return l
}

// Page is one result's share of a document.
type Page struct {
	doc []byte
	// Parts are the lists that are not whole: first those, at most two, of which
	// some items are kept.
	Parts []Part
	Chars int // of the JSON
	Total int // items that the offset counts through
	Next  int // the offset that continues, or 0 at the end
}

// Part is the items of one list that a page holds.
type Part struct {
	List       jsonscan.List
	Skipped    int
	Kept       int
	start, end int
}

// Cut skips offset items and keeps as many as leave the JSON within limit
// characters, but at least one.
func (l Layout) Cut(offset, limit int) Page {
	data := l.doc.JSON
	p := Page{doc: data, Chars: l.Fixed}
	var emptied, shownBefore []Part
	for _, list := range l.whole {
		if l.repeat || offset == 0 {
			p.Chars += list.Chars
		} else {
			shownBefore = append(shownBefore, Part{List: list, Skipped: list.Items})
		}
	}

	kept, full := 0, false
	for _, list := range l.walked {
		part := Part{List: list, Skipped: min(max(offset-p.Total, 0), list.Items)}
		p.Total += list.Items
		if !full && part.Skipped < list.Items {
			part.start = list.Start
			for range part.Skipped {
				part.start = jsonscan.Skip(data, part.start) + 1
			}
			part.end = part.start
			for part.end < list.End {
				end := jsonscan.Skip(data, part.end+min(part.Kept, 1)) // past the comma
				size := end - part.end
				if list.Chars != list.End-list.Start {
					size = jsonscan.Chars(data[part.end:end])
				}
				if full = kept > 0 && p.Chars+size > limit; full {
					break
				}
				part.end = end
				p.Chars += size
				part.Kept++
				kept++
			}
		}
		if part.Kept == 0 {
			emptied = append(emptied, part)
		} else if part.Kept < list.Items {
			p.Parts = append(p.Parts, part)
		}
	}
	p.Parts = slices.Concat(p.Parts, emptied, shownBefore)
	if full {
		p.Next = offset + kept
	}
	return p
}

// Size is the length of the page's JSON in bytes.
func (p Page) Size() int {
	size := len(p.doc)
	for _, part := range p.Parts {
		size -= part.List.End - part.List.Start - (part.end - part.start)
	}
	return size
}

// AppendJSON appends the document with only the page's items in its lists.
func (p Page) AppendJSON(dst []byte) []byte {
	parts := slices.Clone(p.Parts)
	slices.SortFunc(parts, func(a, b Part) int { return cmp.Compare(a.List.Start, b.List.Start) })
	i := 0
	for _, part := range parts {
		dst = append(dst, p.doc[i:part.List.Start]...)
		dst = append(dst, p.doc[part.start:part.end]...)
		i = part.List.End
	}
	return append(dst, p.doc[i:]...)
}

// Whole returns the page that holds all of doc.
func Whole(doc jsonscan.Document) Page {
	return Page{doc: doc.JSON, Chars: doc.Chars}
}
