package apidoc

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// takesForm reports whether formData goes in the body. Otherwise it goes in the query, as a browser sends it.
func (op *Operation) takesForm() bool {
	return op.Method != http.MethodGet && op.Method != http.MethodHead
}

// body returns the Param for the request's body, if it has one.
func (op *Operation) body(declared []parameter) ([]tool.Param, error) {
	d := op.doc
	n, err := d.follow(op.node.Get("requestBody"))
	forms := d.contents(n)
	var fields []parameter
	for _, p := range declared {
		if p.in == "body" {
			n, forms = p.node, op.swaggerContents("consumes", cmp.Or(p.Get("schema"), p.node))
		} else if p.in == "formdata" && p.name != "" && !d.isSecret(p.name, p.in) {
			fields = append(fields, p)
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the request body cannot be read: %w", err)
	case forms == nil && fields != nil && op.takesForm():
		return []tool.Param{op.formData(fields)}, nil
	case forms == nil:
		return nil, nil
	}

	slices.SortStableFunc(forms, func(a, b media) int { return cmp.Compare(d.rank(a), d.rank(b)) })
	if _, err := d.follow(forms[0].schema); err != nil {
		return nil, fmt.Errorf("the request body's schema cannot be read: %w", err)
	}
	p := op.bodyOf(forms)
	p.NullMembers = d.swagger
	p.Name, p.In, p.Required = tool.BodyArg, tool.InBody, n.Get("required").True()
	about := strings.TrimSpace(n.Get("description").Str())
	if p.MediaType != jsonType && p.Schema.Types == schema.String && about != "" {
		p.Schema = described(p.Schema, about+"\n\n"+p.Schema.Description)
	} else {
		p.Schema = described(p.Schema, about)
	}
	return []tool.Param{p}, nil
}

// rank orders the forms of a body by how well a model can fill them in, best first.
func (d *Document) rank(m media) int {
	flat := d.cleaner.Flat(d.schemaOf(m))
	structured := flat.Types == 0 || flat.Types&schema.Object != 0
	switch e := essence(m.name); {
	case e == multipartType && structured &&
		slices.ContainsFunc(flat.Properties, func(p schema.Property) bool { return d.asFile(p.Schema, "") != nil }):
		return 0
	case isBinary(flat):
		return 8
	case e == jsonType:
		return 1
	case e == "application/merge-patch+json":
		return 2
	case isJSON(e) || isAny(e):
		return 3
	case e == formType && structured:
		return 4
	case e == multipartType && structured:
		return 5
	case isText(e):
		return 6
	default:
		return 7
	}
}

func (d *Document) bodyParam(m media) tool.Param {
	s := d.schemaOf(m)
	flat := d.cleaner.Flat(s)
	structured := flat.Types == 0 || flat.Types&schema.Object != 0
	e, name := essence(m.name), strings.TrimSpace(m.name)
	if !wellFormed(name) {
		name = e
	}
	vague := strings.Contains(e, "*") || !wellFormed(name)
	as := func(s *schema.Schema, fallback string) tool.Param {
		if vague {
			name = fallback
		}
		return tool.Param{Schema: s, Encoding: tool.Encoding{MediaType: name}}
	}
	switch {
	case (isJSON(e) || isAny(e)) && !isBinary(flat):
		return as(s, jsonType)
	case (e == formType || e == multipartType) && structured:
		return d.form(s, e, m.encoding)
	case tool.IsSequenceType(e) && flat.Types == schema.Array:
		return as(s, "application/x-ndjson")
	case (isText(e) || e == formType) && (!isBinary(flat) || !vague):
		if flat.Types&^schema.Null == schema.String && !isBinary(flat) {
			return as(s, "text/plain")
		}
		return as(&schema.Schema{Types: schema.String, Description: outline(e, flat)}, "text/plain")
	case e == multipartType: // a file, in a part that the document does not name
		file := &schema.Schema{Types: schema.String, Format: "binary"}
		if flat.Types&schema.Array != 0 {
			file = &schema.Schema{Types: schema.Array, Items: file}
		}
		return d.form(&schema.Schema{Types: schema.Object,
			Properties: []schema.Property{{Name: "file", Schema: file}}, Required: []string{"file"}}, e, nil)
	default:
		vague = !wellFormed(name) || isJSON(e) // a file's own type may fill in a wildcard
		p := as(tool.FileSchema(flat.Description), "application/octet-stream")
		p.File = true
		return p
	}
}

func wellFormed(mediaType string) bool {
	e, _, err := mime.ParseMediaType(mediaType)
	return err == nil && strings.Contains(e, "/")
}

// outline describes a body that the model writes out as text, such as XML.
func outline(mediaType string, flat *schema.Schema) string {
	text := strings.TrimSpace(flat.Description + " The whole body, as " + mediaType + " text.")
	var names []string
	for _, p := range flat.Properties {
		names = append(names, p.Name)
	}
	if names != nil {
		text += " Its members: " + strings.Join(names, ", ") + "."
	}
	return text
}
