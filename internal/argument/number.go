package argument

import (
	"cmp"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// maxIntegerDigits is how far an exponent is written out: past any 128-bit integer.
const maxIntegerDigits = 40

// A decimal is a number in a form that is exact and cheap to compare: sign × 0.digits × 10^point.
type decimal struct {
	sign   int
	digits string // with no zero at either end
	point  int
}

// decimalOf reads a JSON number.
func decimalOf(number string) decimal {
	d := decimal{sign: 1}
	if rest, negative := strings.CutPrefix(number, "-"); negative {
		d.sign, number = -1, rest
	}
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		d.point, _ = strconv.Atoi(number[i+1:]) // its reader has bounded it
		number = number[:i]
	}
	whole, fraction, _ := strings.Cut(number, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	d.point += len(digits) - len(fraction)
	d.digits = strings.TrimRight(digits, "0")
	return d
}

func (d decimal) compare(o decimal) int {
	size := cmp.Or(cmp.Compare(d.point, o.point), cmp.Compare(d.digits, o.digits))
	return cmp.Or(cmp.Compare(d.sign, o.sign), d.sign*size)
}

// A bound is a minimum or a maximum.
type bound struct {
	limit     decimal
	side      int // how an allowed number compares with the limit
	inclusive bool
}

func (r *rule) fitsNumber(number string) bool {
	if r.bounds != nil {
		d := decimalOf(number)
		for _, b := range r.bounds {
			if side := d.compare(b.limit); side != b.side && (side != 0 || !b.inclusive) {
				return false
			}
		}
	}
	if r.multipleOf == nil {
		return true
	}
	n := rational(json.Number(number))
	return n.Quo(n, r.multipleOf).IsInt()
}

// rational returns nil for what is not a usable number.
func rational(number json.Number) *big.Rat {
	n, _ := new(big.Rat).SetString(string(number))
	return n
}

func isPlainInteger(number string) bool {
	for i := range len(number) {
		if c := number[i]; c == '.' || c == 'e' || c == 'E' {
			return false
		}
	}
	return true
}

func isWhole(number string) bool {
	if isPlainInteger(number) {
		return true
	}
	d := decimalOf(number)
	return d.point >= len(d.digits)
}

// integerText writes a whole number such as 5.0 or 1e3 as plain digits, exactly.
func integerText(number string) (text string, whole bool) {
	if isPlainInteger(number) {
		return number, true
	}
	d := decimalOf(number)
	if d.point < len(d.digits) || d.point > max(maxIntegerDigits, len(number)) {
		return number, d.point >= len(d.digits)
	}
	text = cmp.Or(d.digits+strings.Repeat("0", d.point-len(d.digits)), "0")
	if d.sign < 0 {
		return "-" + text, true
	}
	return text, true
}

// readsAsText reports whether a number can stand for only one string. 5.0 may
// be the id "5" or the version "5.0", and 1e3 may be "1000".
func readsAsText(number string) bool {
	return isPlainInteger(number) || !isWhole(number) && !strings.ContainsAny(number, "eE")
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
		n.Div(n, bound.Denom())
		if largest == nil || n.Cmp(largest) < 0 {
			largest = n
		}
	}
	lower(rational(r.Maximum), 0)
	lower(rational(r.ExclusiveMaximum), 1)
	return largest
}

// exceedsPage reports whether n is a page size whose one fault is being too large.
func (r *rule) exceedsPage(n jsontree.Node) bool {
	return r.maxPage != nil && typeOf(&n) == schema.Integer &&
		decimalOf(n.Text).compare(decimalOf(r.maxPage.String())) > 0
}
