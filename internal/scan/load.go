package scan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
)

const (
	// GeneratedFile is the file that portico gen writes in a package. It is never
	// read, so a stale one does no harm.
	GeneratedFile = "portico_gen.go"
	// GeneratedFunc is the function that GeneratedFile declares.
	GeneratedFunc = "AddTools"

	porticoModule = "github.com/portico/portico"
	// CatalogPackage is the import path of package toolcatalog.
	CatalogPackage = porticoModule + "/toolcatalog"
)

// A Program is the host's source, type-checked.
type Program struct {
	Fset *token.FileSet
	// Packages are the host's own, each after those that it imports.
	Packages []*Package

	dir     string
	helpers []*Package // dependencies whose function bodies are read
}

// A Package is one package of a program.
type Package struct {
	Dir   string
	Types *types.Package
	Files []*ast.File
	Info  *types.Info

	meta     *packages.Package
	own      bool
	direct   bool // the host imports it
	problems []error

	importers []*Package
	// uses are the imports that its files name, each with the names that they take from it.
	uses   map[*Package]map[string]bool
	bodies bool // Files keep their function bodies
	loaded sync.Once
}

// Load type-checks the packages that the patterns match in dir, and those of
// the same module that they import. Of a dependency it reads the declarations
// that are used, and the function bodies only if it helps to serve HTTP.
//
// Nothing is compiled, so embedded files and a C compiler need not be there.
func Load(dir string, tags []string, patterns ...string) (*Program, error) {
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule,
		Dir:  dir, BuildFlags: buildFlags(tags),
	}, patterns...)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("no Go package matches %s", strings.Join(patterns, " "))
	}
	p := &Program{Fset: token.NewFileSet()}
	if p.dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	l := &loader{Program: p, all: map[*packages.Package]*Package{}, cpu: make(chan struct{}, runtime.GOMAXPROCS(0))}
	if slices.ContainsFunc(roots, func(meta *packages.Package) bool { return !supportsTests(meta) }) {
		roots = slices.DeleteFunc(roots, supportsTests)
	}
	var ordered []*Package
	packages.Visit(roots, nil, func(meta *packages.Package) {
		pkg := &Package{Dir: meta.Dir, meta: meta, own: slices.Contains(roots, meta) || isOwn(meta)}
		l.all[meta], ordered = pkg, append(ordered, pkg)
		if pkg.own {
			p.Packages = append(p.Packages, pkg)
		}
		for _, imported := range meta.Imports {
			if dependency := l.all[imported]; dependency != nil {
				dependency.direct = dependency.direct || pkg.own
				dependency.importers = append(dependency.importers, pkg)
			}
		}
	})
	l.readAll(ordered)
	l.loadAll(p.Packages)
	var problems []error
	for _, pkg := range ordered {
		problems = append(problems, pkg.problems...)
		if !pkg.own && pkg.Info != nil {
			p.helpers = append(p.helpers, pkg)
		}
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("the source does not compile:\n%w", errors.Join(problems[:min(len(problems), 10)]...))
	}
	return p, nil
}

func buildFlags(tags []string) []string {
	if len(tags) == 0 {
		return nil
	}
	return []string{"-tags=" + strings.Join(tags, ",")}
}

// isOwn reports whether a package is the host's: in its module or workspace, or
// in a module that a folder replaces.
func isOwn(meta *packages.Package) bool {
	m := meta.Module
	return m != nil && m.Path != porticoModule && (m.Main || m.Replace != nil && m.Replace.Version == "")
}

var testFolder = regexp.MustCompile(`/(mocks?|fakes?|fixtures|e2e|tests?|testing|test(util|helper)s?)(/|$)`)

// supportsTests reports whether a package is there for tests. Its routers and
// types do not count, unless another package imports it.
func supportsTests(meta *packages.Package) bool {
	inModule := meta.PkgPath
	if meta.Module != nil {
		inModule = strings.TrimPrefix(inModule, meta.Module.Path)
	}
	return meta.Name != "main" && (meta.Imports["testing"] != nil || testFolder.MatchString(inModule))
}

