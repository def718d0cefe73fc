package schema

import "slices"

// place is the position of a stub in a schema that is being inlined.
type place struct {
	slot   **Schema
	view   *Schema // what belongs there
	bytes  int     // of the stub
	depth  int
	parent *place
	cut    bool // it is, or lies within, a cycle's return
}

// fit inlines the view root within a budget. It works from the top down, a
// level at a time. Objects that are too deep to fit, and types nested inside
// themselves, are advertised as plain objects without their members. Its work
// is bounded by the budget, however dense the graph.
func (p *profile) fit(root *Schema, budget int, keepMembers bool) *Schema {
	if w := p.whole(root, 0); w.schema != nil && w.bytes <= budget {
		return w.schema
	}
	var out *Schema
	queue := []*place{{slot: &out, view: root}}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.depth >= maxDepth {
			continue
		}
		if at.recurs() {
			at.view = at.requiredOnly()
			if at.view == nil {
				continue
			}
		}
		s, d, bytes := p.level(at, budget+at.bytes, keepMembers && at.depth == 0)
		if s == nil {
			continue
		}
		budget -= bytes - at.bytes
		*at.slot = s
		for slot := range s.slots() {
			v := p.view(*slot)
			stub := p.stub(v, d)
			*slot = stub.schema
			if !v.leaf() || !stub.schema.restricts() && v.restricts() {
				queue = append(queue, &place{slot: slot, view: v, bytes: stub.bytes, depth: at.depth + 1, parent: at,
					cut: at.cut})
			}
		}
	}
	if out == nil {
		return p.stub(root, typeOnly).schema
	}
	return out
}

// level returns a copy of the view at a place, with stubs for the schemas
// inside it. It also returns the most detail at which that fits in room, and
// its size in bytes. It returns nil if it does not fit, unless must is set.
func (p *profile) level(at *place, room int, must bool) (*Schema, detail, int) {
	s := *at.view
	if *at.slot != nil {
		s.Description = (*at.slot).Description
	}
	// Arguments, and the top members of a body or a reply, are worth keeping even with little
	// detail.
	upper := at.depth == 0 || at.depth == 1 && at.parent.view.Items != nil || at.depth == 1 && at.parent.view.Closed
	least := briefText
	if upper {
		least = typeOnly
	}
	if !upper && len(s.Properties)+len(s.Enum)+len(s.AnyOf) > room/2 {
		return nil, 0, 0
	}
	shell, bytes := p.shell(&s), 0
	for d := fullText; d <= least; d++ {
		bytes = shell
		for slot := range s.slots() {
			if bytes > room && !must {
				break
			}
			bytes += p.stub(p.view(*slot), d).bytes
		}
		if bytes <= room {
			return s.clone(), d, bytes
		}
	}
	if must {
		return s.clone(), typeOnly, bytes
	}
	if !upper || len(s.Properties) == 0 {
		return nil, 0, 0
	}
	return p.firstMembers(&s, room)
}

// firstMembers is level for an object that has room for only some of its
// members. The required ones come first, and any others are allowed.
func (p *profile) firstMembers(s *Schema, room int) (*Schema, detail, int) {
	open := &Schema{Types: s.Types, Description: brief(s.Description), Properties: []Property{},
		AdditionalProperties: anything}
	if s.Types&Array != 0 {
		open.Items = anything
	}
	bytes := len(open.AppendJSON(nil))
	required := set(s.Required)
	members := slices.Clone(s.Properties)
	members = append(slices.DeleteFunc(members, func(m Property) bool { return !required[m.Name] }),
		slices.DeleteFunc(slices.Clone(s.Properties), func(m Property) bool { return required[m.Name] })...)
	empty := p.shell(&Schema{Properties: []Property{}})
	for i, m := range members {
		cost := p.shell(&Schema{Properties: members[i : i+1]}) - empty + len(",") +
			p.stub(p.view(m.Schema), typeOnly).bytes
		if bytes+cost > room {
			break
		}
		bytes += cost
		open.Properties = append(open.Properties, m)
	}
	if len(open.Properties) == 0 {
		return nil, 0, 0
	}
	return open, typeOnly, bytes
}

// requiredOnly returns the view for a type nested inside itself: an open object
// with only its required members, so that a value made from the advertised
// schema is valid. It returns nil if a plain stub would say the same.
func (at *place) requiredOnly() *Schema {
	v := at.view
	if at.cut || len(v.Required) == 0 || v.Types&^Null != Object {
		return nil
	}
	at.cut = true
	required := set(v.Required)
	members := slices.DeleteFunc(slices.Clone(v.Properties), func(m Property) bool { return !required[m.Name] })
	return &Schema{Types: v.Types, Properties: members, Required: v.Required, AdditionalProperties: anything}
}

func set(names []string) map[string]bool {
	all := make(map[string]bool, len(names))
	for _, name := range names {
		all[name] = true
	}
	return all
}

// recurs reports whether the schema at this place also encloses it, as in a recursive type.
func (at *place) recurs() bool {
	for up := at.parent; up != nil; up = up.parent {
		a, b := at.view, up.view
		// A reference that adds a description is another node with the same members.
		if a == b || len(a.Properties) > 1 && slices.Equal(a.Properties, b.Properties) ||
			len(a.Properties) == 1 && len(b.Properties) == 1 && &a.Properties[0] == &b.Properties[0] ||
			len(a.AnyOf) > 0 && slices.Equal(a.AnyOf, b.AnyOf) {
			return true
		}
	}
	return false
}
