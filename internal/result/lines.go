package result

import (
	"bytes"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsonscan"
)

// Lines is one result's share of a text.
type Lines struct {
	Text  []byte
	Kept  int
	Total int
	Next  int  // the offset that continues, or 0 at the end
	Split bool // a line longer than the limit was counted as several
}

// CutLines skips offset lines of valid UTF-8 and keeps as many as fit in limit
// characters. In CSV a line break between quotes does not end a line.
func CutLines(text []byte, offset, limit int, csv bool) Lines {
	var l Lines
	start, end, chars, quoted := 0, 0, 0, false
	for i := 0; i < len(text); l.Total++ {
		line, split := firstLine(text[i:], max(limit, 1), csv, &quoted)
		l.Split = l.Split || split
		if l.Total == offset {
			start, end = i, i
		}
		i += len(line)
		if l.Total < offset || l.Next > 0 {
			continue
		}
		if chars += jsonscan.Chars(line); l.Kept > 0 && chars > limit {
			l.Next = l.Total
			continue
		}
		end = i
		l.Kept++
	}
	l.Text = text[start:end]
	return l
}

// firstLine returns the line that starts text, with its line break, or the first
// limit characters of it. quoted carries CSV's state from one piece to the next.
func firstLine(text []byte, limit int, csv bool, quoted *bool) (line []byte, split bool) {
	end, chars := 0, 0
	for end < len(text) && chars < limit {
		// No more bytes than there are characters to spare, so none is read twice.
		stop := min(end+limit-chars, len(text))
		for stop < len(text) && !utf8.RuneStart(text[stop]) {
			stop++
		}
		piece := text[end:stop]
		lineBreak := bytes.IndexByte(piece, '\n')
		if lineBreak >= 0 {
			piece = piece[:lineBreak+1]
		}
		end += len(piece)
		if csv && bytes.Count(piece, []byte(`"`))%2 == 1 {
			*quoted = !*quoted
		}
		if lineBreak >= 0 && !*quoted {
			return text[:end], false
		}
		chars += jsonscan.Chars(piece)
	}
	return text[:end], end < len(text)
}
