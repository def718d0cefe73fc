package result

import (
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

const (
	fieldsArg = "fields"
	maxFields = 200
	// Each step of a path takes two bytes to send but hundreds of bytes of memory.
	maxFieldsBytes = 16 << 10
)

// These descriptions appear in most tools, so they are short. A cut result explains the rest.
var (
	offsetSchema = &schema.Schema{Types: schema.String, Description: "A cut result's _info.nextOffset."}
	fieldsSchema = &schema.Schema{
		Types:       schema.Array,
		Items:       &schema.Schema{Types: schema.String},
		Description: "Keys to return, like items.id. Keep paging keys.",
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
	returnsText := s.declared.text || s.declared.anyBytes || s.declared.stream ||
		!s.declared.json && slices.ContainsFunc(s.declared.types, mediaType.isVendors)
	if returnsText || returnsJSON && mayBeLong(c, t.Output.Schema, map[*schema.Schema]bool{}) {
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

// shortFormats are the formats of strings that are never long.
var shortFormats = []string{"date", "date-time", "time", "duration", "uuid", "email", "ipv4", "ipv6", "int64"}

// mayBeLong reports whether a reply can hold a list, a map or a string of any length. It reads the declared schema,
// since the advertised one may have lost members to its size limit.
func mayBeLong(c *schema.Cleaner, s *schema.Schema, seen map[*schema.Schema]bool) bool {
	if s == nil {
		return true
	}
	if seen[s] {
		return false
	}
	seen[s] = true
	f := c.Flat(s)
	if len(f.AnyOf) == 0 {
		short := f.Enum != nil || slices.Contains(shortFormats, f.Format) ||
			f.MaxLength != nil && *f.MaxLength < longMember
		freeForm := f.Types&schema.Object != 0 && len(f.Properties) == 0 && !f.Closed
		if f.Types == 0 || f.Types&schema.Array != 0 || f.Types&schema.String != 0 && !short || freeForm {
			return true
		}
	}
	return f.AdditionalProperties != nil ||
		slices.ContainsFunc(f.Properties, func(p schema.Property) bool { return mayBeLong(c, p.Schema, seen) }) ||
		slices.ContainsFunc(f.AnyOf, func(choice *schema.Schema) bool { return mayBeLong(c, choice, seen) })
}
