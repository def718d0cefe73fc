package result

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
)

const (
	infoKey      = "_info"
	maxNameBytes = 100 // of a key or path that a note repeats
)

// info is what a result says beside the data.
type info struct {
	notes      []string
	nextOffset string
	headers    []header
}

// add adds a note. It never writes to an array that is shared with a copy of in.
func (in *info) add(note string) {
	in.notes = append(slices.Clip(in.notes), note)
}

func (in *info) note() string {
	return strings.ToValidUTF8(strings.Join(in.notes, " "), "\uFFFD")
}

func (in *info) empty() bool {
	return len(in.notes) == 0 && len(in.headers) == 0
}

// member returns `"_info":{...},`, or nil if there is nothing to say. It goes first in a result, and nextOffset first
// in it, because a client may show the model only the start of a long result.
func (in *info) member() []byte {
	if in.empty() {
		return nil
	}
	b := append(make([]byte, 0, 256), `"`+infoKey+`":{`...)
	if in.nextOffset != "" {
		b = append(jsontree.AppendString(append(b, `"nextOffset":`...), in.nextOffset), ',')
	}
	if len(in.notes) > 0 {
		b = append(jsontree.AppendString(append(b, `"note":`...), in.note()), ',')
	}
	if len(in.headers) > 0 {
		b = append(b, `"headers":{`...)
		for _, h := range in.headers {
			b = append(jsontree.AppendString(append(jsontree.AppendString(b, h.name), ':'), h.value), ',')
		}
		b = append(b[:len(b)-1], "},"...)
	}
	return append(b[:len(b)-1], "},"...)
}

// chars is how much info adds to a result.
func (in *info) chars() int { return jsonscan.Chars(in.member()) }

// trim drops headers and clips notes, whichever is longest first, until info takes at most limit characters.
func (in *info) trim(limit int) {
	const dropped = "Some headers are too long to show."
	const shortNote = len(dropped)
	for in.chars() > limit {
		note, header := longest(in.notes, func(n string) int { return len(n) }), longest(in.headers, header.size)
		clippable := note >= 0 && len(in.notes[note]) > shortNote
		if header >= 0 && (!clippable || in.headers[header].size() > len(in.notes[note])) {
			in.headers = slices.Concat(in.headers[:header], in.headers[header+1:])
			if !slices.Contains(in.notes, dropped) {
				in.add(dropped)
			}
			continue
		}
		if note < 0 {
			return
		}
		if words := in.notes[note]; clippable {
			in.notes = slices.Clone(in.notes)
			in.notes[note] = text.Clip(words, max(len(words)*3/4, shortNote))
		} else {
			in.notes = in.notes[:len(in.notes)-1]
		}
	}
}

// longest returns the index of the item with the greatest size, or -1.
func longest[T any](items []T, size func(T) int) int {
	best := -1
	for i, item := range items {
		if best < 0 || size(item) > size(items[best]) {
			best = i
		}
	}
	return best
}

// object returns {"_info":{...}}. There must be something to say.
func (in *info) object() []byte {
	return closeWith(append([]byte{'{'}, in.member()...), '}')
}

// blocks gives info to a result that has no structured content.
func (in *info) blocks() []Block {
	if in.empty() {
		return nil
	}
	return []Block{{Text: string(in.object())}}
}
