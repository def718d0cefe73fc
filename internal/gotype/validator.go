package gotype

import (
	"cmp"
	"encoding/json"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/portico/portico/internal/schema"
)

// This file reads the tags of go-playground/validator, which gin names binding and others validate. It must never
// refuse what the validator accepts, so a rule that it does not know is left to the API.

// validatorKey returns the key of the validator's tags on f or within its type, or "" if there are none. Where both
// keys are used, gin's is the one that is sure to be checked.
func validatorKey(f reflect.StructField) string {
	for _, key := range []string{"binding", "validate"} {
		if f.Tag.Get(key) != "" || reaches(f.Type, func(tag reflect.StructTag) bool { return tag.Get(key) != "" }) {
			return key
		}
	}
	return ""
}

// A validation is a field's rules: first those of its value, and then those of the items at each depth.
type validation [][]string

// validation returns the rules that are checked for f. It is nil if the validator does not look at f at all.
func (w *Walker) validation(f field) validation {
	key := w.reading.validator
	// A rule on an embedded struct may switch off those of its fields.
	if key == "" || f.Tag.Get(key) == "-" ||
		slices.ContainsFunc(f.via, func(tag reflect.StructTag) bool { return tag.Get(key) != "" }) {
		return nil
	}
	v, inKeys := validation{nil}, false
	for rule := range strings.SplitSeq(f.Tag.Get(key), ",") {
		switch {
		case rule == "keys", rule == "endkeys":
			inKeys = rule == "keys"
		case inKeys, strings.Contains(rule, "|"):
			continue
		case rule == "dive":
			v = append(v, nil)
		default:
			v[len(v)-1] = append(v[len(v)-1], rule)
		}
	}
	return v
}

func hasAny(rules []string, names ...string) bool {
	return slices.ContainsFunc(rules, func(rule string) bool { return slices.Contains(names, rule) })
}

// skipsZero reports whether the validator lets the zero value of t, as JSON gives it, pass whatever the rules.
func skipsZero(rules []string, t reflect.Type) bool {
	nilable := t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	return hasAny(rules, "omitzero", "isdefault") || !nilable && hasAny(rules, "omitempty")
}

// entersStructs reports whether the validator always checks the fields of the struct that t is or holds.
func (v validation) entersStructs(t reflect.Type) bool {
	if len(v) == 0 || skipsZero(v[0], t) || hasAny(v[0], "structonly", "nostructlevel") {
		return false
	}
	if t = indirect(t); t.Kind() == reflect.Slice || t.Kind() == reflect.Array || t.Kind() == reflect.Map {
		return v[1:].entersStructs(t.Elem())
	}
	return true
}

// isRequired reports whether the validator refuses a request that leaves f out. Other rules than required can
// refuse a zero value too, but a handler often fills in its defaults before it binds.
func (w *Walker) isRequired(f field) bool {
	v := w.validation(f)
	if _, hasDefault := f.Tag.Lookup("default"); v == nil || hasDefault || f.indirect {
		return false
	}
	if f.Type.Kind() != reflect.Struct || f.Type.ConvertibleTo(reflect.TypeFor[time.Time]()) {
		return requires(v[0])
	}
	// The rule means nothing on a struct, which is needed if one of its fields is.
	return v.entersStructs(f.Type) && w.isPlain(f.Type) && slices.ContainsFunc(fields(f.Type), w.isRequired)
}

func requires(rules []string) bool {
	return hasAny(rules, "required") && !hasAny(rules, "omitempty", "omitzero", "omitnil")
}

// isPlain reports whether a value of type t is just what was sent, so that a rule for one holds for the other.
func (w *Walker) isPlain(t reflect.Type) bool {
	_, bindsItself := reflect.PointerTo(t).MethodByName("UnmarshalParam")
	return !bindsItself && ownEncoding(t, Input) == nil && ownEncoding(t, Text) == nil &&
		w.registered[t] == nil && !has(t, schemaProvider)
}

// validated returns s, the schema of t, with the limits that v sets.
func (w *Walker) validated(s *schema.Schema, t reflect.Type, v validation) *schema.Schema {
	if len(v) == 0 || len(v) == 1 && !slices.ContainsFunc(v[0], func(rule string) bool { return rule != "" }) {
		return s
	}
	rules, value := v[0], indirect(t)
	if requires(rules) && t.Kind() == reflect.Pointer {
		s = withoutNull(s)
	}
	if !w.isPlain(value) || isBytes(value) {
		return s
	}
	c := *s
	if value.Kind() == reflect.String && t == value && requires(rules) {
		raise(&c.MinLength, 1)
	}
	for _, rule := range rules {
		name, param, _ := strings.Cut(rule, "=")
		limit(&c, value, name, unescape.Replace(param))
	}
	// The model is shown the limits, and the zero value that the validator skips is still let through.
	if zero, ok := zeros[c.Types&^schema.Null]; ok && skipsZero(rules, t) {
		c.TakesZero = !isFlat(s) || s.Items != nil && s.MinItems == nil || schema.Validate(s, []byte(zero)) == nil
	}
	if c.Items != nil {
		c.Items = w.validated(c.Items, value.Elem(), v[1:])
	} else if c.AdditionalProperties != nil {
		c.AdditionalProperties = w.validated(c.AdditionalProperties, value.Elem(), v[1:])
	}
	return &c
}

