package result

import (
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

const (
	fieldsArg = "fields"
	maxFields = 200
	// A step of a path takes two bytes to send and hundreds to hold.
	maxFieldsBytes = 16 << 10
)

var (
	offsetSchema = &schema.Schema{
		Types:       schema.String,
		Description: "Continues a result that was cut: pass its _info.nextOffset, with the other arguments unchanged.",
	}
	fieldsSchema = &schema.Schema{
		Types:    schema.Array,
		Items:    &schema.Schema{Types: schema.String},
		MaxItems: new(maxFields),
		Description: `Returns only these keys, as dotted paths that pass through lists: ["id","owner.name"]. ` +
			`Include any paging keys that you need.`,
	}
)

// Arguments returns the arguments that the shaper reads itself. They are never
// sent to the API.
func (s *Shaper) Arguments() []schema.Property {
	var args []schema.Property
	if s.offsetArg != "" {
		args = append(args, schema.Property{Name: s.offsetArg, Schema: offsetSchema})
	}
	if s.hasFields {
		args = append(args, schema.Property{Name: fieldsArg, Schema: fieldsSchema})
	}
	return args
}

func (s *Shaper) chooseArguments(c *schema.Cleaner, server tool.Shaping) {
	t := s.tool
	if !s.read || t.Method == http.MethodHead {
		return
	}
	taken := func(name string) bool {
		return slices.ContainsFunc(t.Arguments(), func(p tool.Param) bool { return strings.EqualFold(p.Arg, name) })
	}
	returnsJSON := s.declared.json || s.declared.anything || s.declared.stream
	s.hasFields = returnsJSON && !taken(fieldsArg) && !t.Shaping.NoFields && !server.NoFields
	if t.Shaping.NoOffset || server.NoOffset {
		return
	}
	if s.declared.text || returnsJSON && mayHoldList(c, t.Output.Schema, 0, map[*schema.Schema]int{}) {
		for s.offsetArg = "offset"; taken(s.offsetArg); {
			s.offsetArg = "_" + s.offsetArg
		}
		for _, p := range t.Arguments() {
			if p.Fixed == nil && strings.EqualFold(p.Arg, "offset") {
				s.ownOffset = p.Arg
			}
		}
	}
}

// mayHoldList reports whether a reply can be an array, or an object with one
// directly on it or, in an envelope, nested in it. s lies depth objects down. It
// reads the declared schema, since the advertised one may have lost members to
// its size limit.
func mayHoldList(c *schema.Cleaner, s *schema.Schema, depth int, seen map[*schema.Schema]int) bool {
	if s == nil {
		return true
	}
	if least, ok := seen[s]; ok && least <= depth || depth > jsonscan.MaxEnvelope {
		return false
	}
	seen[s] = depth
	mayBeList := func(s *schema.Schema) bool {
		types := c.Flat(s).Types
		return types == 0 || types&schema.Array != 0
	}
	f := c.Flat(s)
	freeForm := f.Types&schema.Object != 0 && len(f.Properties)+len(f.AnyOf) == 0 &&
		f.AdditionalProperties == nil && !f.Closed
	isRecord := depth == 0 && slices.ContainsFunc(f.Properties, func(p schema.Property) bool { return isID(p.Name) })
	holds := func(member *schema.Schema) bool {
		return mayBeList(member) || !isRecord && mayHoldList(c, member, depth+1, seen)
	}
	return freeForm || mayBeList(s) ||
		f.AdditionalProperties != nil && holds(f.AdditionalProperties) ||
		slices.ContainsFunc(f.Properties, func(p schema.Property) bool { return holds(p.Schema) }) ||
		slices.ContainsFunc(f.AnyOf, func(choice *schema.Schema) bool { return mayHoldList(c, choice, depth, seen) })
}
