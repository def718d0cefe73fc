package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/portico/portico/internal/apidoc"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

// An importer turns one document into tools.
type importer struct {
	cfg      Config
	picker   *picker
	toolsets toolsets
	report   Report
	tools    []*tool.Tool
	routes   []tool.Route
	problems tool.Problems
}

func add(cat *toolcatalog.Catalog, doc *apidoc.Document, cfg Config) (*Report, error) {
	im := &importer{
		cfg: cfg, picker: newPicker(cfg), toolsets: toolsets{},
		report: Report{Title: doc.Title, Version: doc.Version, Description: doc.Description},
	}
	if cat == nil {
		im.problems.Addf("the catalogue is nil; make one with toolcatalog.New")
	}
	if _, err := route.Parse("/" + strings.Trim(cfg.BasePath, "/")); err != nil || strings.Contains(cfg.BasePath, "//") {
		im.problems.Addf("BasePath %q is not a path; write one such as /api/v1", cfg.BasePath)
	}
	operations := doc.Operations()
	for i, name := range names(operations) {
		im.operation(operations[i], name)
	}
	for _, f := range doc.Flaws() {
		im.report.Warnings = append(im.report.Warnings, Problem(f))
	}
	im.problems = append(im.problems, im.picker.unmatched(operations)...)
	if len(im.tools)+len(im.problems) == 0 && !cfg.All && len(im.report.Skipped) == 0 {
		im.problems.Addf("none of the document's %d operations is exposed; mark some with x-mcp, or set Tags, IDs, Select or All", len(operations))
	}
	if err := im.problems.Err(); err != nil {
		return &im.report, fmt.Errorf("openapi: %w", err)
	}

	for _, t := range im.tools {
		(*tool.Catalog)(cat).Add(t)
		im.report.Tools = append(im.report.Tools, t.Name)
	}
	for _, r := range im.routes {
		(*tool.Catalog)(cat).AddRoute(r)
	}
	for _, p := range im.report.Skipped {
		cmp.Or(cfg.Logger, slog.Default()).Warn("openapi: operation skipped", "pointer", p.Pointer, "reason", p.Reason)
	}
	return &im.report, nil
}

func (im *importer) operation(op *apidoc.Operation, name string) {
	if op.Method == "" { // it may have held operations that would be picked
		im.skip(op, op.Err)
		return
	}
	basePath := cmp.Or(im.cfg.BasePath, op.BasePath())
	im.routes = append(im.routes, op.Route(basePath))

	about := Operation{ID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, Tags: op.Tags, Deprecated: op.Deprecated}
	extension, toolset := op.Extension("x-mcp"), toolsetOf(op.Tags)
	m, markErr := parseMark(extension, Tool{})
	picked, named := im.picker.picks(about)
	switch {
	case m.Enabled != nil && !*m.Enabled:
		if named {
			im.refuse(op, errors.New("it is in IDs, but marked x-mcp: false; remove one of the two"))
		}
		return
	case m.Enabled == nil && !picked:
		return
	}

	// A document that is taken whole may be another's, whose mistakes the host cannot correct.
	own := im.refuse
	if im.cfg.All && !named {
		own = im.skip
	}
	made, err := convert(op, basePath)
	switch {
	case markErr != nil:
		own(op, markErr)
		return
	case err != nil && (named || m.Name != ""):
		own(op, err)
		return
	case err != nil:
		im.skip(op, err)
		return
	}

	m, _ = parseMark(extension, Tool{Name: name, Title: made.Title, Description: made.Description, Toolset: toolset}) // it has just parsed
	if im.cfg.Customize != nil {
		own = im.refuse
		im.customize(about, &m.Tool, made)
	}
	m.Toolset = im.toolsets.spell(m.Toolset)
	if err := m.apply(made); err != nil {
		own(op, err)
		return
	}
	im.tools = append(im.tools, made)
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
	if t.Fix == nil {
		t.Fix = map[string]any{}
	}
	about.Tags = slices.Clone(about.Tags)
	im.cfg.Customize(about, t)
}

func (im *importer) skip(op *apidoc.Operation, err error) {
	im.report.Skipped = append(im.report.Skipped, Problem{op.Pointer, strings.ReplaceAll(err.Error(), "\n", "; ")})
}

func (im *importer) refuse(op *apidoc.Operation, err error) {
	for reason := range strings.SplitSeq(err.Error(), "\n") {
		im.problems.Addf("%s %s (%s): %s", op.Method, op.Path, op.Pointer, reason)
	}
}
