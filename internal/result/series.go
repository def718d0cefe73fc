package result

import (
	"bytes"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/jsontree"
)

// A series is a body of JSON lines or of server-sent events.
type series struct {
	data   []byte
	events bool
	// open says that the API had not finished, so that the last entry may be incomplete.
	open bool
	size int // of the entries as a list, once that is known
}

// An entry is one line or event.
type entry struct {
	value    []byte // valid and compact JSON
	name, id []byte // of an event
}

// each passes on every entry. It returns the rest of the body from the first line that is not JSON.
func (s series) each(use func(entry)) (rest []byte) {
	if s.events {
		s.eachEvent(use)
		return nil
	}
	for data := s.data; ; {
		line, rest := jsonscan.Next(data)
		if line == nil && (s.open || len(rest) == 0) {
			return nil
		}
		if line == nil {
			line, rest = rest, nil // the last line needs no line break
		}
		doc, err := jsonscan.Scan(line, nil, "")
		if err != nil {
			return bytes.TrimSpace(data)
		}
		use(entry{value: doc.JSON})
		data = rest
	}
}

// eachEvent reads an event stream as the HTML standard does, except that it keeps an event with a name and no data,
// and the last event of a finished stream that lacks its blank line.
func (s series) eachEvent(use func(entry)) {
	var e entry
	var data []byte
	dispatch := func() {
		if len(data) > 0 || e.name != nil {
			e.value = asJSON(bytes.TrimSuffix(data, []byte("\n")))
			use(e)
		}
		e, data = entry{}, nil
	}
	for rest := s.data; len(rest) > 0; {
		line := rest
		rest = nil
		if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
			line, rest = line[:end], bytes.TrimPrefix(bytes.TrimPrefix(line[end:], []byte("\r")), []byte("\n"))
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			data = append(append(data, value...), '\n')
		case "event":
			e.name = value
		case "id":
			e.id = value
		}
		if len(line) == 0 {
			dispatch()
		}
	}
	if !s.open {
		dispatch()
	}
}

// asJSON returns an event's data as it is if that is an object or a list, and otherwise as a string.
func asJSON(data []byte) []byte {
	if doc, err := jsonscan.Scan(data, nil, ""); err == nil && jsonscan.Opens(data) {
		return doc.JSON
	}
	return appendText(nil, data)
}

func appendText(dst, words []byte) []byte {
	return jsontree.AppendString(dst, string(bytes.ToValidUTF8(words, []byte("\uFFFD"))))
}

// appendEntry appends a line's value, or an event as {"event":…,"id":…,"data":…}.
func (s series) appendEntry(dst []byte, e entry) []byte {
	if !s.events {
		return append(dst, e.value...)
	}
	dst = append(dst, '{')
	if len(e.name) > 0 {
		dst = append(appendText(append(dst, `"event":`...), e.name), ',')
	}
	if len(e.id) > 0 {
		dst = append(appendText(append(dst, `"id":`...), e.id), ',')
	}
	return append(append(append(dst, `"data":`...), e.value...), '}')
}

// list returns the entries as a JSON list. change, if not nil, gives the value to use for each.
func (s series) list(change func(value []byte) []byte) []byte {
	list := append(make([]byte, 0, s.size+len("[]")), '[')
	s.each(func(e entry) {
		if change != nil {
			e.value = change(e.value)
		}
		list = append(s.appendEntry(list, e), ',')
	})
	return closeWith(list, ']')
}

// summary is what a first reading of a series finds.
type summary struct {
	entries int
	size    int    // of the entries as a list, without its brackets
	scalars bool   // some entry is neither an object nor a list
	last    entry  // that is more than a mark of the end, such as [DONE]
	rest    []byte // that is not JSON
}

func (s series) summarize() summary {
	var sum summary
	var frame []byte
	sum.rest = s.each(func(e entry) {
		sum.entries++
		frame = s.appendEntry(frame[:0], entry{name: e.name, id: e.id})
		sum.size += len(frame) + len(e.value) + len(",")
		sum.scalars = sum.scalars || !jsonscan.Opens(e.value)
		name := string(e.name)
		if string(e.value) != `"[DONE]"` && name != "done" && name != "end" && name != "close" && name != "ping" {
			sum.last = e
		}
	})
	return sum
}
