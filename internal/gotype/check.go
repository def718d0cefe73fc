package gotype

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/portico/portico/internal/schema"
)

var (
	anyTagPair = regexp.MustCompile(` *([^\x00- :"\x7f]+):("(?:[^"\\]|\\.)*")`)
	tagPair    = regexp.MustCompile(`^` + anyTagPair.String())
)

// tagKeys is every key that Portico reads.
var tagKeys = func() []string {
	keys := []string{
		"json", "path", "query", "header", "argument", "required", "nullable", "hidden", "pageSize", "contentType",
	}
	for _, k := range keywords {
		keys = append(keys, k.key)
	}
	return keys
}()

// checkKeys finds what reflect would skip in silence: a malformed tag, and a key
// that is a slip for one of ours. Other keys belong to other packages.
func checkKeys(tag reflect.StructTag) error {
	for rest := string(tag); strings.TrimSpace(rest) != ""; {
		pair := tagPair.FindStringSubmatch(rest)
		if pair == nil {
			return fmt.Errorf(`the tag is malformed at %q; write key:"value" pairs with spaces between them`,
				strings.TrimSpace(rest))
		}
		key := pair[1]
		if _, err := strconv.Unquote(pair[2]); err != nil {
			return fmt.Errorf("the value of tag %s is not a Go string; double each backslash", key)
		}
		i := slices.IndexFunc(tagKeys, func(ours string) bool { return isSlip(key, ours) })
		if i >= 0 && !slices.Contains(tagKeys, key) {
			return fmt.Errorf("unknown tag %s; write %s", key, tagKeys[i])
		}
		rest = rest[len(pair[0]):]
	}
	return nil
}

// isSlip is stricter about short keys, which lie close to those of other
// packages: json and bson, path and xpath, format and form.
func isSlip(key, ours string) bool {
	key, ours = strings.ToLower(key), strings.ToLower(ours)
	sorted := func(s string) string { return string(slices.Sorted(slices.Values([]byte(s)))) }
	switch distance := levenshtein.ComputeDistance(key, ours); {
	case distance == 0, distance == 2 && sorted(key) == sorted(ours):
		return true
	case distance == 1:
		return len(ours) > 4 || ours == "enum" && len(key) == 4 || key == "docs"
	}
	return false
}

// checkSatisfiable finds tags that contradict each other.
func checkSatisfiable(s *schema.Schema) error {
	for _, s := range []*schema.Schema{s, s.Items} {
		if s == nil {
			continue
		}
		low, high := cmp.Or(s.ExclusiveMinimum, s.Minimum), cmp.Or(s.ExclusiveMaximum, s.Maximum)
		if low != "" && high != "" {
			if order := compare(low, high); order > 0 || order == 0 && s.ExclusiveMinimum+s.ExclusiveMaximum != "" {
				return fmt.Errorf("no number lies between the bounds %s and %s; correct them", low, high)
			}
		}
		if s.MultipleOf != "" && compare(s.MultipleOf, "0") <= 0 {
			return errors.New("tag multipleOf must be above 0")
		}
		for _, r := range [][2]*int{
			{s.MinLength, s.MaxLength}, {s.MinItems, s.MaxItems}, {s.MinProperties, s.MaxProperties},
		} {
			if r[0] != nil && r[1] != nil && *r[0] > *r[1] {
				return fmt.Errorf("the minimum of %d is above the maximum of %d; correct them", *r[0], *r[1])
			}
		}
	}
	// An object may still be under construction, so only flat values are checked.
	if s.Default != nil && isFlat(s) && (s.Items == nil || isFlat(s.Items) && s.Items.Items == nil) {
		if err := schema.Validate(s, s.Default); err != nil {
			return fmt.Errorf("the default %s is not a valid value (%w); correct it", s.Default, err)
		}
	}
	return nil
}

func isFlat(s *schema.Schema) bool {
	return s.Types&schema.Object == 0 && len(s.AnyOf)+len(s.AllOf) == 0
}

func compare(a, b json.Number) int {
	x, okA := new(big.Rat).SetString(string(a))
	y, okB := new(big.Rat).SetString(string(b))
	if !okA || !okB {
		return 0
	}
	return x.Cmp(y)
}
