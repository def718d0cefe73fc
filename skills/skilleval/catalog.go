package skilleval

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"

	metricnoop "go.opentelemetry.io/otel/metric/noop"
	tracenoop "go.opentelemetry.io/otel/trace/noop"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// stubbed is the host's server, with a stub in place of its API.
type stubbed struct {
	host  mcpapi.Config
	set   *tool.Set
	tools map[string]*servedTool // the catalogue's tools that the server lists
}

type servedTool struct {
	*tool.Tool
	// binder reads arguments as the server does, except that it requires none.
	binder func() (*argument.Binder, error)
}

func newStubbed(host mcpapi.Config) (*stubbed, error) {
	if host.Catalog == nil {
		return nil, errors.New("the server has no Catalog: pass the mcpapi.Config that the host serves")
	}
	set, err := catalog.Of(host.Catalog).Resolve()
	if err != nil {
		return nil, err
	}
	s := &stubbed{host: host, set: set, tools: map[string]*servedTool{}}
	server, err := s.server("http://127.0.0.1", true)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	advertised := map[string]json.RawMessage{}
	for _, info := range server.Snapshot().Tools {
		advertised[info.Name] = info.InputSchema
	}
	for _, t := range set.Tools {
		if input := advertised[t.Name]; input != nil {
			s.tools[t.Name] = &servedTool{t, binder(t, input)}
		}
	}
	return s, nil
}

// server copies only the settings that shape what an agent sees, so that none
// of the host's handlers, stores or hooks can be reached from an evaluation.
func (s *stubbed) server(publicURL string, withSkills bool) (*mcpapi.Server, error) {
	h := s.host
	c := mcpapi.Config{
		Name: h.Name, Version: h.Version, Instructions: h.Instructions,
		Toolsets: h.Toolsets, ReadOnly: h.ReadOnly, Search: h.Search, Pinned: h.Pinned,
		SkillTool: h.SkillTool, Limits: mcpapi.Limits{ResultChars: h.Limits.ResultChars},

		PublicURL:      publicURL,
		Catalog:        s.catalog(withSkills),
		API:            http.HandlerFunc(stubAPI),
		Auth:           []caller.Authenticator{caller.AuthenticatorFunc(authenticate)},
		CopyContext:    copyVisit,
		Audit:          audit,
		Logger:         slog.New(slog.DiscardHandler),
		TracerProvider: tracenoop.NewTracerProvider(),
		MeterProvider:  metricnoop.NewMeterProvider(),
	}
	if withSkills {
		c.Skills = h.Skills
	}
	return mcpapi.New(c)
}

func (s *stubbed) catalog(withSkills bool) *toolcatalog.Catalog {
	stubs := toolcatalog.New()
	c := catalog.Of(stubs)
	for _, source := range s.set.Tools {
		t := *source
		t.Confirm = nil // nobody is there to ask, and its rule is the host's code
		if t.Func != nil {
			t.Func = stubFunc // a function may hold the real database
		}
		if !withSkills {
			t.Skill = ""
		}
		c.Add(&t)
	}
	for _, source := range s.set.Prompts {
		p := *source
		p.Render = stubPrompt
		c.AddPrompt(func(*gotype.Walker) (*tool.Prompt, error) { return &p, nil })
	}
	// The stub answers every route, and the host's routers stay out of reach.
	known := s.set.Routes
	c.AddRoutes(route.Sources{Documented: slices.Concat(known.Tools, known.Listed, known.Documented, known.Reserved)})
	return stubs
}

func binder(t *tool.Tool, input json.RawMessage) func() (*argument.Binder, error) {
	return sync.OnceValues(func() (*argument.Binder, error) {
		root, err := schema.Parse(input)
		if err != nil {
			return nil, fmt.Errorf("reading the input schema of %s: %w", t.Name, err)
		}
		makeOptional(root)
		// If a scenario leaves an argument out, any value matches, so do not fill in the default.
		bare := *t
		bare.Params = slices.Clone(t.Params)
		for i := range bare.Params {
			p := &bare.Params[i]
			p.Default, p.MemberDefaults, p.Members = nil, nil, slices.Clone(p.Members)
			for j := range p.Members {
				p.Members[j].RequiredWithOthers = false
			}
		}
		return argument.New(&bare, root), nil
	})
}

// makeOptional changes a schema so that it also accepts values with members left out. The schema
// must have no cycle.
func makeOptional(s *schema.Schema) {
	if s == nil {
		return
	}
	s.Required, s.MinProperties, s.MinItems = nil, nil, nil
	makeOptional(s.Items)
	makeOptional(s.AdditionalProperties)
	for _, p := range s.Properties {
		makeOptional(p.Schema)
	}
	for _, branch := range s.AnyOf {
		makeOptional(branch)
	}
}

// bind returns arguments as the server understands them, so that "7" and 7
// compare equal where it takes both. Fixed ones, which no agent sees, are left out.
func (t *servedTool) bind(raw json.RawMessage) (json.RawMessage, error) {
	b, err := t.binder()
	if err != nil {
		return nil, err
	}
	values, _, err := b.Bind(raw)
	if err != nil {
		return nil, err
	}
	for _, p := range t.Params {
		if p.Fixed != nil {
			delete(values, p.Arg)
		}
	}
	return json.Marshal(values)
}
