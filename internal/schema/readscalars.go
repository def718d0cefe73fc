package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
)

// looseTypes are names that API documents use though no standard has them.
var looseTypes = map[string]Types{
	"int": Integer, "int32": Integer, "int64": Integer, "long": Integer,
	"float": Number, "double": Number, "decimal": Number, "bool": Boolean,
	"file": String, "text": String, "date": String, "datetime": String, "date-time": String, "uuid": String,
}

func (r *Reader) annotations(s *Schema, n *jsontree.Node) {
	s.Description = strings.TrimSpace(cmp.Or(r.text(n.Get("description")), n.Get("title").Str()))
	s.Deprecated = n.Get("deprecated").True()
	s.ReadOnly = n.Get("readOnly").True()
	s.WriteOnly = n.Get("writeOnly").True()
	s.NotNull = n.Get("x-nullable") != nil && !nullable(n)
	if d := n.Get("default"); d != nil {
		s.Default = d.AppendCompact(nil)
	}
}

func (r *Reader) scalars(s *Schema, n *jsontree.Node) {
	for k := range n.Members() {
		switch k.Name {
		case "type":
			s.Types = r.types(k)
		case "format":
			s.Format = r.text(k)
		case "pattern":
			s.Pattern = r.text(k)
		case "contentEncoding":
			s.ContentEncoding = r.text(k)
		case "minLength":
			s.MinLength = r.count(k)
		case "maxLength":
			s.MaxLength = r.count(k)
		case "minItems":
			s.MinItems = r.count(k)
		case "maxItems":
			s.MaxItems = r.count(k)
		case "minProperties":
			s.MinProperties = r.count(k)
		case "maxProperties":
			s.MaxProperties = r.count(k)
		case "uniqueItems":
			s.UniqueItems = k.True()
		case "multipleOf":
			s.MultipleOf = r.number(k)
			if s.MultipleOf != "" && approximate(s.MultipleOf) <= 0 {
				r.Flaw(k, "must be above zero")
				s.MultipleOf = ""
			}
		}
	}
	s.Minimum, s.ExclusiveMinimum = r.bound(n.Get("minimum"), n.Get("exclusiveMinimum"))
	s.Maximum, s.ExclusiveMaximum = r.bound(n.Get("maximum"), n.Get("exclusiveMaximum"))
	if isIntOrString(n) {
		s.Types |= Integer | String
	}
	if !r.OpenAPI {
		return
	}
	raw := n.Get("contentMediaType") != nil && s.ContentEncoding == "" &&
		!strings.Contains(n.Get("contentMediaType").Str(), "json")
	if raw || strings.EqualFold(n.Get("type").Str(), "file") {
		s.Format = "binary"
	}
	// A JavaScript literal such as /^a+$/i would, read as written, match nothing that it means to.
	if p := strings.TrimRight(s.Pattern, "gimsuy"); len(p) > 2 && p[0] == '/' && p[len(p)-1] == '/' {
		s.Pattern = ""
	}
}

func (r *Reader) types(n *jsontree.Node) Types {
	names := []*jsontree.Node{n}
	if n.Is(jsontree.Array) {
		names = slices.Collect(n.Elements())
	}
	var all Types
	for _, node := range names {
		name := node.Text
		if r.OpenAPI {
			name = strings.ToLower(name)
		}
		if node.Is(jsontree.Null) && node != n { // YAML's unquoted null
			name = "null"
		}
		if i := slices.Index(typeNames[:], name); i >= 0 {
			all |= 1 << i
		} else if t := looseTypes[name]; t != 0 && r.OpenAPI {
			all |= t
		} else {
			r.Flaw(node, fmt.Sprintf("%q is not a type: use one of %s", name, strings.Join(typeNames[:], ", ")))
			return 0
		}
	}
	return all
}

// bound reads a limit and its exclusive form, which was a boolean before draft 6.
func (r *Reader) bound(limit, exclusive *jsontree.Node) (inclusive, strict json.Number) {
	switch {
	case exclusive.True():
		return "", r.number(limit)
	case exclusive.Is(jsontree.Boolean):
		return r.number(limit), ""
	default:
		return r.number(limit), r.number(exclusive)
	}
}

func (r *Reader) number(n *jsontree.Node) json.Number {
	if n == nil {
		return ""
	}
	if (n.Is(jsontree.Number) || r.OpenAPI && jsontree.IsNumber(n.Text)) && IsModest(n.Text) {
		return json.Number(n.Text)
	}
	r.Flaw(n, "must be a number")
	return ""
}

// IsModest reports whether a number's exponent is small enough for exact
// arithmetic, which would spend unbounded time and memory on 1e999999999.
func IsModest(number string) bool {
	_, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	return len(strings.TrimLeft(exponent, "+-0")) <= 3
}

func (r *Reader) count(n *jsontree.Node) *int {
	number := r.number(n)
	f := approximate(number)
	if f < 0 || f != math.Trunc(f) {
		r.Flaw(n, "must be a whole number, zero or more")
		return nil
	}
	if number == "" || f >= math.MaxInt32 { // generators write the largest integer for "no limit"
		return nil
	}
	return new(int(f))
}

func (r *Reader) text(n *jsontree.Node) string {
	if n != nil && !n.Is(jsontree.String) {
		r.Flaw(n, "must be a string")
	}
	return n.Str()
}
