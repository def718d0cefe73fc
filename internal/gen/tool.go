package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/scan"
	portico "github.com/portico/portico/internal/tool"
)

// A tool is a marked route, with what its mark supplies.
type tool struct {
	*mark
	route             *scan.Route
	name, description string
	method, path      string
	arguments         []*scan.Argument
	body, reply       scan.Payload
}

// newTool returns the tool that a mark asks for, or every reason why there can be none.
func newTool(api *scan.API, m *mark) (*tool, []error) {
	routes, documented, err := m.routes(api)
	if err != nil {
		return nil, []error{err}
	}
	r, err := pick(routes, m.options["route"])
	if err != nil {
		return nil, []error{err}
	}
	t := &tool{mark: m, route: r, method: r.Method, path: r.Path, body: r.Body, reply: r.Reply}
	handler := r.Handler()
	if documented.Doc != nil {
		handler = documented
	}
	shared := len(routes) > 1 || isShared(api, r) && documented.Doc == nil
	t.name = cmp.Or(m.options["name"], defaultName(r, handler, shared))
	t.description = cmp.Or(scan.Description(documented.ShortName(), m.comment),
		scan.Description(handler.ShortName(), handler.Doc))
	faults := []error{t.setPath(), t.setArguments(), t.supply(api, "body", &t.body), t.supply(api, "reply", &t.reply)}
	if t.description == "" {
		faults = append(faults, errors.New("the tool has no description; write a comment above the mark"))
	}
	if n := len(t.description); n > portico.MaxDescription {
		faults = append(faults, fmt.Errorf("the description has %d bytes; keep it to %d", n, portico.MaxDescription))
	}
	return t, slices.DeleteFunc(append(faults, t.doubts()...), func(err error) bool { return err == nil })
}

// pick returns the one route that a mark is about. pattern is its option route.
func pick(routes []*scan.Route, pattern string) (*scan.Route, error) {
	if len(routes) == 0 {
		return nil, errors.New("no route leads to this mark; put it in the doc comment of a handler, or on the line " +
			"above the call that adds the route, and name the package that makes that call")
	}
	var patterns []string
	for _, r := range routes {
		patterns = append(patterns, fmt.Sprintf("%q", r.Pattern()))
	}
	if pattern == "" && len(routes) > 1 {
		// A HEAD route beside a GET route does not become a second tool.
		routes = slices.DeleteFunc(slices.Clone(routes), func(r *scan.Route) bool {
			return r.Method == http.MethodHead || r.Method == http.MethodOptions
		})
	}
	if pattern == "" && len(routes) == 1 {
		return routes[0], nil
	}
	if pattern == "" {
		return nil, fmt.Errorf("the mark is about %d routes; write one mark for each tool, with route=%s",
			len(patterns), strings.Join(patterns[:min(len(patterns), 4)], " or "))
	}
	method, path := route.Split(pattern)
	for _, fits := range []func(*scan.Route) bool{
		func(r *scan.Route) bool { return r.Path == path },
		func(r *scan.Route) bool { return r.Subtree && strings.HasPrefix(path, r.Path) },
		func(r *scan.Route) bool {
			return len(r.Doubts(scan.RoutePart, scan.BasePart)) > 0 && endsAlike(path, r.Path)
		},
	} {
		for _, r := range routes {
			if (r.Method == method || r.Method == "") && method != "" && fits(r) {
				return r, nil
			}
		}
	}
	return nil, fmt.Errorf("route=%q is not a method and a path that lead here; these do: %s",
		pattern, strings.Join(patterns, ", "))
}

// endsAlike reports whether path ends as the known end of a scanned path does.
func endsAlike(path, scanned string) bool {
	parts := strings.Split(scanned, "{?}")
	return strings.HasSuffix(path, parts[len(parts)-1])
}

func (t *tool) setPath() error {
	if pattern := t.options["route"]; pattern != "" {
		t.method, t.path = route.Split(pattern)
	}
	if t.method == "" {
		return fmt.Errorf(`the route takes any method; say which the tool sends, as in route="POST %s"`, t.path)
	}
	if t.route.Subtree && t.route.ReadsPath && t.path == t.route.Path && !endsOpen(t.path) {
		t.path = strings.TrimSuffix(t.path, "/") + "/{path...}"
	}
	return nil
}

// endsOpen reports whether a path's last wildcard takes all the rest.
func endsOpen(path string) bool {
	pattern, _ := route.Parse(path) // the catalogue reports a path that is not valid
	wildcards := pattern.Wildcards()
	return len(wildcards) > 0 && (wildcards[len(wildcards)-1].Multi || strings.HasSuffix(path, ":.*}"))
}

var suppliedTypes = map[string]types.BasicKind{
	"": types.String, "string": types.String, "int": types.Int64, "int64": types.Int64, "float64": types.Float64,
	"bool": types.Bool,
}

