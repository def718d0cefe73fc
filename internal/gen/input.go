package gen

import (
	"cmp"
	"fmt"
	"go/types"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/scan"
)

func (w *writer) input(t *tool) {
	fields := w.fields(t.arguments, "Body")
	switch t.body.Media {
	case scan.Text:
		fields += fmt.Sprintf("Body string `contentType:%q`\n", cmp.Or(t.body.ContentType, "text/plain"))
	case scan.Bytes:
		fields += fmt.Sprintf("Body %s.File\n", w.catalog)
	case scan.Form:
		fields += fmt.Sprintf("Body struct {\n%s} `contentType:%q`\n", w.fields(t.body.Members), t.body.ContentType)
	}
	if fields != "" {
		w.printf("Input: struct {\n%s}{},\n", fields)
	}
	if t.body.Media != scan.JSON {
		return
	}
	if types.IsInterface(t.body.Type) {
		w.printf("Body: %s.RawMessage{},\n", w.importName(types.NewPackage("encoding/json", "json")))
		return
	}
	w.printf("Body: %s,\n", w.zero(t.body.Type, "*new(%s)"))
	// A decoder takes a body that lacks members, so only a validator's tag makes one required.
	required := []string{}
	for _, member := range scan.Members(t.body.Type) {
		if scan.IsRequired(member.Tag) {
			required = append(required, "requestBody."+member.Name)
		}
	}
	// A PUT may clear what it is not sent. Without Require, it needs every member that the type cannot leave out.
	if t.method != http.MethodPut || len(required) > 0 {
		w.printf("Require: %#v,\n", required)
	}
	if words := w.words("requestBody", t.body.Type, nil); words != "" {
		w.printf("Tags: map[string]string{\n%s},\n", words)
	}
}

// fields returns a struct's fields for arguments or for a form's members. None has a name that is taken.
func (w *writer) fields(arguments []*scan.Argument, taken ...string) string {
	var out strings.Builder
	for _, a := range arguments {
		name := scan.GoName(a.Name)
		for slices.Contains(taken, name) {
			name += "Value"
		}
		taken = append(taken, name)
		typ, key, value := w.typeName(a.Type.Underlying()), string(a.In), a.Name
		if a.IsFile() {
			typ = "*" + w.catalog + ".File"
		}
		if a.List {
			typ = "[]" + strings.TrimPrefix(typ, "*")
		}
		switch inForm := a.In != scan.InPath && a.In != scan.InQuery && a.In != scan.InHeader; {
		case inForm:
			key, value = "json", value+",omitempty"
		case a.Comma:
			value += ",comma"
		}
		doc := a.Doc
		if a.Default != "" { // in words, because a default in a tag is sent
			doc = strings.TrimSpace(fmt.Sprintf("%s Default: %s.", doc, a.Default))
		}
		required := map[bool]string{true: "true"}[a.Required && a.In != scan.InPath]
		fmt.Fprintf(&out, "%s %s %s\n", name, typ,
			tag(key, value, "required", required, "format", a.Format, "enum", w.enum(a.Type), "doc", doc))
	}
	return out.String()
}

// tag returns a struct tag, quoted, of the pairs that have a value.
func tag(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			parts = append(parts, pair[0]+":"+strconv.Quote(pair[1]))
		}
	}
	return quote(strings.Join(parts, " "))
}

func quote(s string) string {
	if strconv.CanBackquote(s) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}

// enum returns the value of the tag enum, or "" if the tag cannot hold t's values.
func (w *writer) enum(t types.Type) string {
	values := w.api.Enum(t)
	for _, v := range values {
		if v != strings.TrimSpace(v) || strings.Contains(v, ",") {
			return ""
		}
	}
	return strings.Join(slices.DeleteFunc(values, func(v string) bool { return v == "" }), ",")
}

// words returns entries of Tool.Tags for the comments and the enums of t's members.
func (w *writer) words(path string, t types.Type, outer []types.Type) string {
	t = item(t)
	if len(outer) == 2 || slices.ContainsFunc(outer, func(o types.Type) bool { return types.Identical(o, t) }) {
		return ""
	}
	var out strings.Builder
	for _, member := range scan.Members(t) {
		hidden := member.Tag.Get("hidden") == "true" || member.Tag.Get("readOnly") == "true"
		if hidden || strings.Contains(member.Name, ".") {
			continue
		}
		doc, enum := w.api.FieldDoc(member.Field), w.enum(item(member.Field.Type()))
		if member.Tag.Get("doc")+member.Tag.Get("description") != "" {
			doc = ""
		}
		if member.Tag.Get("enum")+member.Tag.Get("enums") != "" || strings.Contains(string(member.Tag), "oneof=") {
			enum = ""
		}
		if doc+enum != "" {
			fmt.Fprintf(&out, "%q: %s,\n", path+"."+member.Name, tag("enum", enum, "doc", doc))
		}
		out.WriteString(w.words(path+"."+member.Name, member.Field.Type(), append(outer, t)))
	}
	return out.String()
}

// item returns t without its pointers and lists.
func item(t types.Type) types.Type {
	for range 4 {
		if p, ok := t.Underlying().(*types.Pointer); ok {
			t = p.Elem()
		} else if s, ok := t.Underlying().(*types.Slice); ok && !scan.EncodesItself(t) {
			t = s.Elem()
		}
	}
	return t
}
