package result

import (
	"slices"

	"github.com/portico/portico/internal/schema"
)

const resultKey = "result"

// The members of _info are declared, since a client may turn the schema into the type that a script is written to.
var (
	noteProperty       = schema.Property{Name: "note", Schema: &schema.Schema{Types: schema.String}}
	nextOffsetProperty = schema.Property{Name: "nextOffset", Schema: &schema.Schema{Types: schema.String}}
	headersProperty    = schema.Property{Name: "headers", Schema: &schema.Schema{Types: schema.Object}}
)

// envelopeBytes is the most that the wrapper and _info add to a schema.
const envelopeBytes = 200

// OutputSchema returns the schema to advertise, which is an object of at most
// 4 KB, or nil if the tool declares no JSON reply.
func (s *Shaper) OutputSchema() *schema.Schema {
	if s.output == nil {
		return nil
	}
	members := []schema.Property{noteProperty}
	if s.offsetArg != "" {
		members = append(members, nextOffsetProperty)
	}
	if s.tool.Func == nil {
		members = append(members, headersProperty)
	}
	output := *s.output
	output.Properties = append(slices.Clip(output.Properties),
		schema.Property{Name: infoKey, Schema: &schema.Schema{Types: schema.Object, Properties: members}})
	return &output
}

func (s *Shaper) describeOutput(c *schema.Cleaner) {
	s.spareKey = resultKey
	if s.tool.Output.Schema == nil {
		return
	}
	clean := c.Output
	if s.tool.Func != nil && s.tool.Rewrite == nil {
		clean = c.ExactOutput
	}
	body := *clean(s.tool.Output.Schema, envelopeBytes)
	s.body = &body
	s.wrapped = body.Types&^schema.Null != schema.Object || len(body.Properties) == 0 ||
		len(body.AnyOf) > 0 || body.Property(infoKey) != nil
	if s.wrapped {
		if body.Types != 0 {
			body.Types |= schema.Null
		}
		s.output = &schema.Schema{
			Types: schema.Object, Properties: []schema.Property{{Name: resultKey, Schema: s.body}},
		}
	} else {
		// The root stays open, so that it has room for spareKey.
		body.Types, body.AdditionalProperties = schema.Object, nil
		s.output = s.body
	}
	for s.spareKey = "_reply"; s.output.Property(s.spareKey) != nil; {
		s.spareKey = "_" + s.spareKey
	}
}
