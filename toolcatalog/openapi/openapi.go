// Package openapi makes tools of the operations in an OpenAPI document, so that
// an API that already has one is not annotated twice.
//
// It reads Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2, as JSON or YAML. An
// operation is exposed only by choice: an x-mcp extension in the document, or a
// [Config] that picks it. Nothing is ever read from the network.
//
//	catalog := toolcatalog.New()
//	report, err := openapi.AddFile(catalog, "openapi.yaml", openapi.Config{Tags: []string{"issues"}})
//
// Give the catalogue to portico.New or mcpapi.New to serve it. The [Report]
// lists the operations that were skipped, and why.
package openapi

import (
	"cmp"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/portico/portico/internal/apidoc"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/toolcatalog"
)

// Config chooses operations and adjusts their tools. An operation is exposed if
// it is marked x-mcp or any field here picks it, but never if it is marked
// x-mcp: false. The zero value exposes only the marked operations.
type Config struct {
	// Tags picks the operations that have any of these tags, in any letter case.
	// Default: none.
	Tags []string
	// IDs picks operations by operationId, or by method and path as in "GET
	// /pets/{id}". It is an error if one of them cannot be a tool. Default:
	// none.
	IDs []string
	// Select picks the operations for which it returns true. Default: none.
	Select func(Operation) bool
	// All picks every operation, including those added to the document later.
	// Default: false.
	All bool

	// Overlays correct the document before it is read, in this order. Default: none.
	Overlays []Overlay
	// BasePath is put before each operation's path. Use "/" for no prefix. It
	// replaces the path of the document's server, but not the path of a server that
	// an operation has for itself. Default: the document's basePath, or the path of
	// its first server.
	BasePath string
	// Customize changes the tool of each exposed operation. t already holds the
	// defaults and the settings from x-mcp. Default: no change.
	Customize func(op Operation, t *Tool)
	// Logger gets a warning for each skipped operation. Default: slog.Default().
	Logger *slog.Logger
}

// An Overlay is a file that follows the OpenAPI Overlay Specification 1.0 or 1.1.
// It corrects a document that is generated, or is someone else's. Unlike in that
// specification, an action whose target matches nothing is an error.
type Overlay struct {
	// Name is what errors call it, such as its file's name. Default: "overlay 1"
	// for the first, and so on.
	Name string
	// Data is its JSON or YAML. Required.
	Data []byte
}

func (c Config) overlays() []apidoc.Overlay {
	all := make([]apidoc.Overlay, len(c.Overlays))
	for i, o := range c.Overlays {
		all[i] = apidoc.Overlay{Name: cmp.Or(o.Name, fmt.Sprintf("overlay %d", i+1)), Data: o.Data}
	}
	return all
}

// Operation identifies an operation of the document.
type Operation struct {
	ID         string // its operationId, if any
	Method     string // in upper case
	Path       string // as the document has it, without the base path
	Summary    string
	Tags       []string
	Deprecated bool
}

// Report says what became of a document.
type Report struct {
	// Title, Version and Description are from the document's info.
	Title, Version, Description string
	// Tools names the tools that were added, in the order of the document.
	Tools []string
	// Skipped lists the operations that were picked but cannot be tools.
	Skipped []Problem
	// Warnings lists the flaws that were worked around, such as a broken $ref in
	// a response.
	Warnings []Problem
	// Suggestions lists the corrections that the tools probably need.
	Suggestions []Suggestion
}

// A Problem is a part of the document and what is wrong with it.
type Problem struct {
	// Pointer is a JSON pointer, such as /paths/~1pets/get. A pointer into
	// another file starts with that file's name and "#".
	Pointer string `json:"pointer"`
	Reason  string `json:"reason"`
}

// String returns the pointer and the reason on one line.
func (p Problem) String() string { return text.Line(p.Pointer + ": " + p.Reason) }

// Add adds tools to cat from a document that refers to no other file. It also
// tells cat of every route in the document, so that a path argument cannot
// steer a call to an operation that is not exposed.
//
// An operation that cannot be converted is skipped, and the report says why. Add
// returns an error if the document cannot be read, if cfg or an x-mcp has mistakes, or
// if a tool that was asked for by name cannot be made. It reports all of those at
// once. After an error cat is unchanged, and the report is nil only if the document
// was unreadable or an overlay failed.
func Add(cat *toolcatalog.Catalog, document []byte, cfg Config) (*Report, error) {
	doc, err := apidoc.Load(document, nil, "", cfg.overlays()...)
	if err != nil {
		return nil, fmt.Errorf("openapi: %w", err)
	}
	return add(cat, doc, cfg)
}

// AddFS is [Add] for the named file of fsys. The document may refer to other
// files in fsys, and to nothing outside it.
func AddFS(cat *toolcatalog.Catalog, fsys fs.FS, name string, cfg Config) (*Report, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, fmt.Errorf("openapi: %w", err)
	}
	return addFile(cat, file, fsys, name, cfg)
}

// AddFile is [Add] for a file on disk. The document may refer to other files in
// its folder and below. A symbolic link that leads out of that folder is not
// followed.
func AddFile(cat *toolcatalog.Catalog, path string, cfg Config) (*Report, error) {
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("openapi: reading %s: %w", path, err)
	}
	defer folder.Close()
	file, err := os.Open(path) // the host chose this one, so it may be a link
	if err != nil {
		return nil, fmt.Errorf("openapi: %w", err)
	}
	return addFile(cat, file, folder.FS(), filepath.Base(path), cfg)
}

func addFile(cat *toolcatalog.Catalog, file fs.File, fsys fs.FS, name string, cfg Config) (*Report, error) {
	data, err := apidoc.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("openapi: %s: %w", name, err)
	}
	doc, err := apidoc.Load(data, fsys, name, cfg.overlays()...)
	if err != nil {
		return nil, fmt.Errorf("openapi: %s: %w", name, err)
	}
	return add(cat, doc, cfg)
}
