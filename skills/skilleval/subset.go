package skilleval

import (
	"bytes"
	"encoding/json"
	"math/big"
	"slices"
)

func (m Match) matches(c Call) bool {
	return m.Tool == c.Tool && (len(m.Arguments) == 0 || contains(valueOf(c.Arguments), valueOf(m.Arguments)))
}

// valueOf returns nil for what is not JSON.
func valueOf(doc json.RawMessage) (value any) {
	dec := json.NewDecoder(bytes.NewReader(doc))
	dec.UseNumber() // ids can be too large for a float64
	_ = dec.Decode(&value)
	return value
}

func contains(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, isObject := got.(map[string]any)
		for name, value := range want {
			if member, ok := members[name]; !ok || !contains(member, value) {
				return false
			}
		}
		return isObject
	case []any:
		items, isList := got.([]any)
		for _, value := range want {
			if !slices.ContainsFunc(items, func(item any) bool { return contains(item, value) }) {
				return false
			}
		}
		return isList && len(items) >= len(want) && (len(want) > 0 || len(items) == 0)
	case json.Number:
		number, isNumber := got.(json.Number)
		return isNumber && sameNumber(number, want)
	}
	return got == want
}

func sameNumber(a, b json.Number) bool {
	const precision = 256
	x, _, errX := big.ParseFloat(string(a), 10, precision, big.ToNearestEven)
	y, _, errY := big.ParseFloat(string(b), 10, precision, big.ToNearestEven)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}
