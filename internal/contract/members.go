package contract

import (
	"github.com/portico/portico/internal/schema"
)

func index(s *schema.Schema) (members map[string]*schema.Schema, required map[string]bool) {
	members, required = map[string]*schema.Schema{}, map[string]bool{}
	for _, p := range s.Properties {
		members[p.Name] = p.Schema
	}
	for _, name := range s.Required {
		required[name] = true
	}
	return members, required
}

func (d *differ) members(found *changes, was, is *schema.Schema) {
	// A schema that is over its size budget leaves out its deepest members, but the API still has
	// them.
	if d.crowded && len(was.Properties) > 0 && is.Properties == nil && len(is.Required) == 0 && !is.Closed &&
		is.AdditionalProperties == nil {
		found.addf(false, "", "no longer describes its members")
		return
	}
	old, wasRequired := index(was)
	current, isRequired := index(is)
	var removed, added []schema.Property
	for _, p := range was.Properties {
		if s := current[p.Name]; s != nil {
			found.below("."+p.Name, d.compare(p.Schema, s))
		} else {
			removed = append(removed, p)
		}
	}
	for _, p := range is.Properties {
		if old[p.Name] == nil {
			added = append(added, p)
		}
	}
	if len(removed) == 1 && len(added) == 1 && len(d.compare(removed[0].Schema, added[0].Schema)) == 0 {
		found.addf(true, "."+removed[0].Name, "was renamed to `%s`", added[0].Name)
		wasRequired[added[0].Name] = wasRequired[removed[0].Name]
		removed, added = nil, nil
	}
	for _, p := range removed {
		found.addf(true, "."+p.Name, "was removed")
	}
	for _, p := range added {
		switch {
		case d.output:
			found.addf(false, "."+p.Name, "was added")
		case isRequired[p.Name] && !wasRequired[p.Name]:
			found.addf(true, "."+p.Name, "was added, and is required")
			wasRequired[p.Name] = true
		case was.AdditionalProperties != nil: // it was one of a map's values
			found.below("."+p.Name, d.compare(was.AdditionalProperties, p.Schema).breaking())
			fallthrough
		default:
			found.addf(false, "."+p.Name, "was added")
		}
	}
	if !is.Closed && !was.Closed {
		found.below(".*", d.compare(was.AdditionalProperties, is.AdditionalProperties))
	}
	if d.output {
		return
	}
	for _, name := range is.Required {
		if !wasRequired[name] {
			found.addf(true, "."+name, "is now required")
		}
	}
	for _, name := range was.Required {
		if !isRequired[name] && (current[name] != nil || old[name] == nil) {
			found.addf(false, "."+name, "is now optional")
		}
	}
	if is.Closed && !was.Closed {
		found.addf(true, "", "no longer accepts members that it does not list")
	} else if was.Closed && !is.Closed {
		found.addf(false, "", "now accepts members that it does not list")
	}
}
