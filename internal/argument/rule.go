package argument

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// A rule is a cleaned schema made ready for repair and validation. Such a schema has few keywords and no
// reference, so a value's tree is checked against it directly, with no copy and no list of errors.
type rule struct {
	*schema.Schema
	types schema.Types // what it can take, given its enum and branches; never empty

	enum      []jsontree.Node
	enumTexts map[string]bool // its strings
	enumKeys  map[string]bool // its other values, by appendKey

	bounds     []bound
	multipleOf *big.Rat
	pattern    *regexp.Regexp
	needsText  bool // "" is refused
	takesZero  bool // "", 0, [] or {} passes whatever the limits
	takesNull  bool // though its schema does not say so

	members  map[string]*rule
	tags     []jsontree.Node   // the members that can be only one string or boolean
	foreign  []schema.Property // the members with values that name another branch
	others   *rule             // for members that are not declared
	closed   bool              // those are refused
	items    *rule
	branches []*rule

	// blankIsAbsent drops an optional member whose value is null or "", if its
	// rule does not accept that value.
	blankIsAbsent bool
	maxPage       *big.Int // where a larger value is lowered, not refused

	spellings map[string]*spelling // of the root's arguments
}

const anyType = schema.Object | schema.Array | schema.String | schema.Integer | schema.Number |
	schema.Boolean | schema.Null

// A compiler builds the rules of one tool.
type compiler struct {
	readOnly bool
	cleaner  *schema.Cleaner
	err      error
}

// A place says what a schema describes.
type place struct {
	filter  bool           // a query parameter, or something within one
	partial bool           // it lists only some of the members: the rest are its parent's, or did not fit
	nulls   bool           // an optional member within it may be null
	source  *schema.Schema // what it was cleaned from, if that is known
}

func compileRoot(t *tool.Tool, input *schema.Schema) (*rule, error) {
	c := &compiler{readOnly: t.Hints.ReadOnly, cleaner: schema.NewCleaner()}
	root := c.compile(&schema.Schema{Types: schema.Object, Required: input.Required, Closed: true}, place{})
	root.Properties, root.blankIsAbsent = input.Properties, c.readOnly
	arguments := t.Arguments()
	root.spellings = spellings(t)
	for _, property := range input.Properties {
		var p tool.Param
		if i := slices.IndexFunc(arguments, func(p tool.Param) bool { return p.Arg == property.Name }); i >= 0 {
			p = arguments[i]
		}
		at := place{filter: p.In == tool.InQuery, source: p.Schema, nulls: p.NullMembers && p.IsJSON()}
		if n := len(property.Schema.Properties); at.filter && n > 0 && p.Schema != nil {
			at.partial = n < len(c.cleaner.Flat(p.Schema).Properties)
		}
		r := c.compile(property.Schema, at)
		if c.err != nil {
			return nil, fmt.Errorf("argument %s: %w", property.Name, c.err)
		}
		isOptionalMember := p.Name != tool.BodyArg && !p.Required && !p.RequiredWithOthers // of a flat body
		r.takesNull = at.nulls && isOptionalMember && !r.NotNull
		if p.PageSize && c.readOnly {
			r.maxPage = r.largestInteger()
		}
		root.addMember(property.Name, r)
	}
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
	// Most APIs read ?before= as no filter at all.
	r.needsText = at.filter && slices.Contains(neverEmpty, s.Format)
	if s.Pattern != "" {
		r.pattern, _ = schema.CompilePattern(s.Pattern) // one that Go lacks, as with a lookahead, is left to the API
	}
	c.addBounds(r)
	c.addEnum(r)

	source := c.cleaner.Flat(at.source)
	r.takesZero = source.TakesZero
	within := func(source *schema.Schema) place { return place{filter: at.filter, nulls: at.nulls, source: source} }
	for _, p := range s.Properties {
		member := c.compile(p.Schema, within(source.Property(p.Name)))
		member.takesNull = at.nulls && !member.NotNull && !slices.Contains(s.Required, p.Name)
		r.addMember(p.Name, member)
	}
	switch {
	case s.Closed,
		at.filter && !at.partial && len(s.Properties) > 0 && s.AdditionalProperties == nil && len(s.AnyOf) == 0:
		// Documents seldom close a filter, but an API ignores a misspelt member
		// of one, and that widens the query.
		r.closed = true
	case source.Closed && len(source.AnyOf) == 0 && len(s.Properties) > 0:
		// Clean-up opened this object only because it left members out, so allow just those
		// members.
		for _, p := range source.Properties {
			if r.members[p.Name] == nil {
				r.addMember(p.Name, c.compile(nil, place{}))
			}
		}
		r.closed = true
	case s.AdditionalProperties != nil:
		r.others = c.compile(s.AdditionalProperties, within(source.AdditionalProperties))
	}
	if s.Items != nil {
		r.items = c.compile(s.Items, within(source.Items))
	}
	if len(s.AnyOf) > 0 {
		var types schema.Types
		for _, option := range s.AnyOf {
			partial := at.partial || len(s.Properties) > 0
			branch := c.compile(option, place{filter: at.filter, nulls: at.nulls, partial: partial})
			r.branches = append(r.branches, branch)
			types |= branch.types
		}
		r.narrow(types)
	}
	return r
}