var (
	unescape = strings.NewReplacer("0x2C", ",", "0x7C", "|")
	oneOf    = regexp.MustCompile(`'[^']*'|\S+`)

	zeros = map[schema.Types]string{
		schema.String: `""`, schema.Integer: "0", schema.Number: "0", schema.Array: "[]", schema.Object: "{}",
	}
	formats = map[string]string{
		"email": "email", "url": "uri", "http_url": "uri", "uuid": "uuid", "uuid4": "uuid", "ipv4": "ipv4",
		"ipv6": "ipv6", "hostname": "hostname",
	}
	layouts  = map[string]string{time.DateOnly: "date", time.RFC3339: "date-time", time.RFC3339Nano: "date-time"}
	patterns = map[string]string{
		"alpha": "^[a-zA-Z]+$", "alphanum": "^[a-zA-Z0-9]+$", "number": "^[0-9]+$",
		"numeric": `^[-+]?[0-9]+(\.[0-9]+)?$`,
	}
)

// limit adds one rule to s, the schema of t. It keeps what Portico's own tags have set.
func limit(s *schema.Schema, t reflect.Type, name, param string) {
	switch k := t.Kind(); {
	case name == "oneof" && (k == reflect.String || isInteger(k)) && s.Enum == nil:
		setOneOf(s, param)
	case k == reflect.String:
		limitCount(&s.MinLength, &s.MaxLength, name, param)
		if name == "datetime" && s.Format == "" {
			s.Format = layouts[param]
		}
		s.Format, s.Pattern = cmp.Or(s.Format, formats[name]), cmp.Or(s.Pattern, patterns[name])
	case k == reflect.Slice:
		limitCount(&s.MinItems, &s.MaxItems, name, param)
		item := t.Elem().Kind()
		s.UniqueItems = s.UniqueItems || name == "unique" && (item == reflect.String || isInteger(item))
	case k == reflect.Map:
		limitCount(&s.MinProperties, &s.MaxProperties, name, param)
	case s.Types&numeric != 0:
		limitNumber(s, name, numberOf(t, param))
	}
}

func setOneOf(s *schema.Schema, list string) {
	for _, text := range oneOf.FindAllString(list, -1) {
		value, err := Literal(s, strings.ReplaceAll(text, "'", ""))
		if err == nil && !slices.ContainsFunc(s.Enum, func(v json.RawMessage) bool { return slices.Equal(v, value) }) {
			s.Enum = append(s.Enum, value)
		}
	}
	if s.Enum != nil && s.Types&schema.Null != 0 {
		s.Enum = append(s.Enum, null)
	}
}

func limitCount(least, most **int, name, param string) {
	parsed, err := strconv.ParseInt(param, 0, 32)
	if err != nil || parsed < 0 {
		return
	}
	switch n := int(parsed); name {
	case "min", "gte":
		raise(least, n)
	case "gt":
		raise(least, n+1)
	case "max", "lte":
		lower(most, n)
	case "lt":
		lower(most, max(n-1, 0))
	case "len":
		raise(least, n)
		lower(most, n)
	}
}

func raise(least **int, n int) {
	if *least == nil || **least < n {
		*least = &n
	}
}

func lower(most **int, n int) {
	if *most == nil || **most > n {
		*most = &n
	}
}

// numberOf reads a rule's parameter for a number of type t, or returns "".
func numberOf(t reflect.Type, param string) json.Number {
	if d, err := time.ParseDuration(param); err == nil && t == reflect.TypeFor[time.Duration]() {
		param = strconv.FormatInt(int64(d), 10)
	}
	if n, ok := new(big.Int).SetString(param, 0); ok && isInteger(t.Kind()) {
		return json.Number(n.String())
	}
	if numberText.MatchString(param) && !isInteger(t.Kind()) {
		return json.Number(param)
	}
	return ""
}

func limitNumber(s *schema.Schema, name string, n json.Number) {
	tighten := func(bound *json.Number, side int, names ...string) {
		if n != "" && slices.Contains(names, name) && (*bound == "" || compare(n, *bound) == side) {
			*bound = n
		}
	}
	tighten(&s.Minimum, +1, "min", "gte", "len", "eq")
	tighten(&s.Maximum, -1, "max", "lte", "len", "eq")
	tighten(&s.ExclusiveMinimum, +1, "gt")
	tighten(&s.ExclusiveMaximum, -1, "lt")
}
