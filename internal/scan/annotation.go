package scan

import (
	"go/token"
	"strings"

	"github.com/portico/portico/internal/route"
)

// An annotation is a tool that the host has described by hand.
type annotation struct {
	method, path string
	tool         *value
	pos          token.Pos
}

// catalogCall simulates a call of package toolcatalog.
func (m *machine) catalogCall(c *call) *value {
	prefix := gap
	if c.receiver != nil && c.receiver.kind == isToolset {
		prefix = c.receiver.inner.text()
	}
	switch c.declared.Name() {
	case "Toolset":
		return &value{kind: isToolset, typ: c.result, inner: text("")}
	case "Under":
		return &value{kind: isToolset, typ: c.result, inner: text(prefix + strings.TrimSuffix(c.arg(0).text(), "/"))}
	case "WithSkill":
		return c.receiver
	case "Describe", "Handle", "HandleFunc":
		method, path := route.Split(c.arg(0).text())
		if prefix != "" && path != "" && path[0] != '/' {
			path = "/" + path
		}
		m.annotations = append(m.annotations,
			&annotation{method, prefix + path, m.copyOf(c.arg(len(c.args) - 1)), m.ownSite(c.pos)})
		return tuple(c.arg(0), c.arg(1))
	}
	return nil
}