// neverEmpty lists the formats for which "" is never valid. Formats are
// otherwise left to the API, which often takes more than the standard does.
var neverEmpty = []string{
	"date", "date-time", "time", "duration", "uuid", "email", "uri",
	"hostname", "ipv4", "ipv6",
}

func (c *compiler) addBounds(r *rule) {
	add := func(limit json.Number, side int, inclusive bool) {
		if c.number(limit) != nil {
			r.bounds = append(r.bounds, bound{decimalOf(string(limit)), side, inclusive})
		}
	}
	add(r.Minimum, +1, true)
	add(r.ExclusiveMinimum, +1, false)
	add(r.Maximum, -1, true)
	add(r.ExclusiveMaximum, -1, false)
	r.multipleOf = c.number(r.MultipleOf)
	if r.multipleOf != nil && r.multipleOf.Sign() <= 0 {
		c.err = errors.New("multipleOf must be above zero")
	}
}

func (c *compiler) number(text json.Number) *big.Rat {
	if text == "" {
		return nil
	}
	n := rational(text)
	if n == nil {
		c.err = fmt.Errorf("the bound %s is not a usable number", text)
	}
	return n
}

func (c *compiler) addEnum(r *rule) {
	if len(r.Enum) == 0 {
		return
	}
	r.enumTexts, r.enumKeys = map[string]bool{}, map[string]bool{}
	var types schema.Types
	for _, raw := range r.Enum {
		n, err := jsontree.Parse(raw, 0)
		if err != nil {
			c.err = fmt.Errorf("an enum value %w", err)
		}
		r.enum, types = append(r.enum, n), types|typeOf(&n)
		if n.Kind == jsontree.String {
			r.enumTexts[n.Text] = true
		} else {
			r.enumKeys[string(appendKey(nil, &n))] = true
		}
	}
	r.narrow(types)
}

func (r *rule) narrow(types schema.Types) {
	if r.types&types != 0 {
		r.types &= types
	}
}

func (r *rule) addMember(name string, member *rule) {
	if r.members == nil {
		r.members = map[string]*rule{}
	}
	r.members[name] = member
	if member.Foreign != nil {
		r.foreign = append(r.foreign, schema.Property{Name: name, Schema: member.Schema})
	}
	if len(member.enum) == 1 && (member.enum[0].Kind == jsontree.String || member.enum[0].Kind == jsontree.Boolean) {
		r.tags = append(r.tags, jsontree.Node{Kind: member.enum[0].Kind, Name: name, Text: member.enum[0].Text})
	}
}

func (r *rule) takes(t schema.Types) bool { return r.types&t != 0 }
