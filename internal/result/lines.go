package result

import (
	"bytes"
	"iter"
	"unicode/utf8"
)

// linesOf yields each line of text, with its line break. In CSV a line break between quotes does not end a line.
// Unlike bytes.Lines, it can be read more than once.
func linesOf(text []byte, csv bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, end, quotes := 0, 0, 0
		for line := range bytes.Lines(text) {
			end += len(line)
			if csv {
				quotes += bytes.Count(line, []byte(`"`))
			}
			if quotes%2 == 1 && end < len(text) {
				continue
			}
			if !yield(text[start:end]) {
				return
			}
			start = end
		}
	}
}

func hashLines(lines iter.Seq[[]byte]) sequence {
	return func(yield func(uint64) bool) {
		for line := range lines {
			if !yield(hash(line)) {
				return
			}
		}
	}
}

// excerpt is one result's share of a text.
type excerpt struct {
	text  []byte
	kept  int // lines that end in text
	total int
	// If text starts within a line, before is the earlier part of that line. If text ends within a line,
	// partial is all of that line that has been shown so far.
	before, partial []byte
	more            bool
}

// cutLines skips skip lines and then skipBytes bytes, and keeps the lines that fit in limit characters. If not
// even one does, it keeps the start of that one.
func cutLines(text []byte, csv bool, skip, skipBytes, limit int) excerpt {
	var e excerpt
	start, end := 0, 0
	for line := range linesOf(text, csv) {
		index := e.total
		e.total++
		if index < skip {
			start, end = end+len(line), end+len(line)
			continue
		}
		if e.more {
			continue
		}
		rest := line
		if index == skip {
			e.before = line[:min(skipBytes, len(line))]
			rest = line[len(e.before):]
			start, end = start+len(e.before), end+len(e.before)
		}
		size, chars := firstChars(rest, limit)
		e.more = size < len(rest)
		if !e.more {
			end, limit = end+size, limit-chars
			e.kept++
		} else if index == skip {
			end, e.partial = end+size, line[:len(e.before)+size]
		}
	}
	e.text = text[start:end]
	return e
}

// firstChars measures up to limit characters at the start of text. A byte that is not UTF-8 counts as one.
func firstChars(text []byte, limit int) (size, chars int) {
	for ; size < len(text) && chars < limit; chars++ {
		_, width := utf8.DecodeRune(text[size:])
		size += width
	}
	return size, chars
}
