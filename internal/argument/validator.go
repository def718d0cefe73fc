package argument

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// jsonTypes gives each type's name in a schema and in a message.
var jsonTypes = []struct {
	is         schema.Types
	name, noun string
}{
	{schema.String, "string", "a string"},
	{schema.Integer, "integer", "an integer"},
	{schema.Number, "number", "a number"},
	{schema.Boolean, "boolean", "a boolean (true or false)"},
	{schema.Array, "array", "an array"},
	{schema.Object, "object", "an object"},
	{schema.Null, "null", "null"},
}

// neverEmpty lists the formats of which "" is no example. Formats are otherwise
// left to the API, which often takes more than the standard does.
var neverEmpty = []string{"date", "date-time", "time", "duration", "uuid", "email", "uri", "hostname", "ipv4", "ipv6"}

// addValidator gives r a validator for its own keywords. It is filled in from
// the schema's fields, with no document to compile, so there is no $ref to load
// and a tool's first call does not pay for a check against the metaschema.
func (c *compiler) addValidator(r *rule, at place) {
	v := &jsonschema.Schema{
		DraftVersion: 2020, Location: strconv.Itoa(len(c.all)),
		MinLength: r.MinLength, MaxLength: r.MaxLength,
		MinItems: r.MinItems, MaxItems: r.MaxItems, UniqueItems: r.UniqueItems,
		MinProperties: r.MinProperties, MaxProperties: r.MaxProperties, Required: r.Required,
		Minimum: c.bound(r.Minimum), ExclusiveMinimum: c.bound(r.ExclusiveMinimum),
		Maximum: c.bound(r.Maximum), ExclusiveMaximum: c.bound(r.ExclusiveMaximum),
		MultipleOf: c.bound(r.MultipleOf),
	}
	r.validator, c.all = v, append(c.all, r)
	if v.MultipleOf != nil && v.MultipleOf.Sign() <= 0 {
		c.err = errors.New("multipleOf must be above zero")
	}
	if at.filter && (v.MinLength == nil || *v.MinLength == 0) && slices.Contains(neverEmpty, r.Format) {
		v.MinLength = new(1) // most APIs read ?before= as no filter at all
	}
	if r.Types != 0 {
		v.Types = new(jsonschema.Types)
		for _, t := range jsonTypes {
			if r.Types&t.is != 0 {
				v.Types.Add(t.name)
			}
		}
		if r.Types&(schema.Integer|schema.Number) == schema.Integer {
			v.Types.Add("number")
			v.Extensions = []jsonschema.SchemaExt{wholeNumber{}}
		}
	}
	if r.Pattern != "" {
		// A pattern in a dialect that Go lacks, as with a lookahead, is left to the API.
		if re, err := regexp.Compile(r.Pattern); err == nil {
			v.Pattern = re
		}
	}
	if len(r.Enum) > 0 {
		c.addEnum(r)
	}
}

// wholeNumber takes over the test for an integer, for which the validator would
// build a big.Rat even from plain digits: a fifth of the cost of binding one id.
type wholeNumber struct{}

func (wholeNumber) Validate(ctx *jsonschema.ValidatorContext, v any) {
	if n, ok := v.(json.Number); ok {
		if _, whole := integerText(string(n)); !whole {
			ctx.AddError(&kind.Type{Got: "number", Want: []string{"integer"}})
		}
	}
}

func (c *compiler) bound(n json.Number) *big.Rat {
	if n == "" {
		return nil
	}
	bound, ok := new(big.Rat).SetString(string(n))
	if !ok {
		c.err = fmt.Errorf("the bound %s is not a usable number", n)
	}
	return bound
}

// everyKind is an enum with a value of each type. An Enum lets through only the
// types that its compiler saw, in a field that nothing else can set.
var everyKind = sync.OnceValue(func() jsonschema.Enum {
	const name = "urn:portico:enum"
	c := jsonschema.NewCompiler()
	values := []any{nil, true, 0, "", []any{}, map[string]any{}}
	_ = c.AddResource(name, map[string]any{"enum": values}) // the name is valid and new
	return *c.MustCompile(name).Enum
})

func (c *compiler) addEnum(r *rule) {
	enum := everyKind()
	enum.Values = nil
	for _, raw := range r.Enum {
		n, err := jsontree.Parse(raw, 0)
		if err != nil {
			c.err = fmt.Errorf("an enum value %w", err)
		}
		r.enum, enum.Values = append(r.enum, n), append(enum.Values, n.Any())
	}
	r.validator.Enum = &enum
}

// refuseOtherCases stops "Role" from passing unchecked beside, or in place of,
// "role": encoding/json and ASP.NET would read it as that member.
func (r *rule) refuseOtherCases() {
	r.validator.PatternProperties = map[jsonschema.Regexp]*jsonschema.Schema{
		otherCase{r}: {DraftVersion: 2020, Location: r.validator.Location, Bool: new(false)},
	}
}

// otherCase matches a declared member's name in another letter case.
type otherCase struct{ *rule }

func (otherCase) String() string { return "a declared name in another letter case" }

func (o otherCase) MatchString(name string) bool {
	return o.members[name] == nil &&
		slices.ContainsFunc(o.Properties, func(p schema.Property) bool { return strings.EqualFold(p.Name, name) })
}