// setArguments takes the path and query values, and only the headers that the
// mark names: one such as X-Forwarded-For is not for a model to set.
func (t *tool) setArguments() error {
	pattern, err := route.Parse(t.path)
	if err != nil && len(t.route.Doubts(scan.RoutePart)) == 0 {
		return err
	}
	for _, wildcard := range pattern.Wildcards() {
		a := &scan.Argument{In: scan.InPath, Name: wildcard.Name, Type: types.Typ[types.String]}
		if i := slices.IndexFunc(t.route.Arguments, a.Is); i >= 0 {
			a = t.route.Arguments[i]
		}
		t.arguments = append(t.arguments, a)
	}
	t.arguments = append(t.arguments, t.route.In(scan.InQuery)...)
	for _, in := range []scan.Place{scan.InQuery, scan.InHeader} {
		for _, word := range t.list(string(in)) {
			if word == "none" {
				continue
			}
			name, typeName, _ := strings.Cut(word, ":")
			item, list := strings.CutPrefix(typeName, "[]")
			kind, ok := suppliedTypes[item]
			if !ok {
				return fmt.Errorf("%s=%s: the type is not string, int, float64, bool or a list of one", in, word)
			}
			a := &scan.Argument{In: in, Name: name, Type: types.Typ[kind], List: list}
			if advice := t.misspelt(a); advice != "" {
				return fmt.Errorf("%s=%s: the handler never reads that value%s", in, word, advice)
			}
			t.arguments = append(slices.DeleteFunc(t.arguments, a.Is), a)
		}
	}
	return nil
}

// misspelt returns advice if the handler is known not to read a, and reads a value with a name like it.
func (t *tool) misspelt(a *scan.Argument) string {
	var read []string
	for _, other := range t.route.Arguments {
		if other.Is(a) || other.In == scan.InHeader && a.In == other.In && strings.EqualFold(other.Name, a.Name) {
			return ""
		}
		if other.In == a.In {
			read = append(read, other.Name)
		}
	}
	if len(t.route.Doubts(scan.HandlerPart, scan.QueryPart)) > 0 {
		return ""
	}
	return scan.Suggest(a.Name, read)
}

// supply sets the body or the reply to what the mark says, if it says anything.
func (t *tool) supply(api *scan.API, key string, p *scan.Payload) error {
	given := t.options[key]
	switch given {
	case "":
		return nil
	case "none", "text":
		*p = scan.Payload{Media: scan.Media(given)}
		return nil
	case "bytes":
		*p = scan.Payload{Media: scan.Bytes, ContentType: "application/octet-stream"}
		return nil
	}
	found, err := types.Eval(api.Fset, t.pkg.Types, t.pos, given)
	if err != nil || !found.IsType() {
		return fmt.Errorf("%s=%s is not a type that this file can name, nor none, any, text or bytes", key, given)
	}
	*p = scan.Payload{Media: scan.JSON, Type: found.Type}
	return nil
}

// remedies say how a mark supplies each part.
var remedies = map[scan.Part]string{
	scan.RoutePart: `add route="METHOD /path" to the mark`,
	scan.BasePart:  `give portico gen the prefix with --base=/prefix, or --base=/ if there is none`,
	scan.QueryPart: "add the values that were not found to the mark, as in query=q,limit:int, " +
		"or query=none if there are no others",
	scan.BodyPart:  "add body=TYPE to the mark, or body=none",
	scan.ReplyPart: "add reply=TYPE to the mark, or reply=any",
}

// doubts returns a fault for each part that the scan is unsure of and the mark does not supply.
func (t *tool) doubts() []error {
	var faults []error
	for _, part := range []scan.Part{scan.RoutePart, scan.BasePart, scan.QueryPart, scan.BodyPart, scan.ReplyPart} {
		key, doubts := string(part), t.route.Doubts(part)
		if part == scan.BasePart {
			key = "route"
		}
		if part == scan.QueryPart || part == scan.ReplyPart || part == scan.BodyPart && t.method != http.MethodGet {
			doubts = t.route.Doubts(part, scan.HandlerPart)
		}
		if len(doubts) > 0 && t.options[key] == "" {
			remedy := remedies[part]
			if part == scan.BodyPart && (t.method == http.MethodGet || t.method == http.MethodHead) {
				remedy = "a tool cannot send one, so add body=none to the mark if the handler works without it"
			}
			faults = append(faults, fmt.Errorf("unsure of the %s of %s: %s (%s); %s",
				part, t.route.Pattern(), doubts[0].Reason, doubts[0].Position, remedy))
		}
	}
	return faults
}

// isShared reports whether r's handler serves another route too.
func isShared(api *scan.API, r *scan.Route) bool {
	return slices.ContainsFunc(api.Routes, func(o *scan.Route) bool {
		return o != r && o.Handler().Pos == r.Handler().Pos && o.Method != http.MethodHead
	})
}

var (
	wordEnd     = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	initialsEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)
	notAName    = regexp.MustCompile(`\{.*\}|^[:*].*|^(api|v\d+)$`)
)

// defaultName makes a name from the handler's, or from the route if the handler
// has none or is shared.
func defaultName(r *scan.Route, h scan.Handler, shared bool) string {
	parted := wordEnd.ReplaceAllString(initialsEnd.ReplaceAllString(h.ShortName(), "${1}_$2"), "${1}_$2")
	words := strings.Split(strings.ToLower(parted), "_")
	words = slices.DeleteFunc(words, func(w string) bool { return w == "handler" || w == "handle" || w == "" })
	if shared || h.Inline || len(words) == 0 || h.ShortName() == "ServeHTTP" {
		words = []string{strings.ToLower(cmp.Or(r.Method, "call"))}
		for segment := range strings.SplitSeq(r.Path, "/") {
			words = append(words, strings.FieldsFunc(strings.ToLower(notAName.ReplaceAllString(segment, "")),
				func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
		}
		if values := r.In(scan.InPath); len(values) > 0 && notAName.MatchString(path.Base(r.Path)) {
			words = append(words, "by", strings.ToLower(scan.GoName(values[len(values)-1].Name)))
		}
	}
	name := strings.Join(words, "_")
	return name[:min(len(name), 60)]
}
