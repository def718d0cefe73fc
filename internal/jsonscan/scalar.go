package jsonscan

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/portico/portico/internal/schema"
)

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// quoteOrBackslash tests eight bytes at once. The lowest high bit that it sets
// marks the first such byte; the bits above that one mean nothing.
func quoteOrBackslash(w uint64) uint64 {
	q, b := w^(ones*'"'), w^(ones*'\\')
	return ((q-ones)&^q | (b-ones)&^b) & highs
}

func (sc *scanner) string(i int) int {
	data := sc.data
	for i++; i < len(data); {
		if i+8 <= len(data) {
			w := binary.LittleEndian.Uint64(data[i:])
			// The second term marks control characters and all beyond ASCII.
			special := quoteOrBackslash(w) | (w-ones*' '|w)&highs
			if special == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(special) / 8
		}
		switch c := data[i]; {
		case c == '"':
			return i + 1
		case c == '\\':
			size := escapeSize(data[i:])
			if size == 0 {
				return invalid
			}
			sc.escapes++
			i += size
		case c < ' ':
			return invalid
		case c < utf8.RuneSelf:
			i++
		default:
			for i < len(data) && data[i] >= utf8.RuneSelf {
				_, size := utf8.DecodeRune(data[i:])
				if size == 1 {
					return invalid
				}
				sc.continuations += size - 1
				i += size
			}
		}
	}
	return invalid
}

// escapeSize measures the escape sequence that starts b, or returns 0. Half a
// surrogate pair does not count: strict clients refuse the whole message for one.
func escapeSize(b []byte) int {
	if len(b) < 2 {
		return 0
	}
	switch b[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	}
	first := codeUnit(b)
	switch {
	case first == invalid:
		return 0
	case !utf16.IsSurrogate(first):
		return 6
	case utf16.DecodeRune(first, codeUnit(b[6:])) != utf8.RuneError:
		return 12
	}
	return 0
}

// codeUnit reads the \uXXXX that starts b.
func codeUnit(b []byte) rune {
	var unit [2]byte
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return invalid
	}
	if _, err := hex.Decode(unit[:], b[2:6]); err != nil {
		return invalid
	}
	return rune(unit[0])<<8 | rune(unit[1])
}

func (sc *scanner) literal(i int, word string) int {
	if end := i + len(word); end <= len(sc.data) && string(sc.data[i:end]) == word {
		return end
	}
	return invalid
}

// number also returns the types that the number has. It counts as an integer
// when its spelling shows that (5, 5.0, 5e2), so 50e-1 errs towards a mismatch.
func number(data []byte, i int) (int, schema.Types) {
	kind := schema.Number | schema.Integer
	if data[i] == '-' {
		i++
	}
	if i < len(data) && data[i] == '0' {
		i++
	} else {
		i = digits(data, i)
	}
	if i == invalid {
		return invalid, 0
	}
	if i < len(data) && data[i] == '.' {
		start := i + 1
		i = digits(data, start)
		if i == invalid {
			return invalid, 0
		}
		for _, c := range data[start:i] {
			if c != '0' {
				kind = schema.Number
				break
			}
		}
	}
	if i < len(data) && data[i]|0x20 == 'e' {
		i++
		if i < len(data) && (data[i] == '+' || data[i] == '-') {
			if data[i] == '-' {
				kind = schema.Number
			}
			i++
		}
		i = digits(data, i)
	}
	return i, kind
}

// digits reads one digit or more.
func digits(data []byte, start int) int {
	i := start
	for i < len(data) && data[i]-'0' <= 9 {
		i++
	}
	if i == start {
		return invalid
	}
	return i
}
