package result

import (
	"slices"

	"github.com/portico/portico/internal/schema"
)

const resultKey = "result"

// The name and description of what Portico adds are in every tool of every list,
// so they are short.
var infoProperty = schema.Property{Name: infoKey, Schema: &schema.Schema{
	Types:       schema.Object,
	Description: "Not data: a note on this result, nextOffset if items remain, and reply headers.",
}}

// envelopeBytes is the most that the wrapper and infoProperty add to a schema.
const envelopeBytes = 200

// OutputSchema returns the schema to advertise, which is an object of at most
// 4 KB, or nil if the tool declares no JSON reply.
func (s *Shaper) OutputSchema() *schema.Schema { return s.output }

func (s *Shaper) describeOutput(c *schema.Cleaner) {
	s.spareKey = resultKey
	if s.tool.Output.Schema == nil {
		return
	}
	body := *c.Output(s.tool.Output.Schema, envelopeBytes)
	s.body = &body
	s.wrapped = body.Types&^schema.Null != schema.Object || len(body.Properties) == 0 ||
		len(body.AnyOf) > 0 || body.Property(infoKey) != nil
	if s.wrapped {
		if body.Types != 0 {
			body.Types |= schema.Null
		}
		s.output = &schema.Schema{Types: schema.Object, Properties: []schema.Property{
			{Name: resultKey, Schema: s.body}, infoProperty,
		}}
	} else {
		// The root stays open, so that it has room for spareKey.
		body.Types, body.AdditionalProperties = schema.Object, nil
		output := body
		output.Properties = append(slices.Clip(body.Properties), infoProperty)
		s.output = &output
	}
	for s.spareKey = "_reply"; s.output.Property(s.spareKey) != nil; {
		s.spareKey = "_" + s.spareKey
	}
}