// Position returns pos as file:line:column, relative to the working directory.
func (p *Program) Position(pos token.Pos) string { return p.position(p.Fset.Position(pos)) }

func (p *Program) position(at token.Position) string {
	at.Filename = p.Relative(at.Filename)
	return at.String()
}

// Relative returns a file's path from the working directory.
func (p *Program) Relative(file string) string {
	if rel, err := filepath.Rel(p.dir, file); err == nil {
		return filepath.ToSlash(rel)
	}
	return file
}

// Imports reports whether pkg imports the package at path, directly or not.
func (pkg *Package) Imports(path string) bool {
	seen := map[*types.Package]bool{}
	var visit func(*types.Package) bool
	visit = func(p *types.Package) bool {
		if seen[p] {
			return false
		}
		seen[p] = true
		return p.Path() == path || slices.ContainsFunc(p.Imports(), visit)
	}
	return slices.ContainsFunc(pkg.Types.Imports(), visit)
}

type loader struct {
	*Program
	all map[*packages.Package]*Package
	cpu chan struct{}
}

// readAll parses each package after those that import it, so that it is known what they use.
func (l *loader) readAll(list []*Package) {
	var wg sync.WaitGroup
	done := map[*Package]chan struct{}{}
	for _, pkg := range list {
		done[pkg] = make(chan struct{})
	}
	for _, pkg := range list {
		wg.Go(func() {
			defer close(done[pkg])
			for _, importer := range pkg.importers {
				<-done[importer]
			}
			l.cpu <- struct{}{}
			l.read(pkg)
			<-l.cpu
		})
	}
	wg.Wait()
}

func (l *loader) read(pkg *Package) {
	wanted := map[string]bool{}
	for _, importer := range pkg.importers {
		maps.Copy(wanted, importer.uses[pkg])
	}
	if len(wanted) == 0 && !pkg.own {
		return
	}
	pkg.Files, pkg.bodies = l.parse(pkg)
	if !pkg.bodies && !wanted[everyName] {
		prune(pkg.Files, wanted)
	}
	pkg.uses = l.usedImports(pkg)
}

func (l *loader) loadAll(list []*Package) {
	var wg sync.WaitGroup
	for _, pkg := range list {
		wg.Go(func() { pkg.loaded.Do(func() { l.load(pkg) }) })
	}
	wg.Wait()
}

func (l *loader) load(pkg *Package) {
	files, bodies, needed := pkg.Files, pkg.bodies, slices.Collect(maps.Keys(pkg.uses))
	l.loadAll(needed)
	l.cpu <- struct{}{}
	defer func() { <-l.cpu }()

	if !bodies {
		pkg.Files = nil
	} else {
		pkg.Info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		}
	}
	sound := len(pkg.problems) == 0 // no fault so far would cause others
	config := types.Config{
		IgnoreFuncBodies: !bodies, FakeImportC: true, Sizes: types.SizesFor("gc", runtime.GOARCH),
		Importer: importer(func(path string) (*types.Package, error) { return l.imported(pkg, path, needed) }),
		Error: func(err error) {
			var e types.Error
			if pkg.own && sound && errors.As(err, &e) && !isGeneratedCall(e) {
				pkg.problems = append(pkg.problems, fmt.Errorf("%s: %s", l.Position(e.Pos), e.Msg))
				sound = !strings.HasPrefix(e.Msg, "could not import")
			}
		},
	}
	pkg.Types, _ = config.Check(pkg.meta.PkgPath, l.Fset, files, pkg.Info) // Error has seen every fault
}

// isGeneratedCall reports whether the fault is only that the generated file is left out.
func isGeneratedCall(e types.Error) bool {
	return strings.HasPrefix(e.Msg, "undefined: ") &&
		(strings.HasSuffix(e.Msg, " "+GeneratedFunc) || strings.HasSuffix(e.Msg, "."+GeneratedFunc))
}

