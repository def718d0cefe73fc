package jsonscan

import (
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Trail is a position in a Document's JSON: the start of a value, or a character within a string. It cuts the
// document into parts that are each valid JSON, and that hold every member, item and character once between them.
type Trail struct {
	doc    []byte
	steps  []step // from the root to the value
	within int    // how many bytes of the value, which is then a string, come before the position
}

// A step is one value on the way.
type step struct {
	start int // of its name, or of the value if it has none
	value int
	index int    // among its siblings
	path  uint32 // a hash of the names and indexes that lead to it
}

// A Position finds a trail's place again, even after the document has changed. The zero value is the start.
type Position struct {
	Offset int // of the member or item
	Path   int // a hash of its path, in 28 bits
	Within int // bytes of a string
}

// NewTrail returns a trail at the start of doc.
func NewTrail(doc []byte) Trail { return Trail{doc: doc, steps: []step{{}}} }

func (t Trail) last() step { return t.steps[len(t.steps)-1] }

// Position returns where t is.
func (t Trail) Position() Position {
	return Position{t.last().start, int(t.last().path >> 4), t.within}
}

// Before returns all that comes before t's value.
func (t Trail) Before() []byte { return t.doc[:t.last().start] }

// Passed returns what comes before t within its string, as it is written.
func (t Trail) Passed() []byte {
	if t.within == 0 {
		return nil
	}
	return t.doc[t.last().value+1:][:t.within]
}

// Seek returns the trail at the value in doc that has p's path, and reports whether there is one.
func Seek(doc []byte, p Position) (Trail, bool) {
	var found Trail
	for t := NewTrail(doc); ; {
		// JSON lets a name occur twice, so the offset decides among equals.
		if here := t.Position(); here.Path == p.Path && (found.steps == nil || here.Offset == p.Offset) {
			found = Trail{doc: doc, steps: slices.Clone(t.steps)}
		}
		if found.steps != nil && t.last().start >= p.Offset {
			return found, true
		}
		if moved := t.advance(len(doc) + closerBytes*MaxDepth); !moved {
			return found, found.steps != nil
		}
	}
}

// Enter moves t so many bytes into its string. It reports false if no character starts there.
func (t *Trail) Enter(within int) bool {
	if within == 0 {
		return true
	}
	first := t.last().value + 1
	if t.doc[first-1] != '"' {
		return false
	}
	end, _ := t.characters(first, first+within)
	t.within = within
	return end == first+within
}

// characters reads a string from the character at i, and stops at its end or at most at limit.
func (t Trail) characters(i, limit int) (end, count int) {
	for ; t.doc[i] != '"'; count++ {
		size := 1
		if t.doc[i] == '\\' {
			size = escapeSize(t.doc[i:])
		} else if t.doc[i] >= utf8.RuneSelf {
			_, size = utf8.DecodeRune(t.doc[i:])
		}
		if i+size > limit {
			break
		}
		i += size
	}
	return i, count
}

// Progress returns how many characters of t's string come before t, and how many it has. t must be within one.
func (t Trail) Progress() (passed, total int) {
	first := t.last().value + 1
	end, passed := t.characters(first, first+t.within)
	_, rest := t.characters(end, len(t.doc))
	return passed, passed + rest
}

// Path names t's value, as in "items[3].body". The document's own path is empty.
func (t Trail) Path() string {
	var path strings.Builder
	for _, s := range t.steps[1:] {
		if s.start == s.value {
			path.WriteString("[" + strconv.Itoa(s.index) + "]")
		} else {
			path.WriteString("." + string(Unquote(t.doc[s.start:s.value-1])))
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// closerBytes is the room that a part leaves for each closing bracket or quote. Room is counted in characters,
// and this many bytes always hold at least one.
const closerBytes = utf8.UTFMax

// advance moves t to the next value in the document. It reports false if there is none, or if a part that ended
// there would have no room for its closing brackets before limit.
func (t *Trail) advance(limit int) bool {
	here := t.last()
	depth, start, index := len(t.steps), here.value+1, 0
	if opens := t.doc[here.value] == '{' || t.doc[here.value] == '['; !opens || isCloser(t.doc[start]) {
		end := Skip(t.doc, here.value)
		for depth--; end < len(t.doc) && isCloser(t.doc[end]); end++ {
			depth--
		}
		if end == len(t.doc) {
			return false
		}
		start, index = end+1, t.steps[depth].index+1
	}
	if start+closerBytes*depth > limit {
		return false
	}
	parent := t.steps[depth-1]
	next := step{start: start, value: start, index: index, path: (parent.path + uint32(index) + 1) * 0x9E3779B1}
	if t.doc[parent.value] == '{' {
		next.value = skipString(t.doc, start) + 1
		next.path = crc32.Update(parent.path, crc32.IEEETable, t.doc[start:next.value])
	}
	t.steps, t.within = append(t.steps[:depth], next), 0
	return true
}

func isCloser(c byte) bool { return c == '}' || c == ']' }

// Cut returns the part that starts at t and has at most limit characters, with the brackets and names that lead to t.
// next is where the part ends, or nil at the end of the document. The part is nil if nothing fits, as when a name or
// a number is longer than limit.
func (t Trail) Cut(limit int) (part []byte, next *Trail) {
	begin, opened := t.last().start, t.steps[:len(t.steps)-1]
	if t.within > 0 {
		begin, opened = t.last().value+1+t.within, t.steps
	}
	for _, s := range opened {
		part = append(part, t.doc[s.start:s.value+1]...)
	}
	end := begin
	for room := limit - Chars(part); room > 0 && end < len(t.doc); room-- {
		_, size := utf8.DecodeRune(t.doc[end:])
		end += size
	}
	if end == len(t.doc) {
		return append(part, t.doc[begin:]...), nil
	}

	t.steps = slices.Clone(t.steps)
	for more := true; more; {
		more = t.advance(end)
	}
	if settled := t.settle(begin, end); !settled {
		return nil, nil
	}
	if t.within > 0 {
		part = append(append(part, t.doc[begin:t.last().value+1+t.within]...), '"')
	} else {
		part = append(part, t.doc[begin:t.last().start-len(",")]...)
	}
	for _, s := range slices.Backward(t.steps[:len(t.steps)-1]) {
		part = append(part, t.doc[s.value]+('}'-'{')) // the same distance lies between [ and ]
	}
	return part, &t
}

// settle moves t to the best place to end the part that starts at begin. On entry, t is at the last value that
// starts before end. The best place is before the outermost value that still leaves the part half full, or else
// within a string.
func (t *Trail) settle(begin, end int) bool {
	deepest := 0
	for depth, s := range t.steps {
		if s.index == 0 || s.start <= begin {
			continue
		}
		deepest = depth
		if s.start-begin >= (end-begin)/2 {
			t.steps = t.steps[:depth+1]
			return true
		}
	}
	if first := t.last().value + 1; t.doc[first-1] == '"' {
		from := max(first, begin)
		// At least one character stays for the next part.
		stop, count := t.characters(from, min(end-closerBytes*len(t.steps), skipString(t.doc, first-1)-2))
		if count > 0 {
			t.within = stop - first
			return true
		}
	}
	t.steps = t.steps[:deepest+1]
	return deepest > 0
}
