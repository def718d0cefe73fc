package scan

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A binder fills a struct from a request.
type binder struct {
	// tags gives the struct tag that it reads for each place.
	tags map[Place]string
	// untagged says that a field without the tag is read under its own name.
	untagged bool
	// body says that it decodes the body. either says that it decodes the body
	// only if the method has one, and otherwise reads the query.
	body, either bool
}

var (
	jsonBinder  = binder{body: true}
	queryBinder = binder{tags: map[Place]string{InQuery: "form"}, untagged: true}
	ginBinder   = binder{tags: queryBinder.tags, untagged: true, either: true}
	pathBinder  = binder{tags: map[Place]string{InPath: "uri"}}
	echoBinder  = binder{tags: map[Place]string{InPath: "param", InQuery: "query"}, either: true}
	headBinder  = binder{tags: map[Place]string{InHeader: "header"}}
)

// binders are the methods of gin's context that bind. Echo's Bind is echoBinder.
var binders = map[string]binder{
	"BindJSON": jsonBinder, "ShouldBindJSON": jsonBinder, "ShouldBindBodyWithJSON": jsonBinder,
	"BindQuery": queryBinder, "ShouldBindQuery": queryBinder, "BindUri": pathBinder, "ShouldBindUri": pathBinder,
	"BindHeader": headBinder, "ShouldBindHeader": headBinder, "Bind": ginBinder, "ShouldBind": ginBinder,
	"BindWith": ginBinder, "MustBindWith": ginBinder, "ShouldBindWith": ginBinder, "ShouldBindBodyWith": ginBinder,
}

// decoders are the functions that take a struct, and values or echo's context.
var decoders = map[string]binder{
	"github.com/gorilla/schema.Decoder.Decode":     {tags: map[Place]string{InQuery: "schema"}, untagged: true},
	"github.com/go-playground/form.Decoder.Decode": queryBinder,

	echoPackage + ".DefaultBinder.Bind":            echoBinder,
	echoPackage + ".DefaultBinder.BindBody":        jsonBinder,
	echoPackage + ".BindBody":                      jsonBinder,
	echoPackage + ".DefaultBinder.BindQueryParams": {tags: map[Place]string{InQuery: "query"}},
	echoPackage + ".BindQueryParams":               {tags: map[Place]string{InQuery: "query"}},
	echoPackage + ".DefaultBinder.BindPathParams":  {tags: map[Place]string{InPath: "param"}},
	echoPackage + ".BindPathValues":                {tags: map[Place]string{InPath: "param"}},
	echoPackage + ".DefaultBinder.BindHeaders":     headBinder,
	echoPackage + ".BindHeaders":                   headBinder,
}

// bindCall simulates a call of one of the binders.
func (m *machine) bindCall(b binder, c *call) {
	if packageOf(c.declared) == echoPackage {
		b = echoBinder
	}
	m.fill(b, c.arg(0), c.pos)
}

// decodeCall simulates a call of one of the decoders.
func (m *machine) decodeCall(b binder, c *call) {
	target, source := c.arg(0), c.arg(1)
	if target.kind == isContext {
		target, source = source, target
	}
	if from := source.find(isValues); from != nil {
		b.tags = map[Place]string{from.place(): b.tags[InQuery]}
	} else if source.kind != isContext {
		m.skip(c)
		return
	}
	m.fill(b, target, c.pos)
}

// bindValue simulates a method of echo's ValueBinder, such as MustInt("page", &page).
func (m *machine) bindValue(in Place, c *call) {
	if len(c.args) < 2 {
		return
	}
	t := deref(c.args[1].typ)
	if a := m.read(in, c.args[0], stringType, c.pos).argument; a != nil {
		if a.List = is[*types.Slice](t); a.List {
			t = elementOf(t)
		}
		if a.Required = strings.HasPrefix(c.declared.Name(), "Must"); is[*types.Basic](t) {
			a.parsedAs(scalar(t, ""))
		}
	}
	m.forget(c.args[1], 1)
}

func (m *machine) fill(b binder, target *value, pos token.Pos) {
	x := m.exchange
	inBody := b.body || b.either && x.takesBody()
	for _, option := range target.options() {
		t := pointee(option)
		s, isStruct := t.Underlying().(*types.Struct)
		if inBody && isStruct && b.either && hasTag(s, "form") && !hasTag(s, "json") {
			m.bindFields(s, inForm, "form", b.untagged, pos)
			b.tags, inBody = map[Place]string{InPath: b.tags[InPath]}, false
		}
		// The body of a DELETE is decoded too, which matters if the struct takes nothing else.
		inBody = inBody || b.either && x.method == "DELETE" && isStruct &&
			!slices.ContainsFunc(slices.Collect(maps.Values(b.tags)), func(key string) bool { return hasTag(s, key) })
		if name := onlyInBody(t, b); b.either && x.method == "DELETE" && !inBody && name != "" {
			m.doubt(BodyPart, pos, "only a body can fill the member %q, and a DELETE seldom has one", name)
		}
		for _, in := range []Place{InPath, InQuery, InHeader, inForm, inEither} {
			tag := b.tags[in]
			if tag == "" || in == InQuery && inBody {
				continue
			}
			if isStruct {
				m.bindFields(s, in, tag, b.untagged, pos)
			} else if !inBody {
				m.doubt(values(in, t).part(), pos, "the type that the %s is bound to cannot be told", in)
			}
		}
	}
	if inBody {
		m.decodeJSON(target, pos)
	}
	m.forget(target, 4)
}

