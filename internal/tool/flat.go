package tool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// Arguments returns t's Params with a flat body replaced by its members. Fixed ones are included.
func (t *Tool) Arguments() []Param {
	body := t.Body()
	if body == nil || !body.Flat {
		return t.Params
	}
	others := slices.DeleteFunc(slices.Clone(t.Params), func(p Param) bool { return p.In == InBody })
	return append(others, body.Members...)
}

// Body returns the parameter that is the request's body, or nil.
func (t *Tool) Body() *Param {
	for i := range t.Params {
		if t.Params[i].In == InBody {
			return &t.Params[i]
		}
	}
	return nil
}

// Shown returns a path that starts with p.Arg as the model knows it. In a flat body, it starts with a member's Arg.
func (p *Param) Shown(path string) string {
	if !p.Flat {
		return path
	}
	shown, longest := "The input", 0
	for _, m := range p.Members {
		inBody := jsontree.Join(p.Arg, m.Name)
		rest, ok := strings.CutPrefix(path, inBody)
		if ok && len(inBody) > longest && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			shown, longest = m.Arg+rest, len(inBody)
		}
	}
	return shown
}

// flatten makes an argument of each member of t's body, under the name that renamed gives it, if any. It reports
// false if there is no body whose members can all be named.
func flatten(t *Tool, renamed map[string]string) bool {
	body, cleaner := t.Body(), schema.NewCleaner()
	if body == nil || body.File || body.Fixed != nil {
		return false
	}
	object := cleaner.Flat(body.Schema)
	isMap := !object.Closed && (object.AdditionalProperties != nil || len(object.Properties) == 0 && body.Mask == nil)
	if object.Types&^schema.Null != schema.Object || len(object.AnyOf) > 0 || isMap {
		return false
	}
	properties := slices.Clone(object.Properties)
	for _, name := range object.Required {
		if object.Property(name) == nil {
			properties = append(properties, schema.Property{Name: name, Schema: new(schema.Schema)})
		}
	}
	taken := map[string]bool{}
	for _, p := range t.Params {
		taken[p.Arg] = true
	}
	var members []Param
	for _, p := range properties {
		if cleaner.Flat(p.Schema).ReadOnly {
			continue
		}
		m := Param{Arg: renamed[p.Name], Name: p.Name, In: InBody, Schema: cmp.Or(p.Schema, new(schema.Schema))}
		if slices.Contains(object.Required, p.Name) {
			m.Required, m.RequiredWithOthers = body.Required, !body.Required
		}
		m.NullMembers = body.NullMembers && body.IsJSON()
		taken[m.Arg] = true
		members = append(members, m)
	}
	for i, m := range members {
		if m.Arg == "" && IsArgumentName(m.Name) && !taken[m.Name] {
			members[i].Arg, taken[m.Name] = m.Name, true
		}
	}
	alias(members, taken)
	body.Flat, body.Members = true, members
	return true
}
