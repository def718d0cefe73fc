package gotype

import (
	"cmp"
	"fmt"
	"mime"
	"reflect"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
)

func (r Reader) body(owner reflect.Type, f reflect.StructField) (*tool.Param, error) {
	m, shown := r.Walker.Field(owner, f, Input, f.Type.Kind() != reflect.Pointer)
	if !shown {
		return nil, nil
	}
	p := &tool.Param{Name: tool.BodyArg, In: tool.InBody, Required: m.Required, Schema: m.Schema, Mask: Mask(f.Type)}
	t, declared := indirect(f.Type), f.Tag.Get("contentType")
	p.File = t == r.File
	if p.File {
		p.MediaType = cmp.Or(declared, "application/octet-stream")
	} else {
		p.MediaType = cmp.Or(declared, "application/json")
	}
	if !p.File && strings.Contains(declared, ",") {
		return p, setJSONForms(p, declared)
	}
	mediaType, _, err := mime.ParseMediaType(p.MediaType)
	switch {
	case err != nil || !strings.Contains(mediaType, "/"):
		return nil, fmt.Errorf("tag contentType:%q is not a media type; correct it", declared)
	case p.File, mediaType == "application/json", strings.HasSuffix(mediaType, "+json"):
		return p, nil
	case mediaType == formType, mediaType == multipartType:
		if m.Schema.Types&schema.Object == 0 {
			return nil, fmt.Errorf("a body of type %s must be a struct or a map", mediaType)
		}
		if mediaType == multipartType && t.Kind() == reflect.Struct {
			p.Parts = r.fileParts(t)
		}
		if len(formNames(t)) > 0 {
			nameAsForm(p, t)
		}
	case m.Schema.Types&schema.String == 0 || m.Schema.ContentEncoding != "":
		return nil, fmt.Errorf("a body of type %s must be a string or a toolcatalog.File", mediaType)
	}
	return p, nil
}

// setJSONForms gives p a form for each of the listed types. A JSON Patch comes last, and takes a list of operations.
func setJSONForms(p *tool.Param, declared string) error {
	var plain, patches []tool.Param
	for name := range strings.SplitSeq(declared, ",") {
		form := tool.Param{Schema: p.Schema, Encoding: tool.Encoding{MediaType: strings.TrimSpace(name)}}
		if _, _, err := mime.ParseMediaType(form.MediaType); err != nil || !tool.IsJSONType(form.MediaType) {
			return fmt.Errorf("tag contentType:%q lists a type that is not JSON; give that one alone", declared)
		}
		if tool.IsJSONPatch(form.MediaType) {
			patches = append(patches, form)
		} else {
			plain = append(plain, form)
		}
	}
	p.Forms = slices.Concat(plain, patches)
	p.Encoding = p.Forms[0].Encoding
	return nil
}

func (r Reader) fileParts(t reflect.Type) map[string]tool.Encoding {
	parts := map[string]tool.Encoding{}
	// A walker of its own, because the problems have been reported once.
	for _, m := range New(nil).Members(t) {
		part := indirect(m.Type)
		if part.Kind() == reflect.Slice {
			part = indirect(part.Elem())
		}
		if part == r.File {
			parts[m.Name] = tool.Encoding{File: true, Explode: true, MediaType: m.Tag.Get("contentType")}
		}
	}
	return parts
}
