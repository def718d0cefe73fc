package request

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// withheldFields returns the names of the query and form fields that the host
// has hidden or fixed.
func withheldFields(t *tool.Tool) (names []string) {
	whole := func(p *tool.Param) {
		if p.In != tool.InQuery {
			return
		}
		names = append(names, strings.TrimSuffix(p.Name, "[]"))
		if !p.Explode || p.Style == tool.DeepObject || p.IsJSON() {
			return
		}
		// An exploded object is sent under the names of its members.
		for _, member := range schema.NewCleaner().Flat(p.Schema).Properties {
			names = append(names, member.Name)
		}
		if fixed, _ := jsontree.Parse(p.Fixed, 0); fixed.Kind == jsontree.Object {
			for _, member := range fixed.Items {
				names = append(names, member.Name)
			}
		}
	}
	for i := range t.Hidden {
		whole(&t.Hidden[i])
	}
	for i := range t.Params {
		switch p := &t.Params[i]; {
		case p.Fixed != nil:
			whole(p)
		case p.Mask == nil:
			continue
		case p.In == tool.InQuery && (p.IsJSON() || !p.Explode || p.Style == tool.DeepObject):
			names = append(names, p.Name)
		case !p.IsJSON() || t.Documented: // Rails and Grape read the query and a JSON body as one
			for _, member := range p.Mask.Members {
				names = append(names, member.Name)
			}
		}
	}
	return names
}

// underscores is how PHP reads a name.
var underscores = strings.NewReplacer(" ", "_", ".", "_", "[", "_")

// setsField reports whether some server would read name as field or a part of it.
func setsField(name, field string) bool {
	name = strings.TrimLeft(name, " ")
	if len(name) > len(field) && (name[len(field)] == '[' || name[len(field)] == '.') {
		name = name[:len(field)]
	}
	return strings.EqualFold(underscores.Replace(name), underscores.Replace(field))
}

// checkName refuses a field name chosen by the model if the API would take it for
// another parameter. That would bypass the parameter's schema or fixed value, or
// set a hidden one. Form fields count too, because Request.FormValue prefers them
// to the query.
func (c *call) checkName(p *tool.Param, path, name string) {
	stem, _, _ := strings.Cut(name, "[")
	taken := p.In == tool.InQuery && slices.ContainsFunc(c.tool.Params, func(other tool.Param) bool {
		return other.In == tool.InQuery && other.Arg != p.Arg &&
			(strings.EqualFold(other.Name, name) || strings.EqualFold(strings.TrimSuffix(other.Name, "[]"), stem))
	})
	withheld := slices.ContainsFunc(c.withheld, func(field string) bool { return setsField(name, field) })
	if p.Fixed != nil || withheld && masks(p, path, name) {
		return
	}
	switch {
	case taken, withheld:
		c.refuse(p, path, "has the name of another parameter of this tool, so it cannot be set here")
	case setsField(name, "_method") && (p.Schema == nil || p.Schema.Property(name) == nil):
		c.refuse(p, path, "cannot be set, since many servers let it replace the request's method")
	}
}

// masks reports whether name is a member of p itself that its mask has dealt with.
func masks(p *tool.Param, path, name string) bool {
	return p.Mask != nil && path == jsontree.Join(p.Arg, name) &&
		slices.ContainsFunc(p.Mask.Members, func(m schema.MaskMember) bool { return m.Name == name })
}

// checkEncodedForm checks the names in a form that the model encoded itself.
func (c *call) checkEncodedForm(p *tool.Param, encoded string) {
	fields, err := url.ParseQuery(encoded)
	if err != nil {
		c.refuse(p, p.Arg, "must be a URL-encoded form, such as a=1&b=2")
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		c.checkName(p, jsontree.Join(p.Arg, strconv.Quote(name)), name) // quoted, since it is no member
	}
}
