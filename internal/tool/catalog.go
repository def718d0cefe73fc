package tool

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/portico/portico/internal/goschema"
	"github.com/portico/portico/internal/schema"
)

// Catalog collects tools, prompts and routes. Nothing is checked until Resolve,
// so the order of calls does not matter. The zero value is ready to use.
type Catalog struct {
	mu       sync.Mutex
	tools    []Source
	prompts  []func(*goschema.Walker) (*Prompt, error)
	schemas  map[reflect.Type]*schema.Schema
	routes   []Route
	listed   []Route // the host's complete list, if it gave one
	problems []error
}

// A Source makes a tool from Go types. It returns the tool even beside an error,
// so that the tool's other problems are found in the same run.
type Source func(*goschema.Walker) (*Tool, error)

func (c *Catalog) change(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// Add adds a finished tool.
func (c *Catalog) Add(t *Tool) {
	c.AddSource(func(*goschema.Walker) (*Tool, error) { return t, nil })
}

// AddSource adds a tool that is made once every schema has been registered.
func (c *Catalog) AddSource(s Source) { c.change(func() { c.tools = append(c.tools, s) }) }

// AddPrompt is AddSource for a prompt.
func (c *Catalog) AddPrompt(source func(*goschema.Walker) (*Prompt, error)) {
	c.change(func() { c.prompts = append(c.prompts, source) })
}

// AddRoute records a route that is known to exist.
func (c *Catalog) AddRoute(r Route) { c.change(func() { c.routes = append(c.routes, r) }) }

// ListRoute records one route of the host's complete list. Once there is such a
// list, a tool that is not on it is a problem.
func (c *Catalog) ListRoute(r Route) { c.change(func() { c.listed = append(c.listed, r) }) }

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
			c.tools[i] = func(w *goschema.Walker) (*Tool, error) {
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
func (c *Catalog) Resolve() (*Set, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	set := &Set{Routes: slices.Concat(c.routes, c.listed), KnowsRoutes: len(c.routes)+len(c.listed) > 0}
	problems := slices.Clone(c.problems)
	walker := goschema.New(c.schemas)
	listed, known := newRouteList(c.listed), newRouteList(set.Routes)
	for _, source := range c.tools {
		t, err := source(walker)
		problems = append(problems, within(t.label(), err, walker.Err(), Check(t), listed.check(t)))
		set.Tools = append(set.Tools, t)
		if t.Func == nil && !known.covers(t) {
			set.Routes = append(set.Routes, Route{Method: t.Method, Path: t.Path})
		}
	}
	for _, source := range c.prompts {
		p, err := source(walker)
		problems = append(problems, within(fmt.Sprintf("prompt %q", p.Name), err, walker.Err(), checkPrompt(p)))
		set.Prompts = append(set.Prompts, p)
	}
	slices.SortStableFunc(set.Tools, func(a, b *Tool) int { return strings.Compare(a.Name, b.Name) })
	slices.SortStableFunc(set.Prompts, func(a, b *Prompt) int { return strings.Compare(a.Name, b.Name) })
	if err := errors.Join(append(problems, checkSet(set))...); err != nil {
		return nil, err
	}
	seen := make(map[Route]bool, len(set.Routes))
	set.Routes = slices.DeleteFunc(set.Routes, func(r Route) bool {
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

func (t *Tool) label() string {
	if t.Name == "" {
		return "the tool for " + t.origin()
	}
	return fmt.Sprintf("tool %q", t.Name)
}

func (t *Tool) origin() string {
	if t.Func != nil {
		return "a function"
	}
	return strings.TrimSpace(t.Method + " " + t.Path)
}
