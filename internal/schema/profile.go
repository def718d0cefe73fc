package schema

// maxDepth is the deepest that an advertised schema nests.
const maxDepth = 32

// detail is how much of a description is kept.
type detail int

const (
	fullText detail = iota
	briefText
	noText
	typeOnly // a leaf also loses its other keywords
)

// sized is a cleaned schema and the length of its JSON.
type sized struct {
	schema *Schema
	bytes  int
	height int
}

// profile remembers the forms of each source node, for inputs or for outputs.
type profile struct {
	*merger
	clean   func(flat *Schema) *Schema
	views   map[*Schema]*Schema
	wholes  map[*Schema]sized
	stubs   map[stubKey]sized
	scratch []byte
}

type stubKey struct {
	view   *Schema
	detail detail
}

func newProfile(m *merger, clean func(*Schema) *Schema) *profile {
	return &profile{merger: m, clean: clean, views: map[*Schema]*Schema{}, wholes: map[*Schema]sized{},
		stubs: map[stubKey]sized{}}
}

// view returns source with its own keywords cleaned, but not the schemas within it.
func (p *profile) view(source *Schema) *Schema {
	v, ok := p.views[source]
	if !ok {
		v = p.clean(p.flat(source))
		p.views[source] = v
	}
	return v
}

// shell returns the bytes that s takes apart from the schemas within it.
func (p *profile) shell(s *Schema) int {
	p.scratch = write(p.scratch[:0], s, func(_ *Schema, dst []byte) []byte { return dst })
	return len(p.scratch)
}

// whole returns the view v with everything inlined, or a zero sized if that has
// a cycle, or is too deep or too large for any budget.
func (p *profile) whole(v *Schema, depth int) sized {
	if w, ok := p.wholes[v]; ok || depth > 8*maxDepth {
		return w
	}
	p.wholes[v] = sized{} // what a cycle finds
	w := sized{schema: v, bytes: p.shell(v)}
	if !v.leaf() {
		w.schema = v.clone()
	}
	for slot := range w.schema.slots() {
		child := p.whole(p.view(*slot), depth+1)
		w.bytes += child.bytes
		w.height = max(w.height, child.height+1)
		if child.schema == nil || w.bytes > MaxInputBytes || w.height > maxDepth {
			return sized{}
		}
		*slot = child.schema
	}
	p.wholes[v] = w
	return w
}

// stub returns what stands for the view v until it is inlined: a plain value of
// its type. A leaf stands for itself, unless it has a long enum or pattern.
func (p *profile) stub(v *Schema, d detail) sized {
	key := stubKey{v, d}
	if s, ok := p.stubs[key]; ok {
		return s
	}
	s := &Schema{Types: v.Types}
	if v.leaf() && d != typeOnly {
		const maxKeywords = 256
		bare := *v
		bare.Description = ""
		if p.shell(&bare) <= maxKeywords {
			s = &bare
		}
	}
	switch d {
	case fullText:
		s.Description = v.Description
	case briefText:
		s.Description = brief(v.Description)
	}
	if s.Types&Array != 0 {
		s.Items = anything
	}
	p.scratch = s.AppendJSON(p.scratch[:0])
	p.stubs[key] = sized{schema: s, bytes: len(p.scratch)}
	return p.stubs[key]
}
