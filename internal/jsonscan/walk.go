package jsonscan

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Everything in this file takes a Document's JSON, or a value within it, and
// does not validate it again.

// Skip returns the offset after the value that starts at i.
func Skip(data []byte, i int) int {
	switch data[i] {
	case '"':
		return skipString(data, i)
	case '{', '[':
		for depth := 0; ; {
			switch data[i] {
			case '"':
				i = skipString(data, i)
				continue
			case '{', '[':
				depth++
			case '}', ']':
				depth--
				if depth == 0 {
					return i + 1
				}
			}
			i++
		}
	}
	for i < len(data) && !isPunctuation(data[i]) {
		i++
	}
	return i
}

// skipString stops at the end of data if the string is not closed.
func skipString(data []byte, i int) int {
	for i++; i < len(data); {
		if i+8 <= len(data) {
			found := quoteOrBackslash(binary.LittleEndian.Uint64(data[i:]))
			if found == 0 {
				i += 8
				continue
			}
			i += bits.TrailingZeros64(found) / 8
		}
		switch data[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
		i++
	}
	return len(data)
}

// Unquote returns the text of a JSON string, which may alias it.
func Unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // the string is valid
	return text
}

// Members yields the name and value of each member of an object.
func Members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for i := 1; i < len(object)-1; {
			colon := skipString(object, i)
			end := Skip(object, colon+1)
			if !yield(string(Unquote(object[i:colon])), object[colon+1:end]) {
				return
			}
			i = end + 1
		}
	}
}

// Items yields each item of an array.
func Items(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := 1; i < len(array)-1; {
			end := Skip(array, i)
			if !yield(array[i:end]) {
				return
			}
			i = end + 1
		}
	}
}

// Path names the value that starts at offset, as in "items[3].id". The
// document's own path is empty.
func Path(data []byte, offset int) string {
	var path strings.Builder
	for i := 0; i < offset; {
		inObject := data[i] == '{'
		i++
		for index := 0; ; index++ {
			key := i
			if inObject {
				i = skipString(data, i) + 1
			}
			if end := Skip(data, i); end <= offset {
				i = end + 1
				continue
			}
			if inObject {
				path.WriteString("." + string(Unquote(data[key:i-1])))
			} else {
				path.WriteString("[" + strconv.Itoa(index) + "]")
			}
			break
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// Chars counts the code points in valid UTF-8. Unlike utf8.RuneCount it never
// copies its input.
func Chars(text []byte) int {
	n := 0
	for _, c := range text {
		if c&0xC0 != 0x80 {
			n++
		}
	}
	return n
}
