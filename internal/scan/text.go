package scan

import (
	"fmt"
	"go/constant"
	"go/types"
	"path"
	"strings"
)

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
		"strings.HasPrefix": strings.HasPrefix, "strings.HasSuffix": strings.HasSuffix,
		"strings.Contains": strings.Contains,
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
	switch {
	case o.kind == isConstant && methodOf(o.typ, "String") == nil:
		fmt.Fprintf(out, fmt.FormatString(out, verb), constant.Val(o.constant))
	case o.kind == isPartial:
		fmt.Fprint(out, o.text())
	default:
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
