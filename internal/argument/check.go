package argument

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// accepts reports whether n is valid under r.
func (r *rule) accepts(n jsontree.Node) bool { return r.fits(&n, false) }

// fits reports whether n is valid under r, and stops at the first fault. With exact, it also refuses an
// integer that is written like 5.0, so that what fits needs no repair.
func (r *rule) fits(n *jsontree.Node, exact bool) bool {
	if r.takesZero && r.isZero(n) || r.takesNull && n.Kind == jsontree.Null {
		return true
	}
	if !r.fitsItself(n, exact) {
		return false
	}
	for _, name := range r.Required {
		if n.Kind == jsontree.Object && n.Get(name) == nil {
			return false
		}
	}
	for i := range n.Items {
		sub, allowed := r.inside(n, i)
		if !allowed || sub != nil && !sub.fits(&n.Items[i], exact) {
			return false
		}
	}
	return r.fitsABranch(n, exact)
}

// isZero reports whether n is the zero value of a type that r takes.
func (r *rule) isZero(n *jsontree.Node) bool {
	if n.Kind == jsontree.Number && r.takes(schema.Number) {
		return decimalOf(n.Text).sign == 0
	}
	return r.takes(typeOf(n)) && (n.Text == "" && len(n.Items) == 0 || n.Kind == jsontree.Number && n.Text == "0")
}

func (r *rule) fitsABranch(n *jsontree.Node, exact bool) bool {
	for _, branch := range r.branches {
		if !branch.isMeantForAnother(n) && branch.fits(n, exact) {
			return true
		}
	}
	return r.branches == nil
}

// isMeantForAnother reports whether n has a discriminating member, such as "kind", that names a branch other
// than r and that no repair could change.
func (r *rule) isMeantForAnother(n *jsontree.Node) bool {
	for i := range r.tags {
		want := &r.tags[i]
		got := n.Get(want.Name)
		if got.Is(want.Kind) && got.Text != "" && !strings.EqualFold(got.Text, want.Text) {
			return true
		}
	}
	return slices.ContainsFunc(r.foreign, func(p schema.Property) bool {
		got := n.Get(p.Name)
		return got.Is(jsontree.String) && slices.Contains(p.Schema.Foreign, got.Text)
	})
}

// inside returns the rule for the i-th item of n, which is nil if it may be any value, and whether n may have
// that item at all.
func (r *rule) inside(n *jsontree.Node, i int) (sub *rule, allowed bool) {
	if n.Kind == jsontree.Array {
		return r.items, true
	}
	name := n.Items[i].Name
	if sub := r.members[name]; sub != nil {
		return sub, true
	}
	// "Role" must not pass unchecked beside or in place of "role": encoding/json and ASP.NET read it as that.
	otherCase := func(p schema.Property) bool { return strings.EqualFold(p.Name, name) }
	if r.closed || slices.ContainsFunc(r.Properties, otherCase) {
		return nil, false
	}
	return r.others, true
}

// fitsItself checks all but r's required members, its branches and the values inside n.
func (r *rule) fitsItself(n *jsontree.Node, exact bool) bool {
	if !r.takes(typeOf(n)) || r.enum != nil && !r.lists(n) {
		return false
	}
	switch n.Kind {
	case jsontree.Number:
		return r.fitsNumber(n.Text) && (!exact || r.takes(schema.Number) || isPlainInteger(n.Text))
	case jsontree.String:
		return r.fitsText(n.Text)
	case jsontree.Array:
		return within(len(n.Items), r.MinItems, r.MaxItems) && (!r.UniqueItems || distinct(n.Items))
	case jsontree.Object:
		return within(len(n.Items), r.MinProperties, r.MaxProperties)
	default:
		return true
	}
}

func (r *rule) fitsText(s string) bool {
	if r.needsText && s == "" {
		return false
	}
	if (r.MinLength != nil || r.MaxLength != nil) && !within(utf8.RuneCountInString(s), r.MinLength, r.MaxLength) {
		return false
	}
	return r.pattern == nil || r.pattern.MatchString(s)
}

func within(count int, least, most *int) bool {
	return (least == nil || count >= *least) && (most == nil || count <= *most)
}

// lists reports whether n is in r's enum.
func (r *rule) lists(n *jsontree.Node) bool {
	if n.Kind == jsontree.String {
		return r.enumTexts[n.Text]
	}
	return r.enumKeys[string(appendKey(nil, n))]
}

func distinct(items []jsontree.Node) bool {
	seen := make(map[string]bool, len(items))
	var key []byte
	for i := range items {
		key = appendKey(key[:0], &items[i])
		if seen[string(key)] {
			return false
		}
		seen[string(key)] = true
	}
	return true
}

// appendKey appends a text that two values share only if they are equal as JSON Schema counts: whatever the
// order of their members and the spelling of their numbers.
func appendKey(dst []byte, n *jsontree.Node) []byte {
	dst = append(dst, byte(n.Kind))
	if n.Kind == jsontree.Number {
		d := decimalOf(n.Text)
		return appendSized(strconv.AppendInt(append(dst, byte(d.sign+1)), int64(d.point), 10), d.digits)
	}
	order := make([]int, len(n.Items))
	for i := range order {
		order[i] = i
	}
	if n.Kind == jsontree.Object {
		slices.SortFunc(order, func(a, b int) int { return strings.Compare(n.Items[a].Name, n.Items[b].Name) })
	}
	dst = appendSized(dst, n.Text)
	for _, i := range order {
		if n.Kind == jsontree.Object {
			dst = appendSized(dst, n.Items[i].Name)
		}
		dst = appendKey(dst, &n.Items[i])
	}
	return append(dst, ']')
}

func appendSized(dst []byte, s string) []byte {
	return append(append(strconv.AppendInt(append(dst, '<'), int64(len(s)), 10), '>'), s...)
}

// typeOf returns the one type of n. A whole number is an integer, however it is written.
func typeOf(n *jsontree.Node) schema.Types {
	if n.Kind == jsontree.Number && isWhole(n.Text) {
		return schema.Integer
	}
	return typeOfKind[n.Kind]
}

var typeOfKind = [...]schema.Types{
	jsontree.Null: schema.Null, jsontree.Boolean: schema.Boolean, jsontree.Number: schema.Number,
	jsontree.String: schema.String, jsontree.Array: schema.Array, jsontree.Object: schema.Object,
}
