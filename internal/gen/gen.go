// Package gen turns the handlers that a host has marked with //portico:tool into
// ordinary toolcatalog annotations.
//
// Each package that has marks gets a file, so that its unexported types can be
// named. One package also gets the function AddTools, which adds the tools of
// them all and the list of routes.
package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/portico/portico/internal/scan"
)

// A File is what a file should hold.
type File struct {
	Path string
	// Content is nil if the file should not exist.
	Content []byte
}

// A Plan is the outcome of [Generate].
type Plan struct {
	// Changes are the files that differ from what is on disk.
	Changes []File
	// Notes tell the host what to call, and what is missing.
	Notes []string
}

// Generate works out the program's generated files, and changes none. dir is the
// working directory, and base is as for [scan.Program.Scan].
func Generate(p *scan.Program, dir string, base *string) (*Plan, error) {
	plan := new(Plan)
	homes := homes(p, dir)
	if len(homes) == 0 {
		homes = append(homes, nil)
	}
	for _, home := range homes {
		part := p
		if home != nil && home.Types.Name() == "main" {
			part = p.Only(home) // the module's other programs have routes of their own
		}
		if err := plan.add(part, home, base); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// homes returns the packages that have a go:generate line for portico gen. If
// the package in dir has one, it returns only that package.
func homes(p *scan.Program, dir string) []*scan.Package {
	var found []*scan.Package
	for _, pkg := range p.Packages {
		if !hasGenerateLine(pkg) {
			continue
		}
		if pkg.Dir == dir {
			return []*scan.Package{pkg}
		}
		found = append(found, pkg)
	}
	return found
}

var generateLine = regexp.MustCompile(`^//go:generate\s.*portico\S*\s+gen(\s|$)`)

func hasGenerateLine(pkg *scan.Package) bool {
	for _, file := range pkg.Files {
		for _, group := range file.Comments {
			for _, line := range group.List {
				if generateLine.MatchString(line.Text) {
					return true
				}
			}
		}
	}
	return false
}

func (plan *Plan) add(p *scan.Program, home *scan.Package, base *string) error {
	marks, faults := readMarks(p)
	if len(faults) > 0 {
		return errors.Join(faults...)
	}
	api, err := p.Scan(base)
	if err != nil {
		return err
	}
	tools, err := newTools(api, marks)
	if err != nil {
		return err
	}
	if home, err = chooseHome(p, home, tools); err != nil {
		return err
	}
	var others []*scan.Package
	for _, pkg := range p.Packages {
		if pkg != home && len(tools[pkg]) > 0 {
			others = append(others, pkg)
		}
	}
	for _, pkg := range p.Packages {
		file := File{Path: filepath.Join(pkg.Dir, scan.GeneratedFile)}
		if pkg == home {
			file.Content, err = newWriter(api, pkg).home(tools[pkg], others)
		} else if len(tools[pkg]) > 0 {
			file.Content, err = newWriter(api, pkg).part(tools[pkg])
		}
		if err := errors.Join(err, plan.compare(file)); err != nil {
			return fmt.Errorf("%s: %w", p.Relative(file.Path), err)
		}
	}
	plan.Notes = append(plan.Notes, fmt.Sprintf("Tools: %d. Add them with %s.%s(cat).",
		len(marks), home.Types.Name(), scan.GeneratedFunc))
	if doubt, unsure := routeDoubt(api); unsure {
		plan.Notes = append(plan.Notes, fmt.Sprintf("The list of routes is left out, so name your router with "+
			"Catalog.Router: %s", doubt))
	}
	return nil
}

// newTools returns the tools of each package, or every fault in the marks.
func newTools(api *scan.API, marks []*mark) (map[*scan.Package][]*tool, error) {
	tools, named := map[*scan.Package][]*tool{}, map[string]*mark{}
	var faults []error
	for _, m := range marks {
		t, problems := newTool(api, m)
		if t != nil {
			if first := named[t.name]; first != nil {
				problems = append(problems, fmt.Errorf("the tool at %s is also named %s; give one another name=",
					api.Position(first.pos), t.name))
			}
			named[t.name], tools[m.pkg] = m, append(tools[m.pkg], t)
		}
		for _, problem := range problems {
			faults = append(faults, fmt.Errorf("%s: %w", api.Position(m.pos), problem))
		}
	}
	return tools, errors.Join(faults...)
}

// chooseHome returns the package that gets AddTools: the one with the go:generate
// line, or else the outermost of those that have marks or add their routes.
func chooseHome(p *scan.Program, home *scan.Package, tools map[*scan.Package][]*tool) (*scan.Package, error) {
	involved := map[*scan.Package]bool{}
	for pkg, list := range tools {
		involved[pkg] = true
		for _, t := range list {
			involved[t.route.Package] = true
		}
	}
	for _, pkg := range slices.Backward(p.Packages) {
		if home == nil && involved[pkg] {
			home = pkg
		}
	}
	if home == nil {
		return nil, errors.New("no handler is marked; add " + directive + " to one, or run portico scan --mark PATTERN")
	}
	for _, pkg := range p.Packages {
		if len(tools[pkg]) > 0 && pkg != home && !canImport(home, pkg.Types, pkg) {
			return nil, fmt.Errorf("%s: package %s cannot import these marks; put the go:generate line in "+
				"one that can, such as the package that starts the server",
				p.Position(tools[pkg][0].pos), home.Types.Path())
		}
	}
	return home, nil
}

// compare adds the file to the changes if the disk has something else.
func (plan *Plan) compare(file File) error {
	old, err := os.ReadFile(file.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if file.Content != nil && len(bytes.TrimSpace(old)) > 0 && !bytes.Contains(old, []byte(header)) {
		return errors.New("it lacks the first line that portico gen writes; rename the file, or delete it")
	}
	stale := err == nil && file.Content == nil && bytes.Contains(old, []byte(header))
	if stale || file.Content != nil && !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), file.Content) {
		plan.Changes = append(plan.Changes, file)
	}
	return nil
}

// Write makes the changes. If one fails, it takes back those that it has made.
func Write(files []File) error {
	var before []File
	for _, file := range files {
		old, err := os.ReadFile(file.Path)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			before, err = append(before, File{file.Path, old}), file.write()
		}
		if err == nil {
			continue
		}
		for _, file := range before {
			if now, _ := os.ReadFile(file.Path); !bytes.Equal(now, file.Content) {
				err = errors.Join(err, file.write())
			}
		}
		return err
	}
	return nil
}

func (f File) write() error {
	if f.Content == nil {
		return os.Remove(f.Path)
	}
	return os.WriteFile(f.Path, f.Content, 0o666)
}
