package toolcatalog

import (
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// A Toolset is a group of tools that a connection can choose.
type Toolset struct {
	catalog *Catalog
	name    string
	prefix  string
	skill   string
}

// Toolset returns the toolset of that name. Clients keep the name in their
// settings, so never change it.
func (c *Catalog) Toolset(name string) *Toolset { return &Toolset{catalog: c, name: name} }

// Under returns the same toolset for a sub-router that is mounted at prefix.
// The tools' paths get the prefix. The patterns that HandleFunc and Handle
// return do not.
func (ts *Toolset) Under(prefix string) *Toolset {
	under := *ts
	under.prefix += strings.TrimSuffix(prefix, "/")
	return &under
}

// WithSkill returns the same toolset, whose tools point the model to the named
// skill unless they name another.
func (ts *Toolset) WithSkill(name string) *Toolset {
	with := *ts
	with.skill = name
	return &with
}

// HandleFunc makes a route a tool. It returns the pattern and the handler
// unchanged, to be passed straight to the HandleFunc of a ServeMux or chi router.
func (ts *Toolset) HandleFunc(pattern string, handler http.HandlerFunc, t Tool) (string, http.HandlerFunc) {
	ts.add(pattern, t, true)
	return pattern, handler
}

// Handle is [Toolset.HandleFunc] for a router's Handle method.
func (ts *Toolset) Handle(pattern string, handler http.Handler, t Tool) (string, http.Handler) {
	ts.add(pattern, t, true)
	return pattern, handler
}

// Describe makes a tool of a route that is registered elsewhere. The pattern is
// a method and a path, such as "GET /issues/{id}". A wildcard is written {id},
// {id:regexp}, {rest...}, :id, *rest or *.
//
// After [Toolset.Under], "GET /" is the prefix with or without a final slash,
// whichever the router has.
func (ts *Toolset) Describe(pattern string, t Tool) { ts.add(pattern, t, false) }

// add makes the tool. verbatim says that the router is given the same pattern.
func (ts *Toolset) add(pattern string, t Tool, verbatim bool) {
	ts.catalog.inner().AddSource(func(w *gotype.Walker) (*tool.Tool, error) {
		t := ts.catalog.adjustments.apply(t)
		method, path := route.Split(pattern)
		if ts.prefix != "" && path != "" && path[0] != '/' { // as a gin group allows
			path = "/" + path
		}
		request, err := t.reader(w).Request(method, ts.prefix+path, reflect.TypeOf(t.Input))
		made := &tool.Tool{Method: method, Path: ts.prefix + path, Params: request.Params, Hidden: request.Hidden}
		made.OptionalSlash = !verbatim && ts.prefix != "" && path == "/"
		problems := startup.Faults{err, t.declareOutput(w, made), t.apply(w, ts, made)}
		for i, p := range made.Params { // only now is it known which members the model sees
			if p.Fixed == nil && (p.In == tool.InQuery || p.In == tool.InHeader) {
				made.Params[i].SendMemberDefaults()
			}
		}
		return made, problems.Err()
	})
}

// declareOutput gives the tool of a route its Output.
func (t Tool) declareOutput(w *gotype.Walker, made *tool.Tool) error {
	if rewritten, ok := t.Output.(Rewritten); ok {
		if t.Rewrite != nil {
			return errors.New("the Output is a Rewrite, and the field Rewrite is set too; keep one")
		}
		return rewritten.applyTo(w, made)
	}
	made.Output = output(w, reflect.TypeOf(t.Output))
	if file, ok := t.Output.(File); ok && file.MediaType != "" {
		made.Output.MediaTypes = []string{file.MediaType}
	}
	return nil
}
