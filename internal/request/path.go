package request

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// A pathValue is the argument that fills one wildcard.
type pathValue struct {
	*tool.Param
	// noWords says that the routes around it are not known, so the value must
	// not be a word, unless it is a member of its enum.
	noWords bool
	members []string
	slashes route.Slashes
}

// CheckRoutes returns a fault for each tool whose route does not exist.
func CheckRoutes(tools []*tool.Tool, routes *route.Table) error {
	var faults startup.Faults
	for _, t := range tools {
		if _, invalid := route.Parse(t.Path); invalid == nil { // a function has no path
			_, _, err := locate(t, routes)
			faults.About(t.Label(), err)
		}
	}
	return faults.Err()
}

// locate returns t's route and what is known of it. A route that does not exist is an error.
func locate(t *tool.Tool, routes *route.Table) (route.Pattern, route.Standing, error) {
	pattern, err := route.Parse(t.Path)
	if err != nil {
		return pattern, route.Unknown, err
	}
	standing, _ := routes.Find(t.Method, pattern)
	if t.OptionalSlash && standing != route.Served {
		bare, _ := route.Parse(strings.TrimSuffix(t.Path, "/")) // as valid as the path with its slash
		if without, _ := routes.Find(t.Method, bare); without == route.Served {
			return bare, without, nil
		}
	}
	if standing == route.Missing {
		return pattern, standing, fmt.Errorf("the router has no route %s %s; register it before mcpapi.New, correct "+
			"the pattern, or give a sub-router's prefix with Under and Catalog.Router", t.Method, t.Path)
	}
	return pattern, standing, nil
}

// guardPath finds the tool's route, and checks that no value can lead to another.
func (b *Builder) guardPath(routes *route.Table) error {
	t := b.tool
	pattern, standing, err := locate(t, routes)
	if err != nil {
		return err
	}
	b.guard = routes.Guard(b.method, pattern)
	var faults startup.Faults
	var words []string
	for _, w := range pattern.Wildcards() {
		i := slices.IndexFunc(t.Params, func(p tool.Param) bool { return p.In == tool.InPath && p.Name == w.Name })
		if i < 0 {
			faults.Addf("wildcard %q of %s has no path parameter; add one", w.Name, t.Path)
			continue
		}
		v := pathValue{Param: &t.Params[i], noWords: standing == route.Unknown && t.Params[i].Fixed == nil}
		v.slashes = Slashes(v.Param)
		if v.noWords && admitsWords(v.Schema, &v.members, 0) && matchesWords(w.Regexp) {
			words = append(words, v.Arg)
		}
		b.path = append(b.path, v)
	}
	if standing != route.Unknown {
		return faults.Err()
	}
	_, prefix := routes.Find(t.Method, pattern)
	faults.AddIf(words != nil, `the routes around %s %s are not known, so a value of %s such as "all" could reach `+
		"another; add cat.Router(%q, router) with the ServeMux, chi, gin, echo or gorilla/mux router that has the "+
		"route, or give every route to cat.Route", t.Method, t.Path, strings.Join(words, " or "), prefix)
	faults.AddIf(t.OptionalSlash, `it is not known whether %s ends in a slash; add cat.Router(%q, router), or write `+
		`the pattern as "%s" for no slash or "%[3]s /{$}" for one`, t.Path, prefix, t.Method)
	return faults.Err()
}

func (c *call) setPath(values map[string]json.RawMessage, host string) {
	filled := make([]route.Value, 0, 4)
	for _, p := range c.path {
		var n jsontree.Node
		if raw := values[p.Arg]; raw != nil {
			n, _ = c.parse(p.Param, raw)
		}
		if p.noWords && isWord(n, p.members) {
			c.refuse(p.Param, p.Arg, "is not of the form that its schema gives, so it could reach another route")
		}
		// The guard refuses an empty value, which a style's prefix would hide from it.
		var v route.Value
		if n.Text != "" || len(n.Items) > 0 || n.Kind != jsontree.Null && tool.IsJSONType(p.MediaType) {
			v = route.Value{Text: c.expand(p.Param, n), Matrix: p.Style == tool.Matrix && !tool.IsJSONType(p.MediaType)}
		}
		v.Slashes = p.slashes
		filled = append(filled, v)
	}
	path, refusals := c.guard.Path(filled, host)
	for _, r := range refusals {
		p := c.path[r.Wildcard]
		c.refuse(p.Param, p.Arg, r.Reason)
		if r.Unasked {
			c.remedy = slashRemedy(c.tool, p.Param)
		}
	}
	c.url.Path, c.url.RawPath = path.Text, path.Raw
}