// onlyInBody returns the first member of t that has a json tag and none that the binder reads, or "".
func onlyInBody(t types.Type, b binder) string {
	for _, member := range Members(t) {
		tagged := func(key string) bool { return member.Tag.Get(key) != "" }
		if tagged("json") && !slices.ContainsFunc(slices.Collect(maps.Values(b.tags)), tagged) {
			return member.Name
		}
	}
	return ""
}

// pointee returns the type that a decoder fills when it is given v.
func pointee(v *value) types.Type {
	if v.kind == isPointer && types.IsInterface(deref(v.typ)) && is[*types.Pointer](v.target.value.typ) {
		return pointee(v.target.value)
	}
	t := v.typ
	for is[*types.Pointer](t) && deref(t) != t {
		t = deref(t)
	}
	return t
}

func hasTag(s *types.Struct, key string) bool {
	for i := range s.NumFields() {
		inner, embedded := deref(s.Field(i).Type()).Underlying().(*types.Struct)
		_, tagged := reflect.StructTag(s.Tag(i)).Lookup(key)
		if tagged || embedded && s.Field(i).Embedded() && hasTag(inner, key) {
			return true
		}
	}
	return false
}

func (m *machine) bindFields(s *types.Struct, in Place, key string, untagged bool, pos token.Pos) {
	for i := range s.NumFields() {
		field, tag := s.Field(i), reflect.StructTag(s.Tag(i))
		options := strings.Split(tag.Get(key), ",")
		t := deref(field.Type())
		inner, nested := t.Underlying().(*types.Struct)
		nested = nested && !isScalar(t) && !isNamed(t, "mime/multipart", "FileHeader")
		switch {
		case options[0] == "-" || !field.Exported() && !field.Embedded():
			continue
		case nested && options[0] == "" && (field.Embedded() || key != "schema" && t == field.Type()):
			m.bindFields(inner, in, key, untagged, pos)
			continue
		case options[0] == "" && !untagged:
			continue
		}
		list := is[*types.Slice](t) && !isScalar(t)
		if list {
			t = deref(elementOf(t))
		}
		file := isNamed(t, "mime/multipart", "FileHeader")
		if !file && !isScalar(t) {
			if options[0] != "" {
				m.doubt(values(in, t).part(), pos, "how a client writes the %s value %q cannot be told", in, options[0])
			}
			continue
		}
		a := m.exchange.argument(in, cmp.Or(options[0], field.Name()))
		a.bound, a.List, a.file, a.Doc = true, list, file, m.FieldDoc(field)
		a.Incidental = options[0] == "" && (hasTag(s, key) || tag.Get("json") == "-")
		a.Comma = list && tag.Get("collection_format") == "csv"
		a.Required = IsRequired(tag) || slices.Contains(options[1:], "required")
		a.Type, a.Format = scalar(t, tag)
		for _, option := range options[1:] {
			if rest, ok := strings.CutPrefix(option, "default"); ok && rest != "" {
				a.Default = rest[1:]
			}
		}
	}
}

// isScalar reports whether a binder reads a t from one piece of text.
func isScalar(t types.Type) bool {
	return is[*types.Basic](t) || methodOf(t, "UnmarshalText") != nil || methodOf(t, "UnmarshalParam") != nil
}

// scalar returns the type and format of the text that a binder reads a t from.
func scalar(t types.Type, tag reflect.StructTag) (types.Type, string) {
	_, name := typeName(t)
	switch {
	case isNamed(t, "time", "Time") && tag.Get("time_format") != "":
		return stringType, timeFormats[tag.Get("time_format")]
	case isNamed(t, "time", "Time"):
		return stringType, "date-time"
	case name == "UUID":
		return stringType, "uuid"
	case isBasic(t, types.IsString):
		return t, ""
	case methodOf(t, "UnmarshalText") != nil || methodOf(t, "UnmarshalParam") != nil || name == "Duration":
		return stringType, ""
	}
	return t.Underlying(), ""
}

// IsRequired reports whether a validator's tag says that a field is required.
func IsRequired(tag reflect.StructTag) bool {
	for _, key := range []string{"binding", "validate", "valid"} {
		rules, _, _ := strings.Cut(tag.Get(key), "dive")
		if list := strings.Split(rules, ","); slices.Contains(list, "required") && !slices.Contains(list, "omitempty") {
			return true
		}
	}
	return false
}

// decodeJSON records that the body is decoded into target.
func (m *machine) decodeJSON(target *value, pos token.Pos) {
	for _, option := range target.options() {
		t := pointee(option)
		if option.kind == isNil && types.IsInterface(t) {
			continue
		}
		if types.IsInterface(t) && option.kind != isPointer || t == invalidType {
			m.doubt(BodyPart, pos, "the type that the body is decoded into cannot be told")
			continue
		}
		m.noteBody(Payload{Media: JSON, Type: t}, pos)
	}
	m.forget(target, 4)
	for _, option := range target.options() {
		if option.kind == isObject {
			option.object.keys = nil
		}
	}
}

func (m *machine) noteBody(p Payload, pos token.Pos) {
	if !m.failing {
		p.pos = m.handlerSite(pos)
		m.exchange.bodies = append(m.exchange.bodies, p)
	}
}

// rawBody returns the body that a package reads by itself.
func rawBody(pkg string) Payload {
	if pkg == "encoding/xml" {
		return Payload{Media: Text, ContentType: "application/xml"}
	}
	return Payload{Media: Bytes}
}
