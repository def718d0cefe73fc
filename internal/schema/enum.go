package schema

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// approximate converts n to a float64. That is precise enough to compare bounds:
// if it cannot tell two apart, choosing the looser one refuses nothing valid.
func approximate(n json.Number) float64 {
	f, _ := n.Float64() // out of range gives an infinity, which orders rightly
	return f
}

// TypeOf returns the one type of a JSON value. A whole number is an Integer.
func TypeOf(v json.RawMessage) Types {
	switch jsontext.Value(v).Kind() {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Boolean
	case '0':
		if f := approximate(json.Number(v)); f == math.Trunc(f) {
			return Integer
		}
		return Number
	default:
		return Null
	}
}

func typesOf(values []json.RawMessage) Types {
	var t Types
	for _, v := range values {
		t |= TypeOf(v)
	}
	if t&Number != 0 {
		t &^= Integer
	}
	return t
}

// commonValues returns the values in both enums, or b if there are none.
func commonValues(a, b []json.RawMessage) []json.RawMessage {
	if b == nil {
		return a
	}
	if a == nil {
		return b
	}
	canonical := func(v json.RawMessage) string {
		c := jsontext.Value(slices.Clone(v))
		_ = c.Canonicalize() // if it cannot be, its own text stands for it
		return string(c)
	}
	inA := make(map[string]bool, len(a))
	for _, v := range a {
		inA[canonical(v)] = true
	}
	common := slices.DeleteFunc(slices.Clone(b), func(v json.RawMessage) bool { return !inA[canonical(v)] })
	if len(common) == 0 {
		return b
	}
	return common
}

// maxEnum is more values than any budget has room for.
const maxEnum = 4096

// maxRanges is the most separate ranges that stand for an enum of numbers. Past
// it only the least and the greatest are checked.
const maxRanges = 24

// numbersAsRanges rewrites an enum that has numbers, which Gemini refuses, as
// bounds that allow the same values, and lists them in the description.
func (s *Schema) numbersAsRanges() {
	if typesOf(s.Enum)&(Integer|Number) == 0 {
		return
	}
	var numbers []json.Number
	var others []json.RawMessage
	var texts []string
	for _, v := range s.Enum {
		texts = append(texts, string(v))
		if TypeOf(v)&(Integer|Number) != 0 {
			numbers = append(numbers, json.Number(v))
		} else {
			others = append(others, v)
		}
	}
	slices.SortFunc(numbers, func(a, b json.Number) int {
		return cmp.Or(cmp.Compare(approximate(a), approximate(b)), cmp.Compare(exact(a), exact(b)))
	})
	var ranges []*Schema
	for i, n := range numbers {
		if i > 0 && follows(numbers[i-1], n) {
			ranges[len(ranges)-1].Maximum = n
		} else {
			ranges = append(ranges, &Schema{Types: TypeOf([]byte(n)), Minimum: n, Maximum: n})
		}
	}

	s.Types = commonTypes(typesOf(s.Enum), s.Types)
	s.Enum = nil
	s.Description = strings.TrimSpace(s.Description + " One of: " + strings.Join(texts, ", ") + ".")
	if len(ranges) > maxRanges || s.AnyOf != nil || len(ranges) == 1 && typesOf(others)&^Null == 0 {
		s.Minimum, s.Maximum = numbers[0], numbers[len(numbers)-1]
		return
	}
	if others != nil {
		ranges = append(ranges, &Schema{Types: typesOf(others), Enum: others})
	}
	s.AnyOf = ranges
}

func exact(n json.Number) int64 {
	i, _ := n.Int64() // only breaks ties between large integers
	return i
}

func follows(a, b json.Number) bool {
	i, err := a.Int64()
	return err == nil && string(b) == strconv.FormatInt(i+1, 10)
}
