// Package tool is the one description of a tool that annotated handlers,
// OpenAPI operations and Go functions all yield.
package tool

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
)

// BodyArg is the name of the argument that holds a request's body.
const BodyArg = "requestBody"

// Tool is either an API tool, which has Method and Path, or a function tool,
// which has Func. Its schemas are as the source gave them, before clean-up.
type Tool struct {
	Name        string
	Title       string
	Description string
	Toolset     string
	Skill       string
	Examples    []string // requests in a user's words, for search alone
	Permissions []string
	Hints       Hints

	Method string
	Path   string // a template that package route can parse, base path included
	// OptionalSlash says that Path is a sub-router's root, which the router may
	// have with its final slash or without.
	OptionalSlash bool
	// BodyOnRead says that the API's own document gives this GET a body.
	BodyOnRead bool
	// Documented says that the tool is an operation of an OpenAPI document.
	Documented bool

	// Func answers a call. It is given the checked arguments, fixed ones
	// included, as one JSON object.
	Func func(ctx context.Context, args json.RawMessage) (*Reply, error)
	// Added is where the host's source adds Func.
	Added Position

	Params []Param
	// Hidden are parameters of the API that the model must not set by other means.
	Hidden []Param
	Output Output
	// OnlyDeclared says that members which Output.Schema lacks are left out of a result.
	OnlyDeclared bool
	Shaping      Shaping

	// Rewrite, if set, changes a successful JSON reply before it is shaped.
	Rewrite func(ctx context.Context, reply json.RawMessage) (json.RawMessage, error)
	// RewriteTakesList says whether Rewrite takes a list, or is nil if its type does not tell.
	RewriteTakesList *bool
	// MaxResultChars overrides the server's cap on a result, if positive.
	MaxResultChars int
	// Timeout overrides the server's time-out of a call, if positive.
	Timeout time.Duration
	// Confirm, if not nil, says that a person must agree to a call.
	Confirm *Confirmation
	// Meta, if not nil, is a JSON object to advertise as _meta.
	Meta json.RawMessage
}

// Position is a line of Go source.
type Position struct {
	File string
	Line int
}

// Hints are the four MCP tool annotations.
type Hints struct {
	ReadOnly    bool
	Destructive bool
	Idempotent  bool
	OpenWorld   bool
}

// Location is where an argument goes.
type Location string

// The places that an argument can go.
const (
	InPath   Location = "path"
	InQuery  Location = "query"
	InHeader Location = "header"
	InCookie Location = "cookie"
	InBody   Location = "body" // the whole body; its Arg is BodyArg
	InFunc   Location = "func" // a member of a function tool's input
)

// Style is an OpenAPI serialisation style.
type Style string

// The styles. The zero value is form in a query or body, and otherwise simple.
const (
	Simple         Style = "simple"
	Label          Style = "label"
	Matrix         Style = "matrix"
	Form           Style = "form"
	SpaceDelimited Style = "spaceDelimited"
	PipeDelimited  Style = "pipeDelimited"
	TabDelimited   Style = "tabDelimited" // Swagger 2.0's tsv
	DeepObject     Style = "deepObject"
	CookieStyle    Style = "cookie" // form, with no percent-encoding
)

// Param is one argument.
type Param struct {
	Arg      string // the name that the model uses
	Name     string // the name that the API uses
	In       Location
	Required bool
	Schema   *schema.Schema // carries the description
	// Fixed, if set, is always sent, and the model never sees the argument.
	Fixed json.RawMessage
	// Default, if set, is sent when the model leaves the argument out. The model may then do so even if the API
	// requires it.
	Default json.RawMessage
	// Mask holds the members that are hidden or fixed. Schema leaves them out.
	Mask *schema.Mask
	// PageSize says that the argument is how many records a page holds.
	PageSize bool
	// Slashes is what the source says of slashes in a path value.
	Slashes route.Slashes

	// Flat says that the model gives a body's Members as arguments, and does not see the body itself.
	Flat    bool
	Members []Param
	// RequiredWithOthers says that a member of a flat body, which is optional, is required once another is given.
	RequiredWithOthers bool

	Encoding
	// Parts gives the encoding of members of a form or multipart body. One that
	// is not listed is in exploded form style, or JSON if it is an object.
	Parts map[string]Encoding
	// Forms, if set, are the ways to send a body that has several, best first. The value chooses among them.
	// Each has only a Schema, an Encoding and Parts. This Param's own Encoding and Parts are those of the first
	// form.
	Forms []Param
	// MemberDefaults are added to a form or other object that lacks them, as Default is to a call.
	MemberDefaults *Defaults
	// NullMembers says that an optional member of a JSON body may be null, which Swagger 2.0 has no way to say.
	NullMembers bool
}

// IsNeeded reports whether the model must give the argument.
func (p Param) IsNeeded() bool {
	return (p.Required || p.In == InPath) && p.Fixed == nil && p.Default == nil
}

// SameAs reports whether p and other set the same part of a request.
func (p Param) SameAs(other Param) bool {
	return p.In == other.In && (p.Name == other.Name || p.In == InHeader && strings.EqualFold(p.Name, other.Name))
}

// IsJSON reports whether p's value is sent as JSON, and not as fields of a form.
func (p Param) IsJSON() bool {
	return p.In == InFunc || p.In == InBody && p.MediaType == "" || IsJSONType(p.MediaType)
}

// IsJSONType reports whether a content type is JSON.
func IsJSONType(contentType string) bool {
	t := Essence(contentType)
	return strings.HasSuffix(t, "/json") || strings.HasSuffix(t, "+json")
}

// Essence returns a media type without its parameters, in lower case.
func Essence(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// Encoding says how a value is written.
type Encoding struct {
	Style   Style
	Explode bool
	// MediaType is a body's or part's content type. On a path, query or header
	// parameter, a JSON type here replaces Style.
	MediaType string
	// File says that the value, or each item of it, is shaped as FileSchema.
	File bool
	// AllowReserved says that characters such as / and :, and percent-escapes, are sent as they are.
	AllowReserved bool
	// Nested gives the style of the lists within a list, from the outermost.
	Nested []Style
}

// FileSchema describes a file that a model sends.
func FileSchema(description string) *schema.Schema {
	return &schema.Schema{
		Types:       schema.Object,
		Description: description,
		Properties: []schema.Property{
			{Name: "base64", Schema: &schema.Schema{Types: schema.String,
				Description: "The file's content, in base64."}},
			{Name: "name", Schema: &schema.Schema{Types: schema.String, Description: "The file's name."}},
			{Name: "type", Schema: &schema.Schema{Types: schema.String, Description: "The file's media type."}},
		},
		Required: []string{"base64"},
		Closed:   true,
	}
}
