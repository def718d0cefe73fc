package scan

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/portico/portico/internal/route"
)

// Findings are what [API.Check] has found.
type Findings struct {
	// Checked counts the annotations and the calls of toolcatalog.Call.
	Checked int      `json:"checked"`
	Faults  []string `json:"faults"`
	// Unsure are the things that could not be checked.
	Unsure []string `json:"unsure"`
}

func (f Findings) String() string {
	var out strings.Builder
	for _, fault := range f.Faults {
		fmt.Fprintln(&out, fault)
	}
	for _, doubt := range f.Unsure {
		fmt.Fprintln(&out, "not checked:", doubt)
	}
	fmt.Fprintf(&out, "Annotations and calls: %d. Faults: %d.\n", f.Checked, len(f.Faults))
	return out.String()
}

// A claim is what an annotation or a Call says of a route.
type claim struct {
	what         string
	pos          token.Pos
	method, path string
	// input and body are nil if there is none.
	input, body types.Type
}

// Check compares the host's hand-written annotations, and its calls of
// toolcatalog.Call, with the routes and with what their handlers read.
func (api *API) Check() Findings {
	c := &checker{API: api, Findings: Findings{Faults: []string{}, Unsure: []string{}}}
	for _, claim := range slices.Concat(api.annotated(), api.called()) {
		c.claim = claim
		c.Checked++
		c.check()
	}
	c.Faults = append([]string{}, unique(c.Faults)...)
	return c.Findings
}

func (api *API) annotated() []claim {
	var claims []claim
	for _, a := range api.annotations {
		made := claim{what: "a tool", pos: a.pos, method: a.method, path: a.path, input: anyType}
		if a.tool.kind == isObject {
			field := func(name string) types.Type {
				c := a.tool.object.cells[name]
				if c == nil || c.value.kind == isNil && (isAny(c.value.typ) || is[*types.Basic](c.value.typ)) {
					return nil
				}
				return c.value.typ
			}
			made.input, made.body = field("Input"), field("Body")
			if name := a.tool.object.cells["Name"]; name != nil && name.value.kind == isConstant {
				made.what = "the tool " + name.value.text()
			}
		}
		claims = append(claims, made)
	}
	return claims
}

func (api *API) called() []claim {
	var claims []claim
	for _, d := range api.own {
		for n := range ast.Preorder(d.node) {
			e, ok := n.(*ast.CallExpr)
			if !ok || len(e.Args) < 3 {
				continue
			}
			info := d.pkg.Info
			if fn := calleeOf(info, e); fn == nil || funcName(fn) != CatalogPackage+".Call" {
				continue
			}
			made := claim{what: "Call", pos: e.Pos(), path: gap}
			if pattern := info.Types[e.Args[1]].Value; pattern != nil {
				made.method, made.path = route.Split(constant.StringVal(pattern))
			}
			if !info.Types[e.Args[2]].IsNil() {
				made.input = info.TypeOf(e.Args[2])
			}
			claims = append(claims, made)
		}
	}
	return claims
}

type checker struct {
	*API
	Findings
	claim
}

// report records a fault. If the scan has doubts that are relevant to it, it is recorded only as
// unsure.
func (c *checker) report(doubts []Doubt, format string, args ...any) {
	sentence := fmt.Sprintf("%s: %s: %s", c.Position(c.pos), c.what, fmt.Sprintf(format, args...))
	if len(doubts) == 0 {
		c.Faults = append(c.Faults, sentence)
	} else {
		c.Findings.Unsure = append(c.Findings.Unsure, fmt.Sprintf("%s (%s)", sentence, doubts[0]))
	}
}

func (c *checker) check() {
	if strings.Contains(c.method+c.path, gap) {
		c.Findings.Unsure = append(c.Findings.Unsure, c.Position(c.pos)+": the pattern is not a constant")
		return
	}
	r := c.Find(c.method, c.path)
	if r == nil {
		doubts, patterns := slices.Clone(c.API.Unsure), []string{}
		for _, r := range c.Routes {
			patterns = append(patterns, r.Pattern())
			if fixed, _, open := strings.Cut(r.Path, "{?}"); open && strings.HasPrefix(c.path, fixed) ||
				len(r.Doubts(BasePart)) > 0 && strings.HasSuffix(skeleton(c.path), skeleton(r.Path)) {
				doubts = append(doubts, r.Doubts(RoutePart, BasePart)...)
			}
		}
		pattern := c.method + " " + c.path
		c.report(doubts, "no route is %s%s", pattern, Suggest(pattern, patterns))
		return
	}
	if c.input != nil && types.IsInterface(c.input) {
		c.Findings.Unsure = append(c.Findings.Unsure, c.Position(c.pos)+": the type of the input cannot be told")
		return
	}
	if c.input != nil {
		c.checkFields(r, c.input)
	}
	if c.body != nil {
		c.checkBody(r, deref(c.body))
	}
}

func (c *checker) checkFields(r *Route, t types.Type) {
	s, ok := deref(t).Underlying().(*types.Struct)
	if !ok {
		return
	}
	for i := range s.NumFields() {
		field, tag := s.Field(i), reflect.StructTag(s.Tag(i))
		placed := false
		for _, in := range []Place{InPath, InQuery, InHeader} {
			if name, ok := tag.Lookup(string(in)); ok {
				name, options, _ := strings.Cut(name, ",")
				placed = true
				if in != InPath && name != "-" {
					c.checkArgument(r, in, cmp.Or(name, field.Name()), strings.Contains(options, "deepObject"))
				}
			}
		}
		if !placed && field.Name() == "Body" {
			c.body = field.Type()
		} else if !placed && field.Embedded() {
			c.checkFields(r, field.Type())
		}
	}
}

