package mcpapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/skills/skill"
)

// toolTable is every tool that the operator serves. It never changes after New.
type toolTable struct {
	catalog   []*entry          // the catalogue's tools, in its order
	byName    map[string]*entry // those, and the skill tool
	plain     []*entry          // what is listed by default
	search    []*entry          // what is listed in search mode
	toolsets  []string
	defaults  selection
	routes    *route.Table
	reads     readRoutes
	confirmed []confirmedRoute

	maxResultChars int // the largest cap that a connection may choose
}

func newToolTable(c *Config, set *tool.Set) (*toolTable, error) {
	routes, err := routeTable(c, set.Routes)
	t := &toolTable{byName: map[string]*entry{}, routes: routes, reads: findReads(set.Tools)}
	t.maxResultChars = min(c.Limits.MaxResultChars, result.LargestCap)
	t.confirmed = applyConfirmation(c, set.Tools)
	faults := startup.Faults{err}
	for _, source := range set.Tools {
		if !slices.Contains(t.toolsets, source.Toolset) {
			t.toolsets = append(t.toolsets, source.Toolset)
		}
	}
	slices.Sort(t.toolsets)
	served, err := t.pickSetting("Toolsets", c.Toolsets)
	faults.Add(err)
	t.toolsets = slices.DeleteFunc(t.toolsets, func(name string) bool { return served != nil && !served[name] })
	t.defaults = selection{readOnly: c.ReadOnly, search: c.Search}
	t.defaults.toolsets, err = t.pickSetting("DefaultToolsets", c.DefaultToolsets)
	faults.Add(err)

	cleaner := schema.NewCleaner()
	for _, source := range set.Tools {
		if served != nil && !served[source.Toolset] || c.ReadOnly && !source.Hints.ReadOnly {
			continue
		}
		e, err := t.prepare(c, cleaner, source)
		faults.About(source.Label(), err)
		t.catalog = append(t.catalog, e)
		t.byName[e.Name] = e
	}
	if c.API == nil && slices.ContainsFunc(t.catalog, func(e *entry) bool { return e.Func == nil }) {
		faults.Addf("API is nil: set it to the host's handler, middleware included")
	}
	t.plain = slices.Clone(t.catalog)
	faults.Add(t.addSearch(c.Pinned, set), t.addSkillTool(c), checkConfirmer(c, t.catalog))
	return t, faults.Err()
}

// routeTable indexes the catalogue's routes and those of the configured muxes.
func routeTable(c *Config, sources route.Sources) (*route.Table, error) {
	here, _ := site.Parse(c.PublicURL) // New reports a bad one, and with Tenants there is none
	return sources.WithAPI(c.API, c.Mux).Table(here.Host)
}

func (t *toolTable) pickSetting(field string, names []string) (map[string]bool, error) {
	if len(names) == 0 {
		return nil, nil
	}
	picked, err := t.pick(words(names))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", field, err)
	}
	return picked, nil
}

// prepare returns the entry even with an error, so that other checks can go on.
func (t *toolTable) prepare(c *Config, cleaner *schema.Cleaner, source *tool.Tool) (*entry, error) {
	e := &entry{Tool: source, shaper: result.New(source, cleaner, c.resultSettings())}
	var faults startup.Faults
	if source.Skill != "" {
		e.guidance = fmt.Sprintf("Guidance: %s(%s).", c.SkillTool, source.Skill)
		if !slices.ContainsFunc(c.Skills, func(s skill.Skill) bool { return s.Name == source.Skill }) {
			faults.Addf("there is no skill %q: add it to Config.Skills, which has [%s]",
				source.Skill, strings.Join(skillNames(c.Skills), ", "))
			e.guidance = ""
		}
	}
	e.advertise(cleaner, e.shaper.Arguments(), e.shaper.OutputSchema())
	// The catalogue has reported the faults of a malformed request.
	if source.Func == nil && tool.CheckRequest(source) == nil {
		var err error
		e.builder, err = request.New(source, t.routes)
		faults.Add(err)
	}
	return e, faults.Err()
}

// listed returns what tools/list draws from.
func (t *toolTable) listed(chosen selection) []*entry {
	if chosen.search {
		return t.search
	}
	return t.plain
}

// find returns the tool that a call names, or nil.
func (t *toolTable) find(chosen selection, name string) *entry {
	if chosen.search {
		for _, e := range t.search {
			if e.Name == name {
				return e
			}
		}
	}
	return t.byName[name]
}
