package scan

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	stringType  = types.Typ[types.String]
	anyType     = types.Universe.Lookup("any").Type()
	errorType   = types.Universe.Lookup("error").Type()
	invalidType = types.Typ[types.Invalid]
)

var (
	majorVersion = regexp.MustCompile(`/v\d+(/|$)`)
	plainPaths   sync.Map
)

// unversioned returns an import path without its major version.
func unversioned(path string) string {
	if !strings.Contains(path, "/v") {
		return path
	}
	if plain, ok := plainPaths.Load(path); ok {
		return plain.(string)
	}
	plain := majorVersion.ReplaceAllString(path, "$1")
	plainPaths.Store(path, plain)
	return plain
}

func packageOf(object types.Object) string {
	if object.Pkg() == nil {
		return ""
	}
	return unversioned(object.Pkg().Path())
}

// typeName returns the package and the name of a named type, or of a pointer to one.
func typeName(t types.Type) (pkg, name string) {
	if named, ok := types.Unalias(deref(t)).(*types.Named); ok {
		return packageOf(named.Obj()), named.Obj().Name()
	}
	return "", ""
}

func isNamed(t types.Type, pkg, name string) bool {
	p, n := typeName(t)
	return n == name && p == pkg
}

// funcName names a function as the tables do: "strconv.Atoi", "net/url.Values.Get".
func funcName(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		_, name := typeName(recv.Type())
		return packageOf(fn) + "." + name + "." + fn.Name()
	}
	return packageOf(fn) + "." + fn.Name()
}

func deref(t types.Type) types.Type {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func isBasic(t types.Type, info types.BasicInfo) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&info != 0
}

func isError(t types.Type) bool { return types.Identical(t, errorType) }

func isAny(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && iface.NumMethods() == 0
}

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

func isAbstract(fn *types.Func) bool {
	recv := fn.Signature().Recv()
	return recv != nil && types.IsInterface(recv.Type())
}

func isStandard(pkg string) bool {
	first, _, _ := strings.Cut(pkg, "/")
	return !strings.Contains(first, ".")
}

func methodOf(t types.Type, name string) *types.Func {
	found, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	fn, _ := found.(*types.Func)
	return fn
}

// isHandlerType reports whether a value of type t can serve a request.
func isHandlerType(t types.Type) bool {
	sig, ok := t.Underlying().(*types.Signature)
	if !ok {
		return methodOf(t, "ServeHTTP") != nil
	}
	for param := range sig.Params().Variables() {
		if role := roleOf(param.Type()); role == isWriter || role == isContext {
			return true
		}
	}
	return false
}

// elementOf returns the type of a list's or a map's values.
func elementOf(t types.Type) types.Type {
	switch u := deref(t).Underlying().(type) {
	case *types.Slice:
		return u.Elem()
	case *types.Array:
		return u.Elem()
	case *types.Map:
		return u.Elem()
	}
	return invalidType
}

// contains reports whether t, or a part of it down to the given depth, passes the test.
func contains(t types.Type, depth int, test func(types.Type) bool) bool {
	if test(t) {
		return true
	}
	if depth == 0 {
		return false
	}
	if s, ok := deref(t).Underlying().(*types.Struct); ok {
		for field := range s.Fields() {
			if contains(field.Type(), depth-1, test) {
				return true
			}
		}
	}
	element := elementOf(t)
	return element != invalidType && contains(element, depth-1, test)
}

// typeArguments gives the type parameters in scope their types.
type typeArguments map[*types.TypeParam]types.Type

// apply returns t with its type parameters replaced.
func (a typeArguments) apply(t types.Type) types.Type {
	if len(a) == 0 {
		return t
	}
	switch u := types.Unalias(t).(type) {
	case *types.TypeParam:
		if given := a[u]; given != nil {
			return given
		}
	case *types.Pointer:
		return types.NewPointer(a.apply(u.Elem()))
	case *types.Slice:
		return types.NewSlice(a.apply(u.Elem()))
	case *types.Map:
		return types.NewMap(a.apply(u.Key()), a.apply(u.Elem()))
	case *types.Tuple:
		return types.NewTuple(a.applyEach(slices.Collect(u.Variables()))...)
	case *types.Struct:
		tags := make([]string, u.NumFields())
		for i := range tags {
			tags[i] = u.Tag(i)
		}
		return types.NewStruct(a.applyEach(slices.Collect(u.Fields())), tags)
	case *types.Named:
		args := slices.Collect(u.TypeArgs().Types())
		if len(args) == 0 {
			return t
		}
		for i := range args {
			args[i] = a.apply(args[i])
		}
		if instance, err := types.Instantiate(nil, u.Origin(), args, false); err == nil {
			return instance
		}
	}
	return t
}

func (a typeArguments) applyEach(variables []*types.Var) []*types.Var {
	for i, v := range variables {
		variables[i] = types.NewField(v.Pos(), v.Pkg(), v.Name(), a.apply(v.Type()), v.Embedded())
	}
	return variables
}

var structTag = regexp.MustCompile(` "(?:[^"\\]|\\.)*"`)

// TypeString writes a type as source in another package would, without struct tags.
func TypeString(t types.Type) string {
	written := structTag.ReplaceAllString(types.TypeString(t, (*types.Package).Name), "")
	return strings.ReplaceAll(written, "interface{}", "any")
}
