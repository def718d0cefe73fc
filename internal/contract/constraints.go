package contract

import (
	"encoding/json"
	"math/big"
	"strconv"

	"github.com/portico/portico/internal/schema"
)

// constraints compares the limits that two input schemas put on the types that both accept.
func constraints(found *changes, was, is *schema.Schema, shared schema.Types) {
	enum(found, was.Enum, is.Enum)
	if shared&schema.String != 0 {
		limit(found, "minimum length", 1, atLeast(was.MinLength), atLeast(is.MinLength))
		limit(found, "maximum length", -1, atMost(was.MaxLength), atMost(is.MaxLength))
		rule(found, "pattern", was.Pattern, is.Pattern, true)
		rule(found, "format", was.Format, is.Format, true)
		rule(found, "encoding", was.ContentEncoding, is.ContentEncoding, true)
	}
	if shared&(schema.Integer|schema.Number) != 0 {
		limit(found, "minimum", 1, tighter(1, was.Minimum, was.ExclusiveMinimum),
			tighter(1, is.Minimum, is.ExclusiveMinimum))
		limit(found, "maximum", -1, tighter(-1, was.Maximum, was.ExclusiveMaximum),
			tighter(-1, is.Maximum, is.ExclusiveMaximum))
		old, step := rational(was.MultipleOf), rational(is.MultipleOf)
		divides := old != nil && step != nil && step.Sign() != 0 && new(big.Rat).Quo(old, step).IsInt()
		rule(found, "step", string(was.MultipleOf), string(is.MultipleOf), !divides)
	}
	if shared&schema.Array != 0 {
		limit(found, "minimum number of items", 1, atLeast(was.MinItems), atLeast(is.MinItems))
		limit(found, "maximum number of items", -1, atMost(was.MaxItems), atMost(is.MaxItems))
		if is.UniqueItems && !was.UniqueItems {
			found.addf(true, "", "no longer accepts repeated items")
		} else if was.UniqueItems && !is.UniqueItems {
			found.addf(false, "", "now accepts repeated items")
		}
	}
	if shared&schema.Object != 0 {
		limit(found, "minimum number of members", 1, atLeast(was.MinProperties), atLeast(is.MinProperties))
		limit(found, "maximum number of members", -1, atMost(was.MaxProperties), atMost(is.MaxProperties))
	}
}

func rule(found *changes, name, was, is string, breaking bool) {
	if was != "" && is == "" {
		found.addf(false, "", "no longer has the %s `%s`", name, was)
	} else if was != is {
		found.addf(breaking, "", "now has the %s `%s`", name, is)
	}
}

// bound is one end of a range. The zero value is no bound.
type bound struct {
	at        json.Number
	exclusive bool
}

func (b bound) String() string {
	if b.exclusive {
		return string(b.at) + " (exclusive)"
	}
	return string(b.at)
}

func atMost(n *int) bound {
	if n == nil {
		return bound{}
	}
	return bound{at: json.Number(strconv.Itoa(*n))}
}

func atLeast(n *int) bound {
	if n != nil && *n == 0 {
		return bound{}
	}
	return atMost(n)
}

func tighter(sign int, inclusive, exclusive json.Number) bound {
	a, b := bound{at: inclusive}, bound{at: exclusive, exclusive: exclusive != ""}
	if tightness(sign, a, b) > 0 {
		return a
	}
	return b
}

// tightness is above 0 if a allows less than b does. The sign is 1 for lower
// bounds and -1 for upper ones.
func tightness(sign int, a, b bound) int {
	rank := map[bool]int{true: 1}
	x, y := rational(a.at), rational(b.at)
	switch {
	case x == nil || y == nil:
		return rank[x != nil] - rank[y != nil]
	case x.Cmp(y) == 0:
		return rank[a.exclusive] - rank[b.exclusive]
	}
	return sign * x.Cmp(y)
}

func limit(found *changes, name string, sign int, was, is bound) {
	order := tightness(sign, is, was)
	if order == 0 {
		return
	}
	switch {
	case is.at == "":
		found.addf(false, "", "no longer has a %s", name)
	case was.at == "":
		found.addf(true, "", "now has a %s of %s", name, is)
	default:
		found.addf(order > 0, "", "now has a %s of %s, not %s", name, is, was)
	}
}

// rational returns nil for what is not a number, or is too large to write out.
func rational(n json.Number) *big.Rat {
	if !schema.IsModest(string(n)) {
		return nil
	}
	r, _ := new(big.Rat).SetString(string(n))
	return r
}
