// Package catalog collects a host's tools, prompts and routes, and resolves them
// into a checked [tool.Set]. It is the inside of toolcatalog.Catalog.
package catalog

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// Catalog collects tools, prompts and routes. Nothing is checked until Resolve,
// so the order of calls does not matter. The zero value is ready to use.
type Catalog struct {
	mu       sync.Mutex
	tools    []Source
	prompts  []func(*gotype.Walker) (*tool.Prompt, error)
	schemas  map[reflect.Type]*schema.Schema
	routes   []tool.Route
	listed   []tool.Route // the host's complete list, if it gave one
	problems []error
}

// A Handle holds a Catalog and exports nothing. The public catalogue embeds one,
// so that only this module's packages can look inside it.
type Handle struct{ catalog Catalog }

func (h *Handle) open() *Catalog { return &h.catalog }

// A Holder is a pointer to a struct that embeds a [Handle].
type Holder interface{ open() *Catalog }

// Of returns the inside of a public catalogue.
func Of(h Holder) *Catalog { return h.open() }

// A Source makes a tool from Go types. It returns the tool even beside an error,
// so that the tool's other problems are found in the same run.
type Source func(*gotype.Walker) (*tool.Tool, error)

func (c *Catalog) change(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// Add adds a finished tool.
func (c *Catalog) Add(t *tool.Tool) {
	c.AddSource(func(*gotype.Walker) (*tool.Tool, error) { return t, nil })
}

// AddSource adds a tool that is made once every schema has been registered.
func (c *Catalog) AddSource(s Source) { c.change(func() { c.tools = append(c.tools, s) }) }

// AddPrompt is AddSource for a prompt.
func (c *Catalog) AddPrompt(source func(*gotype.Walker) (*tool.Prompt, error)) {
	c.change(func() { c.prompts = append(c.prompts, source) })
}

// AddRoute records a route that is known to exist.
func (c *Catalog) AddRoute(r tool.Route) { c.change(func() { c.routes = append(c.routes, r) }) }

// ListRoute records one route of the host's complete list. Once there is such a
// list, a tool that is not on it is a problem.
func (c *Catalog) ListRoute(r tool.Route) { c.change(func() { c.listed = append(c.listed, r) }) }

// AddSchema gives the schema of a Go type.
func (c *Catalog) AddSchema(t reflect.Type, s *schema.Schema) {
	c.change(func() {
		if c.schemas == nil {
			c.schemas = map[reflect.Type]*schema.Schema{}
		}
		c.schemas[t] = s
	})
}

// DropSkills makes the tools added so far name no skill, for a server that has none.
func (c *Catalog) DropSkills() {
	c.change(func() {
		for i, source := range c.tools {
			c.tools[i] = func(w *gotype.Walker) (*tool.Tool, error) {
				t, err := source(w)
				t.Skill = ""
				return t, err
			}
		}
	})
}

// AddProblem records a mistake for Resolve to report.
func (c *Catalog) AddProblem(err error) { c.change(func() { c.problems = append(c.problems, err) }) }

// Resolve makes every start-up check, and returns all problems at once, one a
// line. Tools and prompts come in order of name. It can be called again.
func (c *Catalog) Resolve() (*tool.Set, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	set := &tool.Set{Routes: slices.Concat(c.routes, c.listed), KnowsRoutes: len(c.routes)+len(c.listed) > 0}
	problems := slices.Clone(c.problems)
	walker := gotype.New(c.schemas)
	listed, known := route.NewList(c.listed), route.NewList(set.Routes)
	for _, source := range c.tools {
		t, err := source(walker)
		problems = append(problems, within(t.Label(), err, walker.Err(), tool.Check(t)))
		set.Tools = append(set.Tools, t)
		if t.Func != nil {
			continue
		}
		own := tool.Route{Method: t.Method, Path: t.Path}
		problems = append(problems, within(t.Label(), listed.Check(own)))
		if !known.Covers(own) {
			set.Routes = append(set.Routes, own)
		}
	}
	for _, source := range c.prompts {
		p, err := source(walker)
		problems = append(problems, within(fmt.Sprintf("prompt %q", p.Name), err, walker.Err(), tool.CheckPrompt(p)))
		set.Prompts = append(set.Prompts, p)
	}
	slices.SortStableFunc(set.Tools, func(a, b *tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	slices.SortStableFunc(set.Prompts, func(a, b *tool.Prompt) int { return strings.Compare(a.Name, b.Name) })
	if err := errors.Join(append(problems, tool.CheckSet(set))...); err != nil {
		return nil, err
	}
	seen := make(map[tool.Route]bool, len(set.Routes))
	set.Routes = slices.DeleteFunc(set.Routes, func(r tool.Route) bool {
		again := seen[r]
		seen[r] = true
		return again
	})
	return set, nil
}

// within puts the subject before each problem, joined ones included.
func within(subject string, problems ...error) error {
	var named []error
	for _, err := range problems {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			named = append(named, within(subject, joined.Unwrap()...))
		} else if err != nil {
			named = append(named, fmt.Errorf("%s: %w", subject, err))
		}
	}
	return errors.Join(named...)
}
