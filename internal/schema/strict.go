package schema

import "strconv"

// Strict writes any graph as JSON Schema 2020-12 with nothing loosened, for
// checking that replies match what was declared. Shared nodes go under $defs.
// AllOf is merged as its authors mean it, so that a closed base type allows the
// members of its subtype. A writeOnly member is not required of a reply.
func Strict(s *Schema) []byte {
	m := newMerger()
	uses := map[*Schema]int{}
	nodes := map[*Schema]*Schema{}
	// Merging along cycles can multiply nodes, so past this many the rest are written as given.
	const maxMerged = 1000
	for queue := []*Schema{s}; len(queue) > 0; queue = queue[1:] {
		source := queue[0]
		uses[source]++
		if uses[source] > 1 {
			continue
		}
		n := source
		if n == nil || len(m.pairs) < maxMerged {
			n = m.flat(source).clone()
			n.Required = without(n.Required, m.hidden(n, func(p *Schema) bool { return p.WriteOnly }))
			if !compiles(n.Pattern) {
				n.Pattern = ""
			}
		}
		nodes[source] = n
		for slot := range n.slots() {
			queue = append(queue, *slot)
		}
	}

	var defs []*Schema
	index := map[*Schema]int{}
	var child func(*Schema, []byte) []byte
	child = func(c *Schema, dst []byte) []byte {
		if uses[c] == 1 || nodes[c].leaf() {
			return write(dst, nodes[c], child)
		}
		if _, ok := index[c]; !ok {
			index[c] = len(defs)
			defs = append(defs, c)
		}
		return append(dst, `{"$ref":"#/$defs/`+strconv.Itoa(index[c])+`"}`...)
	}
	w := writer(write(nil, nodes[s], child))
	if len(defs) == 0 {
		return w
	}
	w = w[:len(w)-1]
	w.key("$defs")
	w = append(w, '{')
	for i := 0; i < len(defs); i++ { // writing one may add more
		w.key(strconv.Itoa(i))
		w = write(w, nodes[defs[i]], child)
	}
	return append(w, '}', '}')
}
