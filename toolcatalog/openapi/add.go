package openapi

import (
	"cmp"
	"fmt"
	"log/slog"
	"strings"

	"github.com/portico/portico/internal/apidoc"
	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

// An importer turns one document into tools.
type importer struct {
	cfg      Config
	picker   *picker
	toolsets toolsets
	report   Report
	routes   []tool.Route
	problems startup.Faults
}

func add(cat *toolcatalog.Catalog, doc *apidoc.Document, cfg Config) (*Report, error) {
	im := &importer{
		cfg: cfg, picker: newPicker(cfg), toolsets: toolsets{},
		report: Report{Title: doc.Title, Version: doc.Version, Description: doc.Description},
	}
	if cat == nil {
		im.problems.Addf("the catalogue is nil; make one with toolcatalog.New")
	}
	if _, err := route.Parse("/" + strings.Trim(cfg.BasePath, "/")); err != nil ||
		strings.Contains(cfg.BasePath, "//") {
		im.problems.Addf("BasePath %q is not a path; write one such as /api/v1", cfg.BasePath)
	}
	operations := doc.Operations()
	tools := im.tools(operations)
	for _, op := range doc.Removed() {
		im.routes = append(im.routes, op.Route(op.BasePath(cfg.BasePath)))
	}
	for _, f := range doc.Flaws() {
		im.report.Warnings = append(im.report.Warnings, Problem(f))
	}
	im.problems.Add(im.picker.unmatched(operations)...)
	if len(tools)+len(im.problems) == 0 && !cfg.All && len(im.report.Skipped) == 0 {
		im.problems.Addf("none of the document's %d operations is exposed; mark some with x-mcp, or set Tags, IDs, "+
			"Select or All", len(operations))
	}
	if err := im.problems.Err(); err != nil {
		return &im.report, fmt.Errorf("openapi: %w", err)
	}

	for _, t := range tools {
		catalog.Of(cat).Add(t)
		im.report.Tools = append(im.report.Tools, t.Name)
	}
	catalog.Of(cat).AddRoutes(route.Sources{Documented: im.routes})
	for _, p := range im.report.Skipped {
		cmp.Or(cfg.Logger, slog.Default()).Warn("openapi: operation skipped", "pointer", p.Pointer, "reason", p.Reason)
	}
	return &im.report, nil
}

func (im *importer) skip(op *apidoc.Operation, err error) {
	im.report.Skipped = append(im.report.Skipped, Problem{op.Pointer, strings.ReplaceAll(err.Error(), "\n", "; ")})
}

func (im *importer) refuse(op *apidoc.Operation, err error) {
	for reason := range strings.SplitSeq(err.Error(), "\n") {
		im.problems.Add(text.Error(fmt.Errorf("%s %s (%s): %s", op.Method, op.Path, op.Pointer, reason)))
	}
}
