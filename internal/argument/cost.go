package argument

import (
	"bytes"

	"github.com/portico/portico/internal/jsontree"
)

// Cost returns an upper bound on the live memory, in bytes, that Bind and building the request take for
// these arguments, JSON text that will be repaired included. It does not count raw itself, and does not
// parse it. For 4 MiB of arguments it is at most 56 MiB.
func Cost(raw []byte) int64 {
	values := mostValues(raw)
	return int64(32<<10 + 8*len(raw) + 240*values + 256*min(values, 1000))
}

// mostValues returns the most values that Bind can find in raw. Each value but the first follows a comma or
// an opening bracket, which JSON text inside a string may write as an escape.
func mostValues(raw []byte) int {
	count := 1
	for _, mark := range [...]string{",", "[", "{", `\u00`} {
		count += bytes.Count(raw, []byte(mark))
	}
	return min(count, jsontree.MaxValues)
}
