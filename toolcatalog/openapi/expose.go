package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/portico/portico/internal/apidoc"
	"github.com/portico/portico/internal/tool"
)

// A candidate is an operation that is to be exposed.
type candidate struct {
	*apidoc.Operation
	about    Operation
	basePath string
	name     string // unless x-mcp or Customize gives another
	byName   bool   // it is in IDs, or x-mcp names it
	// mistake reports a fault that the host may have caused.
	mistake func(*apidoc.Operation, error)
	made    *tool.Tool
	mark    mark // its x-mcp, after Customize
}

// tools returns the tools of the operations that are exposed.
func (im *importer) tools(operations []*apidoc.Operation) []*tool.Tool {
	var candidates, unnamed []*candidate
	var rivals []*apidoc.Operation
	for _, op := range operations {
		c, given := im.choose(op)
		if c == nil {
			continue
		}
		candidates = append(candidates, c)
		if given == "" {
			unnamed, rivals = append(unnamed, c), append(rivals, op)
		}
	}
	for i, name := range names(rivals) {
		unnamed[i].name = name
	}
	uses := map[string]int{}
	for _, c := range candidates {
		c.made = im.tool(c)
		if c.made != nil {
			uses[c.made.Name]++
		}
	}

	var tools []*tool.Tool
	suggestions := suggester{at: map[[2]string]int{}}
	for _, c := range candidates {
		if c.made == nil {
			continue
		}
		if uses[c.made.Name] > 1 {
			c.mistake(c.Operation, fmt.Errorf("another operation also has the name %q; give each its own", c.made.Name))
			continue
		}
		tools = append(tools, c.made)
		suggestions.review(c)
		if wanted := ownName(c.Operation); c.made.Name == c.name && c.name != wanted {
			reason := fmt.Sprintf("another operation also asks for the name %s, so this one is %s; give each its "+
				"own operationId or x-mcp name", wanted, c.name)
			im.report.Warnings = append(im.report.Warnings, Problem{c.Pointer, reason})
		}
	}
	im.report.Suggestions = suggestions.all
	return tools
}

// choose records the operation's route. If it is to be exposed, choose returns
// it, and the name that x-mcp gives it, if any.
func (im *importer) choose(op *apidoc.Operation) (*candidate, string) {
	if op.Method == "" { // it may have held operations that would be picked
		im.skip(op, op.Err)
		return nil, ""
	}
	c := &candidate{
		Operation: op, basePath: op.BasePath(im.cfg.BasePath), mistake: im.refuse,
		about: Operation{ID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, Tags: op.Tags,
			Deprecated: op.Deprecated},
	}
	im.routes = append(im.routes, op.Route(c.basePath))

	m, _ := parseMark(op.Extensions("x-mcp"), Tool{}) // a mistake is reported with the tool
	picked, named := im.picker.picks(c.about)
	switch {
	case m.Enabled.choice != nil && !*m.Enabled.choice:
		if named {
			im.refuse(op, errors.New("it is in IDs, but marked x-mcp: false; remove one of the two"))
		}
		return nil, ""
	case m.Enabled.choice == nil && !picked:
		return nil, ""
	}
	// A document that is imported whole may be someone else's, so the host may be unable to correct
	// it.
	c.byName = named || m.Name != ""
	if im.cfg.All && !named {
		c.mistake = im.skip
	}
	return c, m.Name
}

// tool returns the candidate's tool, or reports why it has none.
func (im *importer) tool(c *candidate) *tool.Tool {
	defaults := Tool{Name: c.name, Toolset: toolsetOf(c.Tags)}
	made, err := convert(c.Operation, c.basePath)
	if err == nil {
		defaults.Title, defaults.Description = made.Title, made.Description
	}
	m, markErr := parseMark(c.Extensions("x-mcp"), defaults)
	switch {
	case markErr != nil, err != nil && c.byName:
		c.mistake(c.Operation, cmp.Or(markErr, err))
		return nil
	case err != nil:
		im.skip(c.Operation, err)
		return nil
	}

	if im.cfg.Customize != nil {
		c.mistake = im.refuse
		im.customize(c.about, &m.Tool, made)
	}
	m.Toolset = im.toolsets.spell(m.Toolset)
	if err := m.apply(made); err != nil {
		c.mistake(c.Operation, err)
		return nil
	}
	c.mark = m
	return made
}

func convert(op *apidoc.Operation, basePath string) (*tool.Tool, error) {
	made, err := op.Tool(basePath)
	if err != nil {
		return nil, err
	}
	tool.NameArguments(made.Params)
	return made, tool.CheckRequest(made)
}

func (im *importer) customize(about Operation, t *Tool, made *tool.Tool) {
	for _, p := range made.Params {
		if p.Fixed == nil {
			t.Arguments = append(t.Arguments, p.Arg)
		}
	}
	if t.Rename == nil {
		t.Rename = map[string]string{}
	}
	if t.Fix == nil {
		t.Fix = map[string]any{}
	}
	about.Tags = slices.Clone(about.Tags)
	im.cfg.Customize(about, t)
}
