package schema

import "slices"

// merger removes AllOf, one level at a time, so that cycles cost nothing until
// they are followed.
type merger struct {
	flats map[*Schema]*Schema
	pairs map[[2]*Schema]*Schema
	typed [Null << 1]*Schema
}

func newMerger() *merger {
	return &merger{flats: map[*Schema]*Schema{}, pairs: map[[2]*Schema]*Schema{}}
}

// flat returns s with no AllOf of its own, and its AnyOf in the simplest form.
// The schemas within it are as the source gave them.
func (m *merger) flat(s *Schema) *Schema {
	if s == nil {
		return anything
	}
	if len(s.AllOf) == 0 && len(s.AnyOf) == 0 {
		return s
	}
	if f, ok := m.flats[s]; ok {
		return f
	}
	m.flats[s] = anything // a schema that includes itself adds nothing

	f := anything
	for _, part := range s.AllOf {
		f = m.merge(f, m.flat(part))
	}
	if len(s.AnyOf) > 0 {
		f = m.merge(f, m.union(s.AnyOf))
	}
	own := *s
	own.AllOf, own.AnyOf = nil, nil
	f = m.merge(f, &own)
	m.flats[s] = f
	return f
}

// maxBranches bounds an AnyOf, which nesting could otherwise double at each level.
const maxBranches = 1024

// union returns a flat schema that allows what any of the choices does.
func (m *merger) union(choices []*Schema) *Schema {
	var branches []*Schema
	var null, plain Types
	seen := map[*Schema]bool{}
	for _, choice := range choices {
		f := m.flat(choice)
		parts := []*Schema{f}
		if len(choices) > 1 && f.onlyChoices() {
			parts = f.AnyOf
		}
		for _, b := range parts {
			b = m.flat(b)
			if seen[b] {
				continue
			}
			switch {
			case b.Types == Null:
				null = Null
			case b.Types == 0 && !b.restricts():
				return anything
			case !b.restricts() && b.Description == "" && b.Types&^Null == plain&^Null && plain != 0:
				null |= b.Types & Null
			default:
				seen[b] = true
				branches = append(branches, b)
				if !b.restricts() {
					plain = b.Types
				}
			}
		}
	}
	switch {
	case len(branches) == 0:
		return &Schema{Types: Null}
	case len(branches) > maxBranches:
		return anything
	case null != 0:
		branches[0] = m.nullable(branches[0])
	}
	if len(branches) == 1 {
		return branches[0]
	}
	return &Schema{AnyOf: branches}
}

// onlyChoices reports whether s is an AnyOf and nothing else.
func (s *Schema) onlyChoices() bool {
	rest := *s
	rest.AnyOf = nil
	return len(s.AnyOf) > 0 && rest.Types == 0 && !rest.restricts()
}

// nullable returns the flat schema s with null allowed.
func (m *merger) nullable(s *Schema) *Schema {
	n := *s
	n.allowNull()
	if len(n.AnyOf) > 0 {
		n.AnyOf = slices.Clone(n.AnyOf)
		n.AnyOf[0] = &Schema{AnyOf: []*Schema{n.AnyOf[0], m.ofType(Null)}}
	}
	return &n
}

// allowNull lets null pass the type and the enum of s.
func (s *Schema) allowNull() {
	if s.Types != 0 {
		s.Types |= Null
	}
	if s.Implied != 0 {
		s.Implied |= Null
	}
	if s.Enum != nil && typesOf(s.Enum)&Null == 0 {
		s.Enum = append(slices.Clip(s.Enum), []byte("null"))
	}
}

func (m *merger) ofType(t Types) *Schema {
	if m.typed[t] == nil {
		m.typed[t] = &Schema{Types: t}
	}
	return m.typed[t]
}

// hidden returns the members of the flat schema s, and of its choices, that match.
func (m *merger) hidden(s *Schema, match func(*Schema) bool) map[string]bool {
	var names map[string]bool
	for _, part := range append([]*Schema{s}, s.AnyOf...) {
		for _, p := range m.flat(part).Properties {
			if match(m.flat(p.Schema)) {
				if names == nil {
					names = map[string]bool{}
				}
				names[p.Name] = true
			}
		}
	}
	return names
}

func without(names []string, drop map[string]bool) []string {
	if len(drop) == 0 {
		return names
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return drop[name] })
}
