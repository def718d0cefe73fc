package gotype

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// A binding says what the gin and echo tags of a bind struct mean on one route.
type binding struct {
	wildcards   []route.Wildcard
	formIsQuery bool // no form can be sent as the body
	isBodyToo   bool // the input's type is also the body's
}

func (r Reader) binding(method, path string, input reflect.Type) binding {
	var b binding
	if pattern, err := route.Parse(path); err == nil { // the tool's check reports a wrong one
		b.wildcards = pattern.Wildcards()
	}
	b.isBodyToo = r.Body != nil && indirect(r.Body) == input
	body, hasField := input.FieldByName("Body")
	hasJSON := r.Body != nil || hasField && tool.IsJSONType(cmp.Or(body.Tag.Get("contentType"), "application/json"))
	b.formIsQuery = hasJSON && !b.isBodyToo ||
		method == http.MethodGet || method == http.MethodHead || method == http.MethodDelete
	return b
}

// place returns where a tag of gin or echo puts f, and that tag's key. Both are "" if none does.
func (b binding) place(f reflect.StructField) (in tool.Location, key string) {
	for _, key := range []string{"uri", "param"} {
		name, _, _ := strings.Cut(f.Tag.Get(key), ",")
		if name != "" && slices.ContainsFunc(b.wildcards, func(w route.Wildcard) bool { return w.Name == name }) {
			return tool.InPath, key
		}
	}
	if _, ok := f.Tag.Lookup("form"); ok && b.formIsQuery && f.Tag.Get("json") != "-" {
		return tool.InQuery, "form"
	}
	return "", ""
}

// isInBody reports whether f, a field of the body's type, is a member of the body and not a parameter.
func (b binding) isInBody(f reflect.StructField) bool {
	places := tagged(f)
	if in, _ := b.place(f); in == tool.InPath {
		places = append(places, in)
	}
	if name := f.Tag.Get("json"); name == "" || name == "-" {
		return places == nil
	}
	// echo binds the body last, so a member would replace the path's value.
	return !b.isBodyToo || !slices.Contains(places, tool.InPath) && !slices.Contains(places, tool.InHeader)
}

// withoutParameters hides the members of body p, whose type is t, that are bound from elsewhere in the request.
func (b binding) withoutParameters(p *tool.Param, t reflect.Type) {
	if t = indirect(t); t.Kind() != reflect.Struct {
		return
	}
	for _, f := range fields(t) {
		if b.isInBody(f.StructField) {
			continue
		}
		s := *p.Schema
		isField := func(m schema.Property) bool { return m.Name == f.name }
		s.Properties = slices.DeleteFunc(slices.Clone(s.Properties), isField)
		s.Required = slices.DeleteFunc(slices.Clone(s.Required), func(name string) bool { return name == f.name })
		p.Schema = &s
		p.Mask, _ = p.Mask.With([]string{f.name}, nil) // nothing is fixed yet
	}
}

// translate returns f with Portico's tags for those of gin or echo, unless its own give it a place. Its type becomes
// the one that is sent, if gin parses it from another.
func (b binding) translate(f reflect.StructField) (reflect.StructField, error) {
	in, key := b.place(f)
	if in == "" || tagged(f) != nil || f.Name == "Body" && in == tool.InQuery {
		return f, nil
	}
	words := strings.Split(f.Tag.Get(key), ",")
	name, more := words[0], ""
	switch style := f.Tag.Get("collection_format"); style {
	case "csv":
		name += ",comma"
	case "ssv", "tsv", "pipes":
		return f, fmt.Errorf("collection_format %q is not read; use csv or multi", style)
	}
	if slices.Contains(words[1:], "omitempty") {
		name += ",omitempty"
	}
	for _, option := range words[1:] {
		value, isDefault := strings.CutPrefix(option, "default=")
		if isDefault && f.Type.Kind() == reflect.Slice {
			value = strings.ReplaceAll(value, ";", ",")
		}
		if isDefault && value != "" {
			more += fmt.Sprintf(" default:%q", value)
		}
	}
	if sample := ginText(f, sampleOf(f.Type)); key != "param" && sample != "" {
		f.Type, more = reflect.TypeFor[parsedText](), more+describeGinText(f, sample)
	}
	f.Tag = reflect.StructTag(fmt.Sprintf("%s:%q %s%s", in, name, f.Tag, more))
	return f, nil
}

// formNames maps the JSON names of the fields of t, a form body, to those in their form tags.
func formNames(t reflect.Type) map[string]string {
	if t = indirect(t); t.Kind() != reflect.Struct {
		return nil
	}
	names := map[string]string{}
	for _, f := range fields(t) {
		if name, _, _ := strings.Cut(f.Tag.Get("form"), ","); name != "" && name != f.name {
			names[f.name] = name
		}
	}
	return names
}

// nameAsForm gives the members of p, a form body of type t, the names in their form tags, and drops those tagged "-".
func nameAsForm(p *tool.Param, t reflect.Type) {
	names, s := formNames(t), *p.Schema
	s.Properties, s.Required = nil, nil
	parts := map[string]tool.Encoding{}
	for _, m := range p.Schema.Properties {
		name := cmp.Or(names[m.Name], m.Name)
		if name == "-" {
			continue
		}
		s.Properties = append(s.Properties, schema.Property{Name: name, Schema: m.Schema})
		if slices.Contains(p.Schema.Required, m.Name) {
			s.Required = append(s.Required, name)
		}
		if part, ok := p.Parts[m.Name]; ok {
			parts[name] = part
		}
	}
	p.Schema, p.Parts = &s, parts
	if p.Mask != nil {
		mask := schema.Mask{Members: slices.Clone(p.Mask.Members)} // nothing is fixed yet
		for i, m := range mask.Members {
			mask.Members[i].Name = cmp.Or(names[m.Name], m.Name)
		}
		p.Mask = &mask
	}
}

// parsedText stands for a time or a duration that gin parses from text.
type parsedText string

func (parsedText) JSONSchema() []byte { return []byte(`{"type":"string"}`) }

func sampleOf(t reflect.Type) any {
	switch indirect(t) {
	case reflect.TypeFor[time.Time]():
		return text.SampleTime
	case reflect.TypeFor[time.Duration]():
		return 90 * time.Minute
	}
	return nil
}

func describeGinText(f reflect.StructField, sample string) (tags string) {
	layout := f.Tag.Get("time_format")
	if format := layouts[layout]; format != "" {
		return fmt.Sprintf(" format:%q", format)
	}
	if strings.HasPrefix(strings.ToLower(layout), "unix") {
		return fmt.Sprintf(` pattern:"^-?[0-9]+$" description:"Unix time, such as %s."`, sample)
	}
	return fmt.Sprintf(" description:%q", "Written like "+sample+".")
}

// ginText returns the value of f as gin reads it from a path or query, or "" if that is as JSON writes it.
func ginText(f reflect.StructField, value any) string {
	if d, ok := value.(time.Duration); ok {
		return d.String()
	}
	t, ok := value.(time.Time)
	if !ok {
		return ""
	}
	layout := f.Tag.Get("time_format")
	units := map[string]int64{
		"unix": t.Unix(), "unixmilli": t.UnixMilli(), "unixmicro": t.UnixMicro(), "unixnano": t.UnixNano(),
	}
	if n, ok := units[strings.ToLower(layout)]; ok {
		return fmt.Sprint(n)
	}
	return t.Format(layout)
}
