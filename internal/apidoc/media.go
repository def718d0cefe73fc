package apidoc

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

const (
	jsonType      = "application/json"
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

// media is one form that a body can take.
type media struct {
	name     string
	schema   *node
	encoding *node
	item     *node // the itemSchema
}

// essence returns a media type without its parameters, in lower case.
func essence(mediaType string) string {
	first, _, _ := strings.Cut(mediaType, ",")
	return tool.Essence(first)
}

func isJSON(mediaType string) bool { return tool.IsJSONType(essence(mediaType)) }

func isText(mediaType string) bool {
	e := essence(mediaType)
	return strings.HasPrefix(e, "text/") || strings.Contains(e, "json") || slices.ContainsFunc(
		[]string{"/xml", "+xml", "yaml", "/graphql", "/sql", "/jwt", "/javascript"},
		func(suffix string) bool { return strings.HasSuffix(e, suffix) })
}

// isAny reports whether a media type, in effect, names none.
func isAny(mediaType string) bool {
	e := essence(mediaType)
	return e == "*/*" || e == "application/*" || !strings.Contains(e, "/")
}

// contents returns the forms of an OpenAPI 3 body.
func (d *Document) contents(body *node) []media {
	var all []media
	for entry := range body.Get("content").Members() {
		n := d.lookup(entry)
		all = append(all, media{entry.Name, n.Get("schema"), n.Get("encoding"), n.Get("itemSchema")})
	}
	return all
}

// mediaTypes returns what a Swagger 2.0 operation consumes or produces.
func (op *Operation) mediaTypes(keyword string) []string {
	return texts(cmp.Or(op.node.Get(keyword), op.doc.root.Get(keyword)))
}

// swaggerContents returns the forms of a Swagger 2.0 body.
func (op *Operation) swaggerContents(keyword string, s *node) []media {
	var all []media
	for _, name := range op.mediaTypes(keyword) {
		all = append(all, media{name: name, schema: s})
	}
	if all == nil {
		return []media{{name: "*/*", schema: s}}
	}
	return all
}

func isBinary(flat *schema.Schema) bool {
	return flat.Format == "binary" && flat.Types&^schema.Null&^schema.String == 0 || flat.Format == "file"
}

// output describes the successful replies.
func (op *Operation) output() tool.Output {
	var out tool.Output
	d := op.doc
	for entry := range d.lookup(op.node.Get("responses")).Members() {
		if len(entry.Name) != 3 || entry.Name[0] != '2' {
			continue
		}
		response := d.lookup(entry)
		forms := d.contents(response)
		if s := response.Get("schema"); s.Is(jsontree.Object) {
			forms = op.swaggerContents("produces", s)
		} else if d.swagger && entry.Name != "204" { // a body may go undescribed
			out.MediaTypes = append(out.MediaTypes, op.mediaTypes("produces")...)
		}
		if len(forms) == 0 || entry.Name == "204" || entry.Name == "205" || op.Method == http.MethodHead {
			out.NoContent = true
			out.Undescribed = out.Undescribed ||
				entry.Name != "204" && entry.Name != "205" && op.Method != http.MethodHead
			continue
		}
		for _, m := range forms {
			if out.Schema == nil && m.schema != nil && (isJSON(m.name) || isAny(m.name)) {
				s := d.reader.Read(m.schema)
				flat := d.cleaner.Flat(s)
				// Under */*, a string is as likely to be plain text.
				if !isBinary(flat) && (flat.Types != 0 || flat.AnyOf != nil) &&
					(isJSON(m.name) || flat.Types != schema.String) {
					out.Schema = s
					if isAny(m.name) {
						m.name = jsonType
					}
				}
			}
			out.MediaTypes = append(out.MediaTypes, m.name)
		}
	}
	var distinct []string
	for _, name := range out.MediaTypes {
		name = strings.TrimSpace(name)
		if wellFormed(name) && !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	out.MediaTypes = distinct
	return out
}
