package gotype

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// Reader reads input structs. Problems with schemas are left in the Walker.
type Reader struct {
	Walker *Walker
	File   reflect.Type // the type that stands for a file
	Body   reflect.Type // the type of a JSON body that is no field of the input, if any
	// OnlyStated makes a member required only if a tag says so.
	OnlyStated bool
}

// Request is a struct that describes an HTTP request.
type Request struct {
	Params []tool.Param
	fields []reflect.StructField // of each Param, as translate gives it

	// Hidden are the query and header fields that are tagged hidden.
	Hidden       []tool.Param
	hiddenFields []reflect.StructField
}

// Reveal makes the hidden fields arguments, for a request that the host fills in.
func (r *Request) Reveal() {
	r.Params, r.fields = append(r.Params, r.Hidden...), append(r.fields, r.hiddenFields...)
	r.Hidden, r.hiddenFields = nil, nil
	tool.NameArguments(r.Params)
}

// Request reads the fields of t that are tagged path, query or header, and the
// one named Body. A nil t has none.
func (r Reader) Request(method, path string, t reflect.Type) (*Request, error) {
	req := new(Request)
	t, err := structType(cmp.Or(t, reflect.TypeFor[struct{}]()))
	if err != nil {
		return req, err
	}
	defer r.Walker.read(reading{onlyStated: r.OnlyStated})()
	var problems startup.Faults
	bound := r.binding(method, path, t)
	for _, declared := range reflect.VisibleFields(t) {
		if isInsideArgument(t, declared) || bound.isBodyToo && bound.isInBody(declared) {
			continue
		}
		f, err := bound.translate(declared)
		if err != nil {
			problems.Addf("field %s: %w", FieldName(t, f), err)
			continue
		}
		p, err := r.param(t, f)
		if err == nil && p != nil && slices.ContainsFunc(req.Params, p.SameAs) {
			p, err = nil, fmt.Errorf("another field is also the %s value %q; remove one", p.In, p.Name)
		}
		if err != nil {
			problems.Addf("field %s: %w", FieldName(t, f), err)
		}
		if p != nil {
			req.Params, req.fields = append(req.Params, *p), append(req.fields, f)
		} else if p := r.hidden(t, f); p != nil {
			req.Hidden, req.hiddenFields = append(req.Hidden, *p), append(req.hiddenFields, f)
		}
	}
	if r.Body != nil {
		p, _ := r.body(t, reflect.StructField{Name: "Body", Type: r.Body}) // only a tag can be wrong
		problems.AddIf(slices.ContainsFunc(req.Params, p.SameAs),
			"Input has a field named Body, and Body is set; keep one")
		bound.withoutParameters(p, r.Body)
		req.Params = append(req.Params, *p)
	}
	tool.NameArguments(req.Params)
	for i, f := range req.fields {
		req.Params[i].Arg = cmp.Or(f.Tag.Get("argument"), req.Params[i].Arg)
	}
	return req, problems.Err()
}

// hidden returns the parameter that f would be if it were not tagged hidden.
func (r Reader) hidden(owner reflect.Type, f reflect.StructField) *tool.Param {
	if !IsHidden(f.Tag) {
		return nil
	}
	// No model sees its schema, so problems with that do not matter.
	f.Tag, r.Walker = `hidden:"false" `+f.Tag, New(nil)
	p, _ := r.param(owner, f)
	if p == nil || p.In == tool.InPath || p.In == tool.InBody ||
		p.In == tool.InHeader && tool.IsCredentialHeader(p.Name) ||
		p.In == tool.InCookie && tool.IsCredentialCookie(p.Name) {
		return nil
	}
	return p
}

func structType(t reflect.Type) (reflect.Type, error) {
	t = indirect(t)
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the input type %s is not a struct; make it a field of one", t)
	}
	return t, nil
}

// tagged returns the places that a field's tags give it.
func tagged(f reflect.StructField) []tool.Location {
	var found []tool.Location
	for _, in := range []tool.Location{tool.InPath, tool.InQuery, tool.InHeader} {
		if _, ok := f.Tag.Lookup(string(in)); ok {
			found = append(found, in)
		}
	}
	return found
}

// locations returns the places that a field's tags and name give it.
func locations(f reflect.StructField) []tool.Location {
	found := tagged(f)
	if _, ok := f.Tag.Lookup(string(tool.InCookie)); ok && f.Tag.Get("json") != "-" {
		found = append(found, tool.InCookie)
	}
	if found == nil && f.Name == "Body" {
		found = append(found, tool.InBody)
	}
	return found
}

