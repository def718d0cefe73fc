package splice

import (
	"encoding/base64"
	"slices"
)

func quoteBase64(dst, src []byte) []byte {
	return append(base64.StdEncoding.AppendEncode(append(dst, '"'), src), '"')
}

var escaped = [256]uint8{'"': 1, '\\': 1}

// quoteJSON quotes compact JSON, in which only a quote or a backslash needs
// escaping. Quotes are too frequent there for a branch on each to be foreseen,
// so it always writes the backslash and overwrites those that are not needed.
func quoteJSON(dst, src []byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, 2*len(src)+2)[:n+2*len(src)+2]
	dst[n] = '"'
	n++
	for _, c := range src {
		dst[n] = '\\'
		n += int(escaped[c])
		dst[n] = c
		n++
	}
	dst[n] = '"'
	return dst[:n+1]
}
