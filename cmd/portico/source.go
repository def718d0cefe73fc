package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/apidoc"
	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/skills"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// toolFlags say which of a document's tools are served, and with which skills.
type toolFlags struct {
	Overlay  []string `sep:"none" placeholder:"FILE" help:"An OpenAPI Overlay that corrects the document. Repeat it to apply several, in order."`
	Toolsets []string `placeholder:"NAME" help:"Keep only these toolsets. An operation's toolset is its first tag."`
	Readonly bool     `help:"Keep only the tools that change nothing."`
	Skills   string   `placeholder:"DIR" type:"existingdir" help:"A folder of skills, each a folder with a SKILL.md."`
}

// listFlags say how tools are listed.
type listFlags struct {
	Discovery string `enum:"list,search" default:"list" help:"\"list\" lists every tool. \"search\" lists a search tool and dispatchers, for a large API."`
}

// source is a document or a snapshot, as it was read.
type source struct {
	name string
	data []byte // not needed for a document that is a regular file
	file bool
}

// open reads the named file, or standard input for "-".
func open(name string) (source, error) {
	in := os.Stdin
	if name != "-" {
		var err error
		in, err = os.Open(name)
		if err != nil {
			return source{}, err
		}
		defer in.Close()
	}
	info, err := in.Stat()
	if err != nil {
		return source{}, err
	}
	// One byte more than a document may have, so that the loader refuses it.
	data, err := io.ReadAll(io.LimitReader(in, apidoc.MaxBytes+1))
	return source{name, data, name != "-" && info.Mode().IsRegular()}, err
}

// configure returns the configuration of a server with every operation of the
// document, and no API behind it yet.
func (f toolFlags) configure(from source, basePath string) (mcpapi.Config, *openapi.Report, error) {
	c := mcpapi.Config{
		PublicURL: "http://localhost", Catalog: toolcatalog.New(), API: http.NotFoundHandler(),
		Auth: []caller.Authenticator{listOnly{}}, Confirmer: listOnly{},
		Toolsets: f.Toolsets, ReadOnly: f.Readonly,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{ReplaceAttr: replaceAdvice})),
	}
	overlays, err := f.readOverlays()
	if err != nil {
		return c, nil, err
	}
	var report *openapi.Report
	all := openapi.Config{All: true, Overlays: overlays, BasePath: basePath, Logger: slog.New(slog.DiscardHandler)}
	if from.file { // it may refer to the files beside it
		report, err = openapi.AddFile(c.Catalog, from.name, all)
	} else {
		report, err = openapi.Add(c.Catalog, from.data, all)
	}
	if err != nil {
		return c, nil, err
	}
	for _, skipped := range report.Skipped {
		fmt.Fprintln(os.Stderr, "skipped", skipped)
	}
	c.Name, c.Version = cmp.Or(report.Title, "portico"), report.Version
	if f.Skills == "" {
		catalog.Of(c.Catalog).DropSkills()
	}
	if slices.Contains(report.Tools, "get_skill") {
		c.SkillTool = "get_portico_skill"
	}
	c.Skills, err = f.loadSkills()
	return c, report, err
}

// load is configure for a document that has not been read.
func (f toolFlags) load(name, basePath string) (mcpapi.Config, error) {
	from := source{name: name, file: true}
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		from, err = open(name)
		if err != nil {
			return mcpapi.Config{}, err
		}
	}
	c, report, err := f.configure(from, basePath)
	if err == nil && len(report.Warnings) > 0 {
		fmt.Fprintf(os.Stderr, "flaws in the document that were worked around: %d; \"portico lint\" lists them\n",
			len(report.Warnings))
	}
	return c, err
}

func (f toolFlags) readOverlays() ([]openapi.Overlay, error) {
	var overlays []openapi.Overlay
	for _, name := range f.Overlay {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("--overlay: %w", err)
		}
		data, err := apidoc.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("--overlay %s: %w", name, err)
		}
		overlays = append(overlays, openapi.Overlay{Name: name, Data: data})
	}
	return overlays, nil
}

func (f toolFlags) loadSkills() ([]skills.Skill, error) {
	if f.Skills == "" {
		return nil, nil
	}
	root, err := os.OpenRoot(f.Skills)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return skills.Load(root.FS())
}

// snapshot returns what a document would advertise. If the file is already a
// snapshot, it returns that, with a nil report.
func (f toolFlags) snapshot(name string) (toolcatalog.Snapshot, *openapi.Report, error) {
	from, err := open(name)
	if err != nil {
		return toolcatalog.Snapshot{}, nil, err
	}
	snapshot, err := toolcatalog.ParseSnapshot(from.data)
	switch {
	case err == nil && (f.Readonly || len(f.Toolsets) > 0):
		return snapshot, nil, fmt.Errorf("%s is a snapshot, which --toolsets and --readonly cannot narrow", name)
	case err == nil:
		return snapshot, nil, nil
	case !errors.Is(err, toolcatalog.ErrNotSnapshot):
		return snapshot, nil, fmt.Errorf("%s: %w", name, err)
	}
	c, report, err := f.configure(from, "")
	if err != nil {
		return snapshot, nil, err
	}
	server, err := mcpapi.New(c)
	if err != nil {
		return snapshot, nil, err
	}
	return server.Snapshot(), report, nil
}
