package schema

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/portico/portico/internal/text"
)

// The most bytes of JSON that an advertised schema takes.
const (
	MaxInputBytes  = 20_000
	MaxOutputBytes = 4_000
)

// Cleaner turns schemas into the ones that are advertised. It only ever widens
// what a schema accepts. It remembers each node, so a component that many tools
// use is converted once, and is not safe for concurrent use.
type Cleaner struct {
	*merger
	input, output, exact *profile
}

// NewCleaner returns a Cleaner that has seen nothing.
func NewCleaner() *Cleaner {
	c := &Cleaner{merger: newMerger()}
	c.input = newProfile(c.merger, c.inputView)
	c.output = newProfile(c.merger, c.outputView)
	c.exact = newProfile(c.merger, c.exactView)
	return c
}

// Flat returns s with its AllOf merged and its type settled, for a look at its
// top level. The schemas within it are still as the source gave them.
func (c *Cleaner) Flat(s *Schema) *Schema {
	f := *c.flat(s)
	f.Types = c.typeOf(&f)
	return &f
}

// Input returns the form of root that every major client accepts, in at most
// MaxInputBytes-reserve bytes. Each property of root is an argument, and is kept
// with its type even if the names alone pass that size.
func (c *Cleaner) Input(root *Schema, reserve int) *Schema {
	f := c.flat(root)
	top := &Schema{
		Types:       Object,
		Description: text.Clip(f.Description, maxDescription),
		Properties:  append([]Property{}, f.Properties...), // VS Code needs the keyword even when empty
		Required:    f.Required,
		Closed:      f.Closed,
	}
	return c.input.fit(top, MaxInputBytes-reserve, true)
}

// Output returns the loose form of root, in at most MaxOutputBytes-reserve
// bytes: types and descriptions only, with null allowed below the root.
func (c *Cleaner) Output(root *Schema, reserve int) *Schema {
	top := *c.output.view(root)
	if c.Flat(root).Types&Null == 0 {
		top.Types &^= Null
	}
	return c.output.fit(&top, MaxOutputBytes-reserve, false)
}

// typeOf returns the types that the flat schema s states or implies.
func (c *Cleaner) typeOf(s *Schema) Types {
	if s.Types != 0 {
		return s.Types
	}
	if len(s.AnyOf) == 0 {
		return cmp.Or(typesOf(s.Enum), s.Implied)
	}
	var all Types
	for _, choice := range s.AnyOf {
		f := c.flat(choice)
		t := cmp.Or(f.Types, typesOf(f.Enum), f.Implied, s.Implied)
		if t == 0 || f.Types == 0 && len(f.AnyOf) > 0 {
			return 0
		}
		all |= t
	}
	return all
}

// inputView cleans the keywords of the flat schema f for an argument.
func (c *Cleaner) inputView(f *Schema) *Schema {
	s := c.shape(f, func(p *Schema) bool { return p.ReadOnly })
	s.ReadOnly, s.WriteOnly = false, false
	if !compiles(s.Pattern) {
		s.Pattern = ""
	}
	if len(s.Default) > maxDefault || s.Default != nil && !s.Types.Allows(TypeOf(s.Default)) {
		s.Default = nil
	}
	if !slices.ContainsFunc(s.AnyOf, func(choice *Schema) bool { return c.flat(choice).restricts() }) && f.Types == 0 {
		for _, choice := range s.AnyOf { // a list of types says the same
			if about := c.flat(choice).Description; !strings.Contains(s.Description, about) {
				s.Description = strings.TrimSpace(s.Description + " " + about)
			}
		}
		s.AnyOf = nil
	}
	if len(s.Enum) > maxEnum {
		s.Enum = nil
	}
	s.numbersAsRanges()
	s.Description = text.Clip(s.Description, maxDescription)

	// Some clients refuse a required member that is not declared.
	if len(s.Required) > 0 {
		declared := make(map[string]bool, len(s.Properties))
		for _, p := range s.Properties {
			declared[p.Name] = true
		}
		for _, name := range s.Required {
			if !declared[name] {
				s.Properties = append(slices.Clip(s.Properties),
					Property{name, cmp.Or(s.AdditionalProperties, anything)})
			}
		}
	}
	return s
}

// outputView cleans the keywords of the flat schema f for a reply.
func (c *Cleaner) outputView(f *Schema) *Schema {
	f = c.shape(f, func(p *Schema) bool { return p.WriteOnly })
	s := &Schema{
		Types:                f.Types,
		Description:          text.Clip(f.Description, maxDescription),
		Items:                f.Items,
		Properties:           f.Properties,
		AdditionalProperties: f.AdditionalProperties,
	}
	if s.AdditionalProperties == anything {
		s.AdditionalProperties = nil
	}
	// Choices that hold no other schema differ only in what a loose schema leaves out.
	if slices.ContainsFunc(f.AnyOf, func(choice *Schema) bool { return !c.flat(choice).leaf() }) {
		s.AnyOf = f.AnyOf
	}
	s.allowNull()
	return s
}

// shape returns a copy of the flat schema f with its type settled, items on an
// array, and without the members that hide matches.
func (c *Cleaner) shape(f *Schema, hide func(*Schema) bool) *Schema {
	s := *f
	s.Types, s.Implied = c.typeOf(f), 0
	if s.Types&Array != 0 && s.Items == nil {
		s.Items = anything
	}
	hidden := c.hidden(f, hide)
	if len(hidden) > 0 {
		s.Properties = slices.DeleteFunc(slices.Clone(s.Properties), func(p Property) bool {
			return hide(c.flat(p.Schema))
		})
		s.Required = without(s.Required, hidden)
		// A record that was read may be sent back whole, so a dropped member must not be refused.
		s.Closed = false
		if s.AdditionalProperties != nil {
			s.AdditionalProperties = anything
		}
	}
	if s.Closed {
		s.AdditionalProperties = nil
	}
	s.AnyOf = slices.Clone(s.AnyOf)
	for i, choice := range s.AnyOf {
		b := c.flat(choice)
		if len(b.Properties) > 0 {
			s.Closed = false // it would refuse the members of its own choices
		}
		if required := without(b.Required, hidden); len(required) < len(b.Required) {
			b = b.clone()
			b.Required = required
			s.AnyOf[i] = b
		}
		if b.Types == 0 && f.Types != 0 {
			s.AnyOf[i] = c.both(c.ofType(f.Types), s.AnyOf[i])
		}
	}
	return &s
}

// compiles reports whether Go can check the pattern. Any other is left to the API.
func compiles(pattern string) bool {
	if pattern == "" {
		return true
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil
}
