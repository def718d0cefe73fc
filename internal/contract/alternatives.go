package contract

import (
	"encoding/json"
	"slices"

	"github.com/portico/portico/internal/schema"
)

// alternatives pairs each old form with the new one that is nearest to it.
func (d *differ) alternatives(was, is *schema.Schema) (found changes) {
	annotations(&found, was, is)
	forms := d.forms(is, 0)
	matched := make([]bool, len(forms))
	seen := map[change]bool{}
	var known schema.Types
	olds := d.forms(was, 0)
	for _, old := range olds {
		known |= typesOf(old)
		nearest, least := -1, changes(nil)
		for i, form := range forms {
			if !d.spend(anything) {
				return nil
			}
			if typesOf(old)&typesOf(form) == 0 {
				continue
			}
			if cs := d.compare(old, form); nearest < 0 || cost(cs) < cost(least) {
				nearest, least = i, cs
				if len(cs) == 0 {
					break
				}
			}
		}
		if nearest < 0 {
			least.addf(!d.output || old.Types != schema.Null, "", "can no longer be %s", words(old.Types))
		} else {
			matched[nearest] = true
		}
		for _, c := range least {
			if !seen[c] {
				seen[c], found = true, append(found, c)
			}
		}
	}
	// A form may occur twice, as null does when each alternative allows it. Only one of those has been paired.
	for i, form := range forms {
		matched[i] = matched[i] || slices.ContainsFunc(olds, func(old *schema.Schema) bool {
			return d.spend(anything) && old.Types == form.Types && len(d.compare(old, form)) == 0
		})
	}
	// A type that the result never had before is a breaking change, just as it is without
	// alternatives.
	for i, form := range forms {
		if !matched[i] && d.output && form.Types&^schema.Null&^known != 0 {
			found.addf(true, "", "can now be %s", words(form.Types))
			return found
		}
	}
	if i := slices.Index(matched, false); i >= 0 {
		found.addf(false, "", "has a new form, %s", words(forms[i].Types))
	}
	return found
}

func cost(cs changes) int { return len(cs.breaking())*(maxChanges+1) + len(cs) }

// forms returns the alternatives of s, split so that each has one type. Each
// includes the keywords that s applies to all of them.
func (d *differ) forms(s *schema.Schema, depth int) []*schema.Schema {
	base := *s
	base.AnyOf = nil
	if depth == 0 { // compared already
		base.Description, base.Default, base.Deprecated = "", nil, false
	}
	var forms []*schema.Schema
	d.exhausted = d.exhausted || depth > maxDepth
	if !d.spend(s) {
		return nil
	}
	if len(s.AnyOf) > 0 {
		for _, branch := range s.AnyOf {
			merged := d.cleaner.Flat(&schema.Schema{AllOf: []*schema.Schema{&base, branch}})
			forms = append(forms, d.forms(merged, depth+1)...)
		}
		return forms
	}
	if base.Types == 0 {
		return []*schema.Schema{&base}
	}
	for t := schema.Object; t <= schema.Null; t <<= 1 {
		if base.Types&t != 0 {
			form := base
			form.Types = t
			form.Enum = slices.DeleteFunc(slices.Clone(base.Enum), func(v json.RawMessage) bool {
				return schema.TypeOf(v)&typesOf(&form) == 0
			})
			if len(form.Enum) > 0 || len(base.Enum) == 0 {
				forms = append(forms, &form)
			}
		}
	}
	return forms
}