type importer func(path string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

func (l *loader) imported(pkg *Package, path string, needed []*Package) (*types.Package, error) {
	meta := pkg.meta.Imports[path]
	switch {
	case path == "unsafe":
		return types.Unsafe, nil
	case meta == nil:
		return nil, errors.New("it is missing, or it imports this package")
	case len(meta.GoFiles) == 0 && len(meta.Errors) > 0:
		return nil, errors.New(meta.Errors[0].Msg)
	case slices.Contains(needed, l.all[meta]):
		return l.all[meta].Types, nil
	}
	empty := types.NewPackage(meta.PkgPath, meta.Name)
	empty.MarkComplete()
	return empty, nil
}

// parse returns a package's files, and whether they keep their function bodies.
func (l *loader) parse(pkg *Package) (files []*ast.File, bodies bool) {
	if pkg.own && len(pkg.meta.GoFiles) == 0 && len(pkg.meta.Errors) > 0 {
		pkg.problems = append(pkg.problems, errors.New(pkg.meta.Errors[0].Msg))
	}
	var names []string
	var sources [][]byte
	for _, name := range pkg.meta.GoFiles {
		if pkg.own && filepath.Base(name) == GeneratedFile {
			continue
		}
		source, err := os.ReadFile(name)
		if err != nil {
			pkg.problems = append(pkg.problems, err)
		}
		names, sources = append(names, name), append(sources, source)
	}
	bodies = pkg.own || pkg.direct && helpsServe(pkg.meta, sources)
	var mode parser.Mode
	if pkg.own {
		mode = parser.ParseComments
	}
	for i, name := range names {
		if !bodies {
			files = append(files, l.parseDeclarations(name, sources[i]))
			continue
		}
		file, err := parser.ParseFile(l.Fset, name, sources[i], mode|parser.SkipObjectResolution)
		var list scanner.ErrorList
		if pkg.own && errors.As(err, &list) {
			pkg.problems = append(pkg.problems, fmt.Errorf("%s: %s", l.position(list[0].Pos), list[0].Msg))
		}
		files = append(files, file)
	}
	return files, bodies
}

// helpsServe reports whether a dependency may read a request or write a reply
// for the host, in a way that no table here describes.
func helpsServe(meta *packages.Package, sources [][]byte) bool {
	const small, large = 64 << 10, 1 << 20
	if meta.Module == nil || meta.Module.Path == porticoModule || isDescribed(meta.PkgPath) {
		return false
	}
	size := 0
	for _, source := range sources {
		size += len(source)
	}
	mentions := func(text string) bool {
		return slices.ContainsFunc(sources, func(source []byte) bool { return bytes.Contains(source, []byte(text)) })
	}
	for path := range meta.Imports {
		if f := families[unversioned(path)]; f != nil && f != serveMux {
			return size < large
		}
	}
	return size < large && mentions("http.ResponseWriter") ||
		size < small && (mentions("*http.Request") || mentions(" url.Values"))
}

// everyName stands for all that a package declares.
const everyName = "."

var qualifiedName = regexp.MustCompile(`(\w+)\.(\w+)`)

// usedImports returns the imports that a package's files name, with the names that
// they take from each. That leaves out drivers, and whatever only dropped code used.
func (l *loader) usedImports(pkg *Package) map[*Package]map[string]bool {
	uses := map[*Package]map[string]bool{}
	for _, file := range pkg.Files {
		named := map[string][]string{".": {everyName}}
		for n := range ast.Preorder(file) {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				if id, ok := selector.X.(*ast.Ident); ok {
					named[id.Name] = append(named[id.Name], selector.Sel.Name)
				}
			}
		}
		for _, group := range file.Comments {
			for _, line := range group.List {
				if !strings.HasPrefix(line.Text, "//portico:") { // a mark may name a type
					continue
				}
				for _, found := range qualifiedName.FindAllStringSubmatch(line.Text, -1) {
					named[found[1]] = append(named[found[1]], found[2])
				}
			}
		}
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			meta := pkg.meta.Imports[path]
			if meta == nil || path == "unsafe" {
				continue
			}
			alias := ""
			if spec.Name != nil {
				alias = spec.Name.Name
			}
			dependency, names := l.all[meta], named[cmp.Or(alias, meta.Name)]
			if uses[dependency] == nil && (dependency.own || len(names) > 0) {
				uses[dependency] = map[string]bool{}
			}
			for _, name := range names {
				uses[dependency][name] = true
			}
		}
	}
	return uses
}
