package scan

import (
	"fmt"
	"go/constant"
	"go/types"
	"path"
	"slices"
	"strings"
)

// library does what a call of the standard library, a router or a codec does. It
// reports false for a call that it does not describe.
func (m *machine) library(c *call) (*value, bool) {
	name, pkg := funcName(c.declared), packageOf(c.declared)
	if c.receiver != nil {
		switch on := c.receiver; {
		case on.kind == isRouter:
			return m.routerCall(on, c), true
		case on.kind == isBuilder:
			return m.build(on.registration, c), true
		case c.declared.Name() == "ServeHTTP" && (on.kind == isStripped || on.kind == isFiles || m.declarations[c.declared] == nil):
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
	if result := m.textCall(name, c); result != nil {
		return result, true
	}
	switch name {
	case "net/http.StripPrefix":
		return &value{kind: isStripped, typ: c.result, inner: c.arg(1), constant: constant.MakeString(c.arg(0).text())}, true
	case ginPackage + ".WrapF", ginPackage + ".WrapH", echoPackage + ".WrapHandler":
		return &value{kind: isStripped, typ: c.result, inner: c.arg(0), constant: constant.MakeString("")}, true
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
	if result, ok := m.codecCall(pkg, c); ok {
		return result, true
	}
	return m.servingCall(name, c)
}

// textCall computes with strings. It returns nil for any other call.
func (m *machine) textCall(name string, c *call) *value {
	first, second := c.arg(0), c.arg(1).text()
	if raw := first.find(isArgument); raw != nil {
		switch name {
		case "strings.TrimSpace", "strings.ToLower", "strings.ToUpper", "net/url.PathUnescape", "net/url.QueryUnescape":
			return c.giving(first)
		case "strings.Split", "strings.SplitSeq":
			if second == "," {
				raw.argument.List, raw.argument.Comma = true, true
				item := &value{kind: isArgument, typ: stringType, argument: raw.argument}
				return &value{kind: isList, typ: types.NewSlice(stringType), items: []*value{item}, loose: true}
			}
		case "strings.EqualFold":
			m.noteComparison(first, c.arg(1))
			return unknown(c.result)
		}
		return nil
	}
	s := first.text()
	exact := first.kind == isConstant && (len(c.args) < 2 || c.args[1].kind == isConstant)
	switch name {
	case "fmt.Sprintf":
		m.usedAsText(c.args...)
		return sprintf(s, c.args[1:])
	case "strconv.Itoa":
		return sprintf("%d", c.args)
	case "path.Join", "path/filepath.Join", "net/url.JoinPath", "path.Clean":
		m.usedAsText(c.args...)
		return c.giving(text(path.Join(texts(c.args)...)))
	case "strings.Join":
		if first.kind == isList && !first.loose {
			m.usedAsText(first.items...)
			return text(strings.Join(texts(first.items), second))
		}
	case "strings.ToUpper", "strings.ToLower", "strings.TrimSpace":
		if first.kind == isMethod {
			return first
		}
		return text(unaryText[name](s))
	case "strings.TrimSuffix", "strings.TrimPrefix", "strings.TrimRight", "strings.TrimLeft", "strings.Trim":
		if second != gap {
			return text(binaryText[name](s, second))
		}
	case "strings.ReplaceAll":
		if exact {
			return text(strings.ReplaceAll(s, second, c.arg(2).text()))
		}
	case "strings.HasPrefix", "strings.HasSuffix", "strings.Contains":
		if exact {
			return boolean(textTests[name](s, second))
		}
	case "strings.Cut":
		if before, after, found := strings.Cut(s, second); exact {
			return tuple(text(before), text(after), boolean(found))
		}
	case "strings.Split", "strings.SplitN", "strings.Fields":
		if exact {
			return split(name, s, second, c)
		}
	}
	return nil
}

var (
	unaryText = map[string]func(string) string{
		"strings.ToUpper": strings.ToUpper, "strings.ToLower": strings.ToLower, "strings.TrimSpace": strings.TrimSpace,
	}
	binaryText = map[string]func(string, string) string{
		"strings.TrimSuffix": strings.TrimSuffix, "strings.TrimPrefix": strings.TrimPrefix,
		"strings.TrimRight": strings.TrimRight, "strings.TrimLeft": strings.TrimLeft, "strings.Trim": strings.Trim,
	}
	textTests = map[string]func(string, string) bool{
		"strings.HasPrefix": strings.HasPrefix, "strings.HasSuffix": strings.HasSuffix, "strings.Contains": strings.Contains,
	}
)

func texts(list []*value) []string {
	var all []string
	for _, v := range list {
		all = append(all, v.text())
	}
	return all
}

func split(name, s, separator string, c *call) *value {
	n, limited := c.arg(2).integer()
	if !limited {
		n = -1
	}
	parts := strings.SplitN(s, separator, n)
	if name == "strings.Fields" {
		parts = strings.Fields(s)
	}
	list := &value{kind: isList, typ: c.result}
	for _, part := range parts {
		list.items = append(list.items, text(part))
	}
	return list
}

// An operand prints a value for any verb.
type operand struct{ *value }

func (o operand) Format(out fmt.State, verb rune) {
	if o.kind == isConstant && methodOf(o.typ, "String") == nil {
		fmt.Fprintf(out, fmt.FormatString(out, verb), constant.Val(o.constant))
	} else if o.kind == isPartial {
		fmt.Fprint(out, o.text())
	} else {
		fmt.Fprint(out, gap)
	}
}

func sprintf(format string, args []*value) *value {
	if strings.Contains(format, gap) {
		return text(gap)
	}
	operands := make([]any, len(args))
	for i, arg := range args {
		operands[i] = operand{arg}
	}
	return text(fmt.Sprintf(format, operands...))
}

// codecCall does what a call of encoding/json does, or of a package that copies its names.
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
			return &value{kind: isDecoder, typ: c.result}, true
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
