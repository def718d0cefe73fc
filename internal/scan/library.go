package scan

import (
	"go/types"
	"slices"
	"strings"
)

// library simulates a call of the standard library, a router or a codec. It
// reports false for a call that it does not know.
func (m *machine) library(c *call) (*value, bool) {
	name, pkg := funcName(c.declared), packageOf(c.declared)
	if c.receiver != nil {
		switch on := c.receiver; {
		case on.kind == isRouter:
			return m.routerCall(on, c), true
		case on.kind == isBuilder:
			return m.build(on.registration, c), true
		case c.declared.Name() == "ServeHTTP" && (on.kind == isStripped || m.declarations[c.declared] == nil):
			return m.serve(on, c.pos, c.args...), true
		case on.kind >= isRequest && m.exchange != nil:
			return m.exchangeCall(on, c), true
		}
	}
	if pkg == CatalogPackage {
		return m.catalogCall(c), true
	}
	if f := families[pkg]; f != nil && c.receiver == nil && m.exchange == nil {
		switch f.action(c.declared.Name()) {
		case create:
			return m.newRouter(f, c.result, c.pos), true
		case addPattern:
			return m.routerCall(m.defaultMux(), c), true
		}
	}
	if _, ok := parsers[name]; ok {
		return m.parse(name, c), true
	}
	if result := m.queryTextCall(name, c); result != nil {
		return result, true
	}
	if result := m.textCall(name, c); result != nil {
		return result, true
	}
	switch name {
	case "net/http.StripPrefix":
		return behind(c.arg(0).text(), c.arg(1), c.result), true
	case ginPackage + ".WrapF", ginPackage + ".WrapH", echoPackage + ".WrapHandler":
		return behind("", c.arg(0), c.result), true
	case echoPackage + ".Router.Add", echoPackage + ".DefaultRouter.Add":
		m.mayHaveMore(c.pos, "a route is added with Router.Add")
		return nil, true
	case "net/http.FileServer", "net/http.FileServerFS":
		return &value{kind: isFiles, typ: c.result}, true
	case "net/http.ListenAndServe", "net/http.ListenAndServeTLS", "net/http.Serve":
		if m.exchange == nil {
			m.serveAll(c.arg(len(c.args)-1), c.pos)
		}
		return nil, true
	case "net/http.NewRequest", "net/http.NewRequestWithContext", "net/http/httptest.NewRequest",
		"errors.New", "fmt.Errorf", echoPackage + ".NewHTTPError":
		return c.giving(&value{kind: isPresent, typ: c.firstResult()}), true
	case "os.Exit", "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Panic", "log.Panicf":
		m.stop()
		return nil, true
	case "cmp.Or":
		if arg := c.arg(0); arg.ifAbsent != nil && arg.kind == isArgument && len(c.args) == 2 {
			arg.argument.setDefault(c.arg(1))
			return join(arg, c.arg(1)), true
		}
	case "slices.Concat", "slices.Clone":
		return m.appended(c.args, true, c.result), true
	case "slices.Backward":
		if list := c.arg(0); list.kind == isList {
			reversed := *list
			reversed.items = slices.Clone(list.items)
			slices.Reverse(reversed.items)
			return &reversed, true
		}
	}
	if m.exchange == nil {
		return nil, false
	}
	if c.declared.Name() == "Error" && c.receiver != nil && isBasic(c.result, types.IsString) {
		return &value{kind: isErrorText, typ: c.result}, true
	}
	if result, ok := m.codecCall(pkg, c); ok {
		return result, true
	}
	return m.servingCall(name, c)
}

// codecCall simulates a call of encoding/json, or of a package with the same function names.
func (m *machine) codecCall(pkg string, c *call) (*value, bool) {
	if !strings.Contains(pkg, "json") && !strings.HasSuffix(pkg, "/sonic") {
		return nil, false
	}
	first := c.arg(0)
	switch c.declared.Name() {
	case "Marshal", "MarshalIndent", "MarshalToString", "MarshalString":
		return c.giving(&value{kind: isEncoded, typ: c.firstResult(), inner: first}), true
	case "MarshalWrite":
		m.write(first, &value{kind: isEncoded, typ: invalidType, inner: c.arg(1)}, c.pos)
	case "NewEncoder":
		return &value{kind: isEncoder, typ: c.result, inner: first}, true
	case "NewDecoder":
		if first.find(isBody) != nil {
			return m.newDecoder(c), true
		}
	case "Unmarshal", "UnmarshalRead", "UnmarshalFromString":
		if first.find(isBody) != nil {
			m.decodeJSON(c.arg(1), c.pos)
		}
		m.skip(c)
	default:
		return nil, false
	}
	return nil, true
}
