package scan

import (
	"go/constant"
	"go/token"
	"go/types"
	"net/http"
	"slices"
	"strings"
)

// A Place is where in a request a value is.
type Place string

// The places of arguments.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"

	inForm   Place = "form" // a member of a form body
	inEither Place = "form or query"
)

func (p Place) isForm() bool { return p == inForm || p == inEither }

// An Argument is a value of the path, the query or a header that a route reads.
type Argument struct {
	In   Place
	Name string
	// Type is the type of one value. It is string unless the code only ever parses it.
	Type types.Type
	// Format is a JSON Schema format, such as uuid.
	Format string
	// List says that the key may be repeated, and Comma that the values are joined instead.
	List, Comma bool
	// Default is the value that the code takes without it, or "".
	Default  string
	Required bool
	Doc      string
	// Incidental says that the value is read, but is not meant as an argument of the
	// route. Either it is an alternative to a header or a cookie, as a credential can
	// be, or it is an untagged field among tagged ones.
	Incidental bool

	level   int
	bound   bool // it is a field of a struct that a binder fills
	file    bool // it is a file in a form
	asText  bool // the code uses it without parsing it
	present bool // the current path has checked that the request has it
	settled bool // Default is decided
}

// Is reports whether a and b have the same place and name.
func (a *Argument) Is(b *Argument) bool { return a.In == b.In && a.Name == b.Name }

func values(in Place, t types.Type) *value {
	return &value{kind: isValues, typ: t, constant: constant.MakeString(string(in))}
}

func (v *value) place() Place { return Place(constant.StringVal(v.constant)) }

// part returns the part of a route that v's values belong to, if a doubt about them matters.
func (v *value) part() Part {
	return map[Place]Part{InQuery: QueryPart, inForm: BodyPart, inEither: BodyPart}[v.place()]
}

func derived(a *Argument, t types.Type, ifAbsent constant.Value) *value {
	return &value{kind: isDerived, typ: t, argument: a, ifAbsent: ifAbsent}
}

// presence returns a value that is true when the request has the argument that v was read from.
func presence(v *value) *value {
	if v.argument == nil {
		return unknown(types.Typ[types.Bool])
	}
	return derived(v.argument, types.Typ[types.Bool], constant.MakeBool(false))
}

// argument returns the record of an argument, which it makes at the first read.
func (x *exchange) argument(in Place, name string) *Argument {
	if in == InHeader {
		name, x.peeked[x.level] = http.CanonicalHeaderKey(name), true
	}
	i := slices.IndexFunc(x.arguments, func(a *Argument) bool { return a.In == in && a.Name == name })
	if i < 0 {
		i, x.arguments = len(x.arguments), append(x.arguments, &Argument{In: in, Name: name})
	}
	a := x.arguments[i]
	if x.level >= a.level {
		a.level, a.Incidental = x.level, false
	}
	return a
}

// read returns the argument that key names, as a string or a list of them.
func (m *machine) read(in Place, key *value, t types.Type, pos token.Pos) *value {
	return key.each(func(key *value) *value {
		if key.kind != isConstant {
			m.doubt(values(in, t).part(), pos, "the name of a %s value is not a constant", in)
			return unknown(t)
		}
		if key.text() == "" {
			return unknown(t)
		}
		v := &value{kind: isArgument, typ: t, argument: m.exchange.argument(in, key.text())}
		if isBasic(t, types.IsString) && in != InPath {
			v.ifAbsent = constant.MakeString("")
		}
		return v
	})
}

// usedAsText records that the code takes these values as they are.
func (m *machine) usedAsText(used ...*value) {
	for _, v := range used {
		raw := v.find(isArgument)
		if raw == nil {
			continue
		}
		raw.argument.List = raw.argument.List || is[*types.Slice](raw.typ)
		if m.failing {
			m.quoted = append(m.quoted, raw.argument)
		} else {
			raw.argument.asText = true
		}
	}
}

// handleError runs a code path that handles an error. If the path uses an
// argument, it is assumed only to quote it in a refusal. The exception is a
// path that recovers, such as one that tries a value as a number and then as a
// name.
func (m *machine) handleError(path func()) {
	if m.failing {
		path()
		return
	}
	f, failure := m.frame, m.frame.failures
	m.failing, m.quoted = true, nil
	path()
	recovers := m.exchange != nil && f.failures == failure && m.succeeds()
	for _, a := range m.quoted {
		a.asText = a.asText || recovers
	}
	m.failing = false
}

func (a *Argument) parsedAs(t types.Type, format string) {
	switch {
	case a.Type == nil:
		a.Type, a.Format = t, format
	case isBasic(a.Type, types.IsInteger) && isBasic(t, types.IsInteger):
		return
	case !types.Identical(a.Type, t) || a.Format != format:
		a.asText = true
	}
}