// checkArgument looks for a read of the value. One that is deep is sent as name[member].
func (c *checker) checkArgument(r *Route, in Place, name string, deep bool) {
	if in == InHeader {
		name = http.CanonicalHeaderKey(name)
	}
	var read []string
	for _, a := range slices.Concat(r.Arguments, r.Body.Members) {
		if a.In == in || a.In == inEither && in == InQuery {
			object, _, _ := strings.Cut(a.Name, "[")
			read = append(read, map[bool]string{true: object, false: a.Name}[deep])
		}
	}
	if !slices.Contains(read, name) {
		c.report(r.Doubts(HandlerPart, QueryPart), "%s never reads the %s value %q%s",
			cmp.Or(r.Handler().Name, "the handler"), in, name, Suggest(name, read))
	}
}

func (c *checker) checkBody(r *Route, declared types.Type) {
	doubts, handler := r.Doubts(HandlerPart, BodyPart), cmp.Or(r.Handler().Name, "the handler")
	switch r.Body.Media {
	case None:
		c.report(doubts, "%s never reads a body", handler)
	case Form:
		for _, member := range Members(declared) {
			if read := names(r.Body.Members); !slices.Contains(read, member.Name) {
				c.report(doubts, "%s never reads the form value %q%s", handler, member.Name, Suggest(member.Name, read))
			}
		}
	case JSON:
		// A type that was written to show the model a part of the body is fine. The body type of
		// another route is a mistake.
		anothers := slices.ContainsFunc(c.Routes, func(o *Route) bool {
			return o.Body.Media == JSON && types.Identical(o.Body.Type, declared)
		})
		why := misfit(declared, r.Body.Type, 6)
		if why == mapForStruct && c.what == "Call" { // its keys may well be right
			doubts = append(doubts, Doubt{BodyPart, "a map's keys cannot be told", c.Position(c.pos)})
		}
		if !types.Identical(declared, r.Body.Type) && (anothers || why != "") {
			c.report(doubts, "the body is %s, and %s decodes %s%s", TypeString(declared), handler, r.Body, why)
		}
	}
}

const mapForStruct = ", which takes fixed members where it has a map"

// misfit says why JSON that is described by declared would not wholly reach
// actual. It returns "" if it would.
func misfit(declared, actual types.Type, depth int) string {
	declared, actual = deref(declared), deref(actual)
	if depth == 0 || types.Identical(declared, actual) || types.IsInterface(actual) || types.IsInterface(declared) ||
		EncodesItself(actual) || EncodesItself(declared) {
		return ""
	}
	if jsonKind(declared) != jsonKind(actual) {
		return fmt.Sprintf(", which takes %s where it has %s", jsonKind(actual), jsonKind(declared))
	}
	if !is[*types.Struct](actual) {
		if element := elementOf(declared); element != invalidType {
			return misfit(element, elementOf(actual), depth-1)
		}
		return ""
	}
	if is[*types.Map](declared) {
		return mapForStruct
	}
	taken := Members(actual)
	for _, member := range Members(declared) {
		i := slices.IndexFunc(taken, func(m Member) bool { return strings.EqualFold(m.Name, member.Name) })
		if i < 0 {
			return fmt.Sprintf(", which has no member %q", member.Name)
		}
		if isQuoted(member) != isQuoted(taken[i]) && jsonKind(deref(member.Field.Type())) == "a number" {
			return fmt.Sprintf(", which differs in the option string of the member %q", member.Name)
		}
		if why := misfit(member.Field.Type(), taken[i].Field.Type(), depth-1); why != "" {
			return why
		}
	}
	return ""
}

// isQuoted reports whether a member's value is written inside a JSON string.
func isQuoted(m Member) bool {
	return slices.Contains(strings.Split(m.Tag.Get("json"), ",")[1:], "string")
}

func jsonKind(t types.Type) string {
	switch {
	case isBasic(t, types.IsString):
		return "a string"
	case isBasic(t, types.IsNumeric):
		return "a number"
	case isBasic(t, types.IsBoolean):
		return "a boolean"
	case is[*types.Slice](t), is[*types.Array](t):
		return "a list"
	}
	return "an object"
}

var anyWildcard = regexp.MustCompile(`\{(?:[^{}]|\{[^{}]*\})*\}|(/)[:*][^/]*`)

// skeleton returns a path with every wildcard written {}, and no final slash.
func skeleton(path string) string {
	return strings.TrimSuffix(anyWildcard.ReplaceAllString(strings.TrimSuffix(path, "{$}"), "$1{}"), "/")
}

// Find returns the route that serves a pattern, or nil. A catch-all at the root does not count.
func (api *API) Find(method, path string) *Route {
	want := skeleton(path)
	fits := []func(r *Route, have string) bool{
		func(_ *Route, have string) bool { return have == want },
		func(_ *Route, have string) bool {
			return have != "/{}" && slices.EqualFunc(strings.Split(have, "/"), strings.Split(want, "/"),
				func(a, b string) bool { return a == b || a == "{}" })
		},
		func(r *Route, have string) bool {
			return r.Subtree && r.ReadsPath && have != "" && strings.HasPrefix(want, have+"/")
		},
	}
	for _, fit := range fits {
		for _, m := range []string{method, ""} {
			for _, r := range api.Routes {
				if r.Method == m && len(r.Doubts(RoutePart)) == 0 && fit(r, skeleton(r.Path)) {
					return r
				}
			}
		}
	}
	return nil
}

// Suggest returns "; did you mean ...?" if one of the words is close to word.
func Suggest(word string, words []string) string {
	best, least := "", 1+min(3, len(word)/2)
	for _, w := range words {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(w)); d < least {
			best, least = w, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
