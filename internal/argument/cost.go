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
	return int64(32<<10 + 8*len(raw) + 224*values + 2048*min(values, 1000))
}

// nodeBytes is the size of a jsontree.Node.
const nodeBytes = 64

// A budget is the part of Cost that the trees of one call may take while they are repaired.
type budget struct {
	spare int
	spent bool // it has been overdrawn
}

// budgetFor leaves room for raw's tree, a repaired copy and one alternative repair.
func budgetFor(raw []byte, parsed jsontree.Node) *budget {
	values := mostValues(raw)
	return &budget{spare: 16<<10 + 3*len(raw) + (3*values-parsed.Count())*nodeBytes + 512*min(values, 1000)}
}

// take charges size bytes.
func (b *budget) take(size int) {
	b.spare -= size
	b.spent = b.spent || b.spare < 0
}

// parse reads JSON text, and charges the tree. It reports false if the text is not JSON or does not fit.
func (b *budget) parse(text string, depth int) (jsontree.Node, bool) {
	data := []byte(text)
	working := mostValues(data) * nodeBytes * 2
	b.take(2*len(text) + working)
	if b.spent {
		return jsontree.Node{}, false
	}
	b.spare += working
	n, err := jsontree.Parse(data, depth)
	if err != nil {
		b.spare += 2 * len(text)
		return n, false
	}
	b.take((n.Count() - 1) * nodeBytes)
	return n, !b.spent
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
