package argument

import (
	"math/big"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// maxIntegerDigits is how far an exponent is written out: past any 128-bit integer.
const maxIntegerDigits = 40

func isPlainInteger(number string) bool { return !strings.ContainsAny(number, ".eE") }

// integerText writes a whole number such as 5.0 or 1e3 as plain digits, exactly.
// The parser has bounded the number's length and exponent.
func integerText(number string) (text string, whole bool) {
	if isPlainInteger(number) {
		return number, true
	}
	n, ok := new(big.Rat).SetString(number)
	if !ok || !n.IsInt() {
		return number, false
	}
	if text = n.Num().String(); len(text) > max(maxIntegerDigits, len(number)) {
		return number, true
	}
	return text, true
}

// readsAsText reports whether a number can stand for only one string. 5.0 may
// be the id "5" or the version "5.0", and 1e3 may be "1000".
func readsAsText(number string) bool {
	_, whole := integerText(number)
	return isPlainInteger(number) || !whole && !strings.ContainsAny(number, "eE")
}

// largestInteger returns the largest integer that r's maximum allows, or nil if
// it has none.
func (r *rule) largestInteger() *big.Int {
	var largest *big.Int
	for _, branch := range r.branches {
		if !branch.takes(schema.Integer | schema.Number) {
			continue
		}
		n := branch.largestInteger()
		if n == nil {
			largest = nil
			break
		}
		if largest == nil || n.Cmp(largest) > 0 {
			largest = n
		}
	}
	lower := func(bound *big.Rat, less int64) {
		if bound == nil {
			return
		}
		n := new(big.Int).Sub(bound.Num(), big.NewInt(less))
		if n.Div(n, bound.Denom()); largest == nil || n.Cmp(largest) < 0 {
			largest = n
		}
	}
	lower(r.validator.Maximum, 0)
	lower(r.validator.ExclusiveMaximum, 1)
	return largest
}

// exceedsPage reports whether n is a page size whose one fault is being too large.
func (r *rule) exceedsPage(n jsontree.Node) bool {
	if r.maxPage == nil || typeOf(n) != schema.Integer {
		return false
	}
	size, ok := new(big.Rat).SetString(n.Text)
	return ok && size.Num().Cmp(r.maxPage) > 0
}