// noteComparison records that x is compared with the constant y.
func (m *machine) noteComparison(x, y *value) {
	word := y.text()
	if x.kind == isMethod && !slices.Contains(m.exchange.compared, word) {
		m.exchange.compared = append(m.exchange.compared, word)
	}
	raw := x.find(isArgument)
	switch {
	case raw == nil || word == "":
		return
	case word == "true" || word == "false":
		raw.argument.parsedAs(types.Typ[types.Bool], "")
	case word != "1" && word != "0":
		m.usedAsText(raw)
	}
}

// setDefault records what stands in for the argument when it is absent. The
// first such value decides.
func (a *Argument) setDefault(v *value) {
	if a.settled || a.present {
		return
	}
	a.settled = true
	if v.kind != isConstant {
		return
	}
	a.Default = v.constant.String()
	if v.constant.Kind() == constant.String {
		a.Default = v.text()
	}
}

// defaultFrom looks for the argument's default where two code paths meet. On
// the first path the request lacks the argument. The default is what a variable
// holds there, if it holds the argument on the second path.
func (a *Argument) defaultFrom(j *junction) {
	for _, before := range j.cells {
		without, with := j.outcomes[0][before.cell], j.outcomes[1][before.cell]
		if without == nil {
			without = before.value
		}
		if with == nil {
			with = before.value
		}
		if without != nil && with != nil && with.source() == a && without.source() != a && !isError(with.typ) {
			a.setDefault(without)
		}
	}
}

// finish settles the type, and drops a default that says nothing or does not suit it.
func (a *Argument) finish() {
	if a.Type == nil || a.asText && !a.bound {
		a.Type, a.Format = stringType, ""
	}
	if isBasic(a.Type, types.IsBoolean) != (a.Default == "true" || a.Default == "false") || a.Default == "false" ||
		a.Default == "0" || a.List || a.In == InPath ||
		isBasic(a.Type, types.IsNumeric) && strings.Trim(a.Default, "-.0123456789") != "" {
		a.Default = ""
	}
	a.Required = a.Required || a.In == InPath
}

// isParsed reports whether t is a type that an argument's text may be parsed into.
func isParsed(t types.Type) bool {
	if is[*types.Slice](t) {
		t = elementOf(t)
	}
	t = deref(t)
	return is[*types.Basic](t) || is[*types.Array](t) || isNamed(t, "time", "Time")
}

// parsers are the functions that give an argument its type. Those in package
// time take the text as their last parameter, and the others as their first.
var parsers = map[string]struct {
	kind   types.BasicKind
	format string
}{
	"strconv.Atoi": {kind: types.Int}, "strconv.ParseInt": {kind: types.Int64},
	"strconv.ParseUint": {kind: types.Uint64}, "strconv.ParseFloat": {kind: types.Float64},
	"strconv.ParseBool": {kind: types.Bool},

	"github.com/spf13/cast.ToInt": {kind: types.Int}, "github.com/spf13/cast.ToInt64": {kind: types.Int64},
	"github.com/spf13/cast.ToUint": {kind: types.Uint64}, "github.com/spf13/cast.ToBool": {kind: types.Bool},

	"uuid.Parse":                       {types.String, "uuid"},
	"github.com/google/uuid.Parse":     {types.String, "uuid"},
	"github.com/google/uuid.MustParse": {types.String, "uuid"},
	"github.com/gofrs/uuid.FromString": {types.String, "uuid"},

	"time.Parse": {kind: types.String},
}

var timeFormats = map[string]string{
	"2006-01-02T15:04:05Z07:00": "date-time", "2006-01-02T15:04:05.999999999Z07:00": "date-time", "2006-01-02": "date",
}

// parse simulates a call of one of the parsers.
func (m *machine) parse(name string, c *call) *value {
	parser, input := parsers[name], c.arg(0)
	if name == "time.Parse" {
		parser.format, input = timeFormats[c.arg(0).text()], c.arg(1)
	}
	raw := input.find(isArgument)
	if raw == nil {
		return nil
	}
	raw.argument.parsedAs(types.Typ[parser.kind], parser.format)
	parsed, failed := derived(raw.argument, c.firstResult(), nil), derived(raw.argument, errorType, nil)
	if sameConstant(input.ifAbsent, constant.MakeString("")) {
		parsed.ifAbsent, failed.ifAbsent = zero(c.firstResult()).constant, constant.MakeBool(true)
	}
	if _, withError := c.result.(*types.Tuple); withError {
		return tuple(parsed, failed)
	}
	return parsed
}
