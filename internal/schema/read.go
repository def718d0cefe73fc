package schema

import "github.com/portico/portico/internal/jsontree"

// Reader turns the nodes of a document into schemas, each node once. What it
// cannot understand allows any value.
type Reader struct {
	// Resolve returns the target of a $ref.
	Resolve func(ref string) (*jsontree.Node, error)
	// Flaw is told of each keyword that is invalid.
	Flaw func(at *jsontree.Node, reason string)
	// OpenAPI turns on the repair of mistakes that are common in API documents.
	OpenAPI bool
	// RefOverrides says that the keywords beside a $ref describe but do not
	// restrict, as before OpenAPI 3.1.
	RefOverrides bool
	// Components are the named schemas, among which subtypes are found.
	Components *jsontree.Node

	read     map[readKey]*Schema
	unfilled []readKey
	families *families
}

type readKey struct {
	node  *jsontree.Node
	plain bool // the type itself, and not the choice among its subtypes
}

// Read returns the schema at n.
func (r *Reader) Read(n *jsontree.Node) *Schema {
	s := r.node(n, false)
	// A queue, since a chain of references can be longer than a stack is deep.
	for i := 0; i < len(r.unfilled); i++ {
		r.fill(r.read[r.unfilled[i]], r.unfilled[i])
	}
	r.unfilled = r.unfilled[:0]
	return s
}

// node returns the schema for n, which may be empty until Read returns.
func (r *Reader) node(n *jsontree.Node, plain bool) *Schema {
	if !n.Is(jsontree.Object) {
		if n != nil && !n.Is(jsontree.Boolean) {
			r.Flaw(n, "must be a schema, which is an object")
		}
		return anything
	}
	n = r.alias(n)
	if n == nil {
		return anything
	}
	key := readKey{n, plain && (r.hasSubtypes(n) || choicesOf(n) != nil)}
	if s, ok := r.read[key]; ok {
		return s
	}
	if r.read == nil {
		r.read = map[readKey]*Schema{}
	}
	r.read[key], r.unfilled = new(Schema), append(r.unfilled, key)
	return r.read[key]
}

func (r *Reader) fill(s *Schema, key readKey) {
	n, plain := key.node, key.plain
	if !plain && r.hasSubtypes(n) {
		r.annotations(s, n)
		s.AnyOf = r.subtypes(n)
	} else {
		r.keywords(s, n, plain)
	}
	if nullable(n) {
		if len(s.AllOf) == 0 && len(s.AnyOf) == 0 {
			s.allowNull()
		} else {
			inner := *s
			*s = *inner.notes()
			s.AnyOf = []*Schema{&inner, {Types: Null}}
		}
	}
}

func nullable(n *jsontree.Node) bool {
	return n.Get("nullable").True() || n.Get("x-nullable").True()
}

// maxHops bounds a chain of references that say nothing else.
const maxHops = 64

func isAlias(n *jsontree.Node) bool {
	return n.Is(jsontree.Object) && len(n.Items) == 1 && n.Items[0].Name == "$ref"
}

// alias follows references that say nothing else. It returns nil if one is broken.
func (r *Reader) alias(n *jsontree.Node) *jsontree.Node {
	for range maxHops {
		if !isAlias(n) {
			return n
		}
		n = r.target(&n.Items[0])
	}
	r.Flaw(n, "its references lead only to each other")
	return nil
}

func (r *Reader) target(ref *jsontree.Node) *jsontree.Node {
	if !ref.Is(jsontree.String) {
		r.Flaw(ref, "must be a string")
		return nil
	}
	n, err := r.Resolve(ref.Text)
	if err != nil {
		r.Flaw(ref, err.Error())
	}
	return n
}

// keywords fills s from the members of n.
func (r *Reader) keywords(s *Schema, n *jsontree.Node, plain bool) {
	r.annotations(s, n)
	if ref := n.Get("$ref"); ref != nil {
		s.AllOf = []*Schema{r.node(r.target(ref), plain)}
		if r.RefOverrides {
			return
		}
	}
	if r.isRawJSON(n) {
		return
	}
	r.scalars(s, n)
	r.object(s, n)
	r.array(s, n)
	r.values(s, n)
	for part := range r.list(n.Get("allOf")).Elements() {
		s.AllOf = append(s.AllOf, r.node(part, r.extends(n, part)))
	}
	for _, keyword := range []string{"oneOf", "anyOf"} {
		var choices []*Schema
		if list := r.list(n.Get(keyword)); list != nil && !plain {
			choices = r.tagged(n, list)
		}
		if s.AnyOf == nil {
			s.AnyOf = choices
		} else if choices != nil {
			s.AllOf = append(s.AllOf, &Schema{AnyOf: choices})
		}
	}
	if r.OpenAPI && s.Types == 0 {
		if s.Properties != nil || s.AdditionalProperties != nil {
			s.Implied |= Object
		}
		if s.Items != nil {
			s.Implied |= Array
		}
	}
}