// isInsideArgument reports whether f is promoted from a struct that is itself
// one argument, such as an embedded Body.
func isInsideArgument(t reflect.Type, f reflect.StructField) bool {
	for depth := 1; depth < len(f.Index); depth++ {
		if locations(t.FieldByIndex(f.Index[:depth])) != nil {
			return true
		}
	}
	return false
}

// param returns nil for a field that is no argument.
func (r Reader) param(owner reflect.Type, f reflect.StructField) (*tool.Param, error) {
	in := locations(f)
	switch {
	case len(in) == 0 &&
		(!f.IsExported() || f.Anonymous && indirect(f.Type).Kind() == reflect.Struct || f.Tag.Get("json") == "-"):
		return nil, nil
	case len(in) == 0 && f.Tag.Get("json") == "" && (f.Tag.Get("form") == "-" ||
		f.Tag.Get("form") == "" && f.Tag.Get("uri")+f.Tag.Get("param") != ""):
		return nil, nil // a bind struct may serve routes with other wildcards
	case len(in) == 0 && f.Tag.Get("form") != "" && f.Tag.Get("json") == "":
		return nil, errors.New(`on this method its form tag could mean the query or the body; tag it query, or move ` +
			`it into a field named Body`)
	case len(in) == 0:
		return nil, errors.New(`it has no place in the request; tag it path, query or header, move it into a field ` +
			`named Body, or tag it json:"-". If the handler binds the body into this struct too, give it as Body too`)
	case len(in) > 1:
		return nil, fmt.Errorf("it is tagged both %s and %s; keep one", in[0], in[1])
	case !f.IsExported():
		return nil, errors.New("it is not exported; start its name with a capital letter")
	case in[0] == tool.InBody:
		return r.body(owner, f)
	}
	words := strings.Split(f.Tag.Get(string(in[0])), ",")
	name := words[0]
	option := strings.Join(slices.DeleteFunc(words[1:], func(w string) bool { return w == "omitempty" }), ",")
	if name == "-" {
		return nil, nil
	}
	use := Text
	if option == "json" {
		use = Input
	}
	m, shown := r.Walker.Field(owner, f, use, in[0] == tool.InPath)
	if !shown {
		return nil, nil
	}
	p := &tool.Param{Name: cmp.Or(name, f.Name), In: in[0], Required: m.Required, Schema: m.Schema, Mask: Mask(f.Type)}
	if p.In == tool.InPath && !p.Required {
		return p, errors.New("a path value is always required; remove the required tag")
	}
	if p.In == tool.InPath && strings.Contains(f.Tag.Get("example"), "/") {
		p.Slashes = route.SlashesEncoded
	}
	if p.In == tool.InCookie { // Request.Cookie decodes nothing
		p.Style = tool.CookieStyle
	}
	if err := setStyle(p, option); err != nil {
		return p, err
	}
	if p.In != tool.InPath {
		p.SendDefault()
	}
	return p, markPageSize(p, f.Tag)
}

func setStyle(p *tool.Param, option string) error {
	query, types := p.In == tool.InQuery, p.Schema.Types
	nested := types&schema.Object != 0 ||
		p.Schema.Items != nil && p.Schema.Items.Types&(schema.Object|schema.Array) != 0
	switch {
	case option == "json":
		p.MediaType = "application/json"
	case option == "slashes" && p.In == tool.InPath && !nested:
		p.Slashes = route.SlashesEncoded
	case option == "segments" && p.In == tool.InPath && !nested:
		p.Slashes = route.SlashesSegments
	case option == "deepObject" && query && types&schema.Object != 0:
		p.Style, p.Explode = tool.DeepObject, true
	case option == "" && nested:
		return fmt.Errorf(`its value has members, so say how they are written: %s:"%s,json", or for an object in a `+
			`query "%[2]s,deepObject"`, p.In, p.Name)
	case option == "", option == "explode" && query:
		p.Explode = query
	case option != "comma" || types&schema.Array == 0 || nested:
		return fmt.Errorf("the option %q is unknown or does not apply; use comma on a list, deepObject on an object "+
			"in a query, slashes or segments in a path, json, or omitempty", option)
	}
	return nil
}

func markPageSize(p *tool.Param, tag reflect.StructTag) (err error) {
	whole := p.Schema.Types&schema.Integer != 0
	p.PageSize, err = Flag(tag, "pageSize", whole && p.In != tool.InPath && tool.IsPageSize(p.Name))
	if p.PageSize && !whole {
		return errors.New("tag pageSize applies to an integer; remove it")
	}
	return err
}
