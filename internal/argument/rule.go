package argument

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// A rule is a schema made ready for repair and validation.
type rule struct {
	*schema.Schema
	validator *jsonschema.Schema
	types     schema.Types // what it can take, given its enum and branches; never empty
	enum      []jsontree.Node

	members  map[string]*rule
	others   *rule // for members that are not declared
	items    *rule
	branches []*rule

	// blankIsAbsent drops a member that is optional and is a null or "" that it
	// cannot take.
	blankIsAbsent bool
	maxPage       *big.Int // where a larger value is lowered, not refused

	all []*rule // in the root: every rule, at the index that is its validator's Location
}

const anyType = schema.Object | schema.Array | schema.String | schema.Integer | schema.Number | schema.Boolean | schema.Null

// A compiler builds the rules of one tool.
type compiler struct {
	readOnly bool
	cleaner  *schema.Cleaner
	all      []*rule
	err      error
}

// A place says what a schema describes.
type place struct {
	filter  bool           // a query parameter, or something within one
	partial bool           // it lists only some of the members: the rest are its parent's, or did not fit
	source  *schema.Schema // what it was cleaned from, if that is known
}

func compileRoot(t *tool.Tool, input *schema.Schema) (*rule, error) {
	c := &compiler{readOnly: t.Hints.ReadOnly, cleaner: schema.NewCleaner()}
	root := c.compile(&schema.Schema{Types: schema.Object, Required: input.Required, Closed: true}, place{})
	root.Properties, root.blankIsAbsent = input.Properties, c.readOnly
	for _, property := range input.Properties {
		var p tool.Param
		if i := slices.IndexFunc(t.Params, func(p tool.Param) bool { return p.Arg == property.Name }); i >= 0 {
			p = t.Params[i]
		}
		at := place{filter: p.In == tool.InQuery, source: p.Schema}
		if n := len(property.Schema.Properties); at.filter && n > 0 && p.Schema != nil {
			at.partial = n < len(c.cleaner.Flat(p.Schema).Properties)
		}
		r := c.compile(property.Schema, at)
		if c.err != nil {
			return nil, fmt.Errorf("argument %s: %w", property.Name, c.err)
		}
		if p.PageSize && c.readOnly {
			r.maxPage = r.largestInteger()
		}
		root.addMember(property.Name, r)
	}
	root.all = c.all
	return root, nil
}

func (c *compiler) compile(s *schema.Schema, at place) *rule {
	if s == nil {
		s = &schema.Schema{}
	}
	r := &rule{Schema: s, types: s.Types, blankIsAbsent: at.filter && c.readOnly}
	if r.types == 0 {
		r.types = anyType
	} else if r.types&schema.Number != 0 {
		r.types |= schema.Integer
	}
	c.addValidator(r, at)
	if r.enum != nil {
		var types schema.Types
		for _, n := range r.enum {
			types |= typeOf(n)
		}
		r.narrow(types)
	}

	source := c.cleaner.Flat(at.source)
	within := func(source *schema.Schema) place { return place{filter: at.filter, source: source} }
	for _, p := range s.Properties {
		r.addMember(p.Name, c.compile(p.Schema, within(source.Property(p.Name))))
	}
	switch {
	case s.Closed, at.filter && !at.partial && len(s.Properties) > 0 && s.AdditionalProperties == nil && len(s.AnyOf) == 0:
		// Documents seldom close a filter, but an API ignores a misspelt member
		// of one, and that widens the query.
		r.validator.AdditionalProperties = false
	case source.Closed && len(source.AnyOf) == 0 && len(s.Properties) > 0:
		// Clean-up opened it for the members that it left out, and for no others.
		for _, p := range source.Properties {
			if r.members[p.Name] == nil {
				r.addMember(p.Name, c.compile(nil, place{}))
			}
		}
		r.validator.AdditionalProperties = false
	case s.AdditionalProperties != nil:
		r.others = c.compile(s.AdditionalProperties, within(source.AdditionalProperties))
		r.validator.AdditionalProperties = r.others.validator
	}
	if len(s.Properties) > 0 && r.validator.AdditionalProperties != false {
		r.refuseOtherCases()
	}
	if s.Items != nil {
		r.items = c.compile(s.Items, within(source.Items))
		r.validator.Items2020 = r.items.validator
	}
	if len(s.AnyOf) > 0 {
		var types schema.Types
		for _, option := range s.AnyOf {
			branch := c.compile(option, place{filter: at.filter, partial: at.partial || len(s.Properties) > 0})
			r.branches = append(r.branches, branch)
			r.validator.AnyOf = append(r.validator.AnyOf, branch.validator)
			types |= branch.types
		}
		r.narrow(types)
	}
	return r
}

func (r *rule) narrow(types schema.Types) {
	if r.types&types != 0 {
		r.types &= types
	}
}

func (r *rule) addMember(name string, member *rule) {
	if r.members == nil {
		r.members, r.validator.Properties = map[string]*rule{}, map[string]*jsonschema.Schema{}
	}
	r.members[name], r.validator.Properties[name] = member, member.validator
}

func (r *rule) takes(t schema.Types) bool { return r.types&t != 0 }

func (r *rule) accepts(n jsontree.Node) bool {
	return r.takes(typeOf(n)) && r.validator.Validate(n.Any()) == nil
}

func typeOf(n jsontree.Node) schema.Types {
	switch n.Kind {
	case jsontree.Object:
		return schema.Object
	case jsontree.Array:
		return schema.Array
	case jsontree.String:
		return schema.String
	case jsontree.Boolean:
		return schema.Boolean
	case jsontree.Number:
		if _, whole := integerText(n.Text); whole {
			return schema.Integer
		}
		return schema.Number
	default:
		return schema.Null
	}
}
