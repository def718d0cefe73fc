package scan

import (
	"go/ast"
	"go/token"
	"slices"
)

// prune drops from a dependency's files each declaration that the wanted names do
// not lead to. Most of a dependency is never named, and neither are the packages
// that only those parts import.
func prune(files []*ast.File, wanted map[string]bool) {
	parts := map[string][]ast.Node{} // by the name that needs them; a method is needed by its type
	abstract := interfaceMethods(files)
	for _, file := range files {
		for _, decl := range file.Decls {
			noteParts(parts, decl, abstract)
		}
	}
	kept := map[ast.Node]bool{}
	var keep func(name string)
	var visit func(ast.Node) bool
	keep = func(name string) {
		needed := parts[name]
		delete(parts, name)
		for _, part := range needed {
			if !kept[part] {
				kept[part] = true
				ast.Inspect(part, visit)
			}
		}
	}
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			keep(n.Name)
		case *ast.SelectorExpr:
			ast.Inspect(n.X, visit)
			return false
		case *ast.Field:
			ast.Inspect(n.Type, visit)
			return false
		case *ast.FuncDecl:
			ast.Inspect(n.Type, visit)
			return false
		}
		return true
	}
	for name := range wanted {
		keep(name)
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
			group, ok := decl.(*ast.GenDecl)
			if !ok || kept[decl] || group.Tok == token.IMPORT {
				return !ok && !kept[decl]
			}
			group.Specs = slices.DeleteFunc(group.Specs, func(spec ast.Spec) bool { return !kept[spec] })
			return len(group.Specs) == 0
		})
	}
}

// noteParts files the parts of a declaration under the names that need them.
func noteParts(parts map[string][]ast.Node, decl ast.Decl, abstract map[string]bool) {
	if fn, ok := decl.(*ast.FuncDecl); ok {
		name := fn.Name.Name
		if fn.Recv != nil && !fn.Name.IsExported() && !abstract[name] {
			return
		}
		if fn.Recv != nil {
			name = firstName(fn.Recv)
		}
		parts[name] = append(parts[name], fn)
	}
	group, ok := decl.(*ast.GenDecl)
	if !ok {
		return
	}
	// Constants that count their place stay together.
	counts := group.Tok == token.CONST && slices.ContainsFunc(group.Specs, dependsOnPlace)
	for _, spec := range group.Specs {
		var part ast.Node = spec
		if counts {
			part = group
		}
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			parts[spec.Name.Name] = append(parts[spec.Name.Name], part)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				parts[name.Name] = append(parts[name.Name], part)
			}
		}
	}
	delete(parts, "_")
}

// dependsOnPlace reports whether a constant uses iota, or repeats the one before it.
func dependsOnPlace(spec ast.Spec) bool {
	for n := range ast.Preorder(spec) {
		if id, ok := n.(*ast.Ident); ok && id.Name == "iota" {
			return true
		}
	}
	return len(spec.(*ast.ValueSpec).Values) == 0
}

// firstName returns the name of a receiver's type.
func firstName(receiver *ast.FieldList) string {
	for _, field := range receiver.List {
		for n := range ast.Preorder(field.Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name
			}
		}
	}
	return ""
}

// interfaceMethods returns the names of the methods that the files' interfaces have,
// and of those that the value of a variable may call.
func interfaceMethods(files []*ast.File) map[string]bool {
	names := map[string]bool{}
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				return false
			case *ast.SelectorExpr:
				names[n.Sel.Name] = true
			case *ast.InterfaceType:
				for _, method := range n.Methods.List {
					for _, name := range method.Names {
						names[name.Name] = true
					}
				}
			}
			return true
		})
	}
	return names
}
