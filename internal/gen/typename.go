package gen

import (
	"fmt"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/scan"
)

// freeName returns name, with a number after it if the package or an import has it.
func (w *writer) freeName(name string) string {
	free := name
	for n := 2; w.pkg.Types.Scope().Lookup(free) != nil || types.Universe.Lookup(free) != nil || free == w.cat ||
		slices.Contains(slices.Collect(maps.Values(w.imports)), free); n++ {
		free = name + strconv.Itoa(n)
	}
	return free
}

// importName imports a package, and returns its name in the file.
func (w *writer) importName(pkg *types.Package) string {
	if w.imports[pkg.Path()] == "" {
		w.imports[pkg.Path()] = w.freeName(pkg.Name())
	}
	return w.imports[pkg.Path()]
}

// canImport reports whether from may import pkg. own is pkg, if it is the host's.
func canImport(from *scan.Package, pkg *types.Package, own *scan.Package) bool {
	if i := strings.LastIndex("/"+pkg.Path()+"/", "/internal/"); i >= 0 &&
		(i == 0 || !strings.HasPrefix(from.Types.Path()+"/", pkg.Path()[:i])) {
		return false
	}
	return pkg.Name() != "main" && (own == nil || !own.Imports(from.Types.Path()))
}

// canName reports whether the generated file can name a declared type.
func (w *writer) canName(name *types.TypeName) bool {
	pkg := name.Pkg()
	if pkg == nil {
		return true
	}
	if name.Parent() != pkg.Scope() {
		return false
	}
	var own *scan.Package
	if i := slices.IndexFunc(w.api.Packages, func(p *scan.Package) bool { return p.Types == pkg }); i >= 0 {
		own = w.api.Packages[i]
	}
	return pkg == w.pkg.Types || name.Exported() && canImport(w.pkg, pkg, own)
}

// zero returns an expression of type t. otherwise is its form if t has no literal.
func (w *writer) zero(t types.Type, otherwise string) string {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	name := w.typeName(t)
	switch t.Underlying().(type) {
	case *types.Struct, *types.Slice, *types.Map, *types.Array:
		if name != "any" && name != "string" {
			return name + "{}"
		}
	}
	return fmt.Sprintf(otherwise, name)
}

// typeName returns t as the generated file writes it. A type that the file cannot
// name is spelt out, with the same JSON. open are those being spelt out.
func (w *writer) typeName(t types.Type, open ...types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		if t.Kind() != types.Invalid {
			return types.Default(t).String()
		}
	case *types.Pointer:
		return "*" + w.typeName(t.Elem(), open...)
	case *types.Slice:
		return "[]" + w.typeName(t.Elem(), open...)
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), w.typeName(t.Elem(), open...))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", w.typeName(t.Key(), open...), w.typeName(t.Elem(), open...))
	case *types.Struct:
		return w.structType(t, open)
	case *types.Named:
		if w.canName(t.Obj()) && w.canNameAll(t.TypeArgs()) {
			return w.namedType(t)
		}
		recursive := slices.ContainsFunc(open, func(o types.Type) bool { return types.Identical(o, t) })
		if !recursive && !scan.EncodesItself(t) {
			return w.typeName(t.Underlying(), append(open, t)...)
		}
	}
	return "any"
}

// canNameAll reports whether the file can name type arguments as they are, so that they keep their methods.
func (w *writer) canNameAll(list *types.TypeList) bool {
	for t := range list.Types() {
		named, ok := types.Unalias(item(t)).(*types.Named)
		if ok && (!w.canName(named.Obj()) || !w.canNameAll(named.TypeArgs())) {
			return false
		}
	}
	return true
}

func (w *writer) namedType(t *types.Named) string {
	name := t.Obj().Name()
	if pkg := t.Obj().Pkg(); pkg != nil && pkg != w.pkg.Types {
		name = w.importName(pkg) + "." + name
	}
	var args []string
	for arg := range t.TypeArgs().Types() {
		args = append(args, w.typeName(arg))
	}
	if len(args) > 0 {
		name += "[" + strings.Join(args, ", ") + "]"
	}
	return name
}

// structType spells out a struct with its JSON members, those of embedded structs among them.
func (w *writer) structType(s *types.Struct, open []types.Type) string {
	if scan.EncodesItself(s) {
		return "any"
	}
	var out strings.Builder
	var taken []string
	for _, member := range scan.Members(s) {
		name, tags := member.Field.Name(), member.Tag
		for slices.Contains(taken, name) {
			name += "Value"
		}
		taken = append(taken, name)
		doc := w.api.FieldDoc(member.Field)
		if w.inReply {
			doc = w.replyDoc(member)
		}
		if doc != "" && tagDoc(member) == "" {
			tags = reflect.StructTag(strings.TrimSpace(string(tags) + " doc:" + strconv.Quote(doc)))
		}
		fmt.Fprintf(&out, "%s %s", name, w.typeName(member.Field.Type(), open...))
		if tags != "" {
			out.WriteString(" " + quote(string(tags)))
		}
		out.WriteString("\n")
	}
	return "struct {\n" + out.String() + "}"
}
