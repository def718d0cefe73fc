package jsonscan

import (
	"encoding/binary"
	"slices"
	"sync"
)

// AppendEscaped appends compact JSON as the inside of a JSON string. Only a quote
// or a backslash needs escaping there. Quotes are so frequent that a branch on
// each would often be mispredicted, so it uses a table to escape two bytes at a
// time.
func AppendEscaped(dst, src []byte) []byte {
	const room = 256 + 4 // any uint8 is a safe offset for a pair
	fillPairs.Do(escapePairs)
	n, pairs := len(dst), &escapedPairs
	dst = slices.Grow(dst, 2*len(src)+room)
	for ; len(src) >= 8; src = src[8:] {
		out, w := (*[room]byte)(dst[n:n+room]), binary.LittleEndian.Uint64(src)
		put := func(at uint8, p *escapedPair) uint8 {
			*(*[4]byte)(out[at:]) = p.text
			return at + p.size
		}
		at := put(0, &pairs[uint16(w)])
		at = put(at, &pairs[uint16(w>>16)])
		at = put(at, &pairs[uint16(w>>32)])
		n += int(put(at, &pairs[uint16(w>>48)]))
	}
	return appendEachEscaped(dst[:n], src)
}

func appendEachEscaped(dst, src []byte) []byte {
	for _, c := range src {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return dst
}

type escapedPair struct {
	text [4]byte
	size uint8
}

// escapedPairs holds every two bytes, escaped. It takes 320 KiB, of which a text touches little.
// On the heap it would make a small server collect garbage more often.
var (
	escapedPairs [1 << 16]escapedPair
	fillPairs    sync.Once
)

func escapePairs() {
	for i := range escapedPairs {
		p := &escapedPairs[i]
		p.size = uint8(len(appendEachEscaped(p.text[:0], []byte{byte(i), byte(i >> 8)})))
	}
}
