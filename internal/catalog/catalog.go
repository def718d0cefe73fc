// Package catalog collects a host's tools, prompts and routes, and resolves them
// into a checked [tool.Set]. It implements toolcatalog.Catalog.
package catalog

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// Catalog collects tools, prompts and routes. Nothing is checked until Resolve,
// so the order of calls does not matter. The zero value is ready to use.
type Catalog struct {
	mu      sync.Mutex
	tools   []Source
	prompts []func(*gotype.Walker) (*tool.Prompt, error)
	schemas map[reflect.Type]*schema.Schema
	replies gotype.Descriptions
	routes  route.Sources
	faults  startup.Faults
	checks  []func() error
}

// A Handle holds a Catalog and exports nothing. The public catalogue embeds one,
// so that only this module's packages can look inside it.
type Handle struct{ catalog Catalog }

func (h *Handle) open() *Catalog { return &h.catalog }

// A Holder is a pointer to a struct that embeds a [Handle].
type Holder interface{ open() *Catalog }

// Of returns the Catalog behind a public catalogue.
func Of(h Holder) *Catalog { return h.open() }

// A Source makes a tool from Go types. It returns the tool even if it also
// returns an error, so that the tool's other problems are found in the same run.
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

// AddRoutes adds to what is known of the host's routes.
func (c *Catalog) AddRoutes(more route.Sources) {
	c.change(func() {
		c.routes.Routers = append(c.routes.Routers, more.Routers...)
		c.routes.Listed = append(c.routes.Listed, more.Listed...)
		c.routes.Documented = append(c.routes.Documented, more.Documented...)
		c.routes.Reserved = append(c.routes.Reserved, more.Reserved...)
		c.routes.CutsExtensions = c.routes.CutsExtensions || more.CutsExtensions
	})
}

// Routes returns what is known of the host's routes, less the tools' own.
func (c *Catalog) Routes() route.Sources {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.routes
}

// AddSchema gives the schema of a Go type.
func (c *Catalog) AddSchema(t reflect.Type, s *schema.Schema) {
	c.change(func() {
		if c.schemas == nil {
			c.schemas = map[reflect.Type]*schema.Schema{}
		}
		c.schemas[t] = s
	})
}

// DescribeReply gives the descriptions that a struct's members have in a reply.
func (c *Catalog) DescribeReply(t reflect.Type, members map[string]string) {
	c.change(func() {
		if c.replies == nil {
			c.replies = gotype.Descriptions{}
		}
		c.faults.Add(c.replies.Add(t, members))
	})
}

// DropSkills removes the skill from each tool added so far. It is for a server that has no skills.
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

// AddFault records a mistake for Resolve to report.
func (c *Catalog) AddFault(err error) { c.change(func() { c.faults.Add(err) }) }

// AddCheck adds a check that Resolve makes once every tool is made.
func (c *Catalog) AddCheck(check func() error) {
	c.change(func() { c.checks = append(c.checks, check) })
}

// Resolve makes the checks that need neither a server nor a router, and returns
// all faults at once, one a line. It returns the set even with an error, so that
// a server can go on to find its own faults. Tools and prompts come in order of
// name. It can be called again.
func (c *Catalog) Resolve() (*tool.Set, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	set := &tool.Set{Routes: c.routes}
	set.Routes.Routers = slices.Clone(c.routes.Routers) // a server adds its own
	faults := slices.Clone(c.faults)
	walker := gotype.New(c.schemas)
	walker.Replies = c.replies
	for _, source := range c.tools {
		t, err := source(walker)
		faults.About(t.Label(), err, walker.Err(), tool.Check(t))
		set.Tools = append(set.Tools, t)
		if t.Func == nil {
			set.Routes.Tools = append(set.Routes.Tools, tool.Route{Method: t.Method, Path: t.Path})
		}
	}
	for _, source := range c.prompts {
		p, err := source(walker)
		faults.About(fmt.Sprintf("prompt %q", p.Name), err, walker.Err(), tool.CheckPrompt(p))
		set.Prompts = append(set.Prompts, p)
	}
	slices.SortStableFunc(set.Tools, func(a, b *tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	slices.SortStableFunc(set.Prompts, func(a, b *tool.Prompt) int { return strings.Compare(a.Name, b.Name) })
	for _, check := range c.checks {
		faults.Add(check())
	}
	faults.Add(tool.CheckSet(set))
	return set, faults.Err()
}
