package mcpapi

import (
	"fmt"
	"slices"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/wire"
)

// listTools joins the tools that the caller may see. Each tool was encoded at
// start-up. The list itself is never cached, so it cannot reach another caller.
func (s *Server) listTools(x *exchange) wire.Answer {
	if x.message.BadParams != nil {
		return wire.Answer{Error: x.message.BadParams}
	}
	if x.message.Cursor != "" {
		return wire.Answer{Error: invalidParams("unknown cursor: the list of tools has one page")}
	}
	listed := s.tools.listed(x.selection)
	visible, size := make([][]byte, 0, len(listed)), 0
	for _, e := range listed {
		if !x.sees(e) {
			continue
		}
		encoded := e.encoded
		if e.namesToolsets {
			encoded = s.tools.encodeSearcher(e, x.connection)
		}
		visible, size = append(visible, encoded), size+len(encoded)+len(",")
	}
	if err := x.account.Take(dispatch.Usage{Bytes: 2 * int64(size)}); err != nil { // the answer, and as much garbage
		return busy(err)
	}
	return wire.Answer{Result: func(dst []byte) []byte {
		dst = append(s.openResult(dst, x.message), `"ttlMs":0,"cacheScope":"private","tools":[`...)
		dst = slices.Grow(dst, size+len("]}}\n"))
		for i, encoded := range visible {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = append(dst, encoded...)
		}
		return append(dst, "]}"...)
	}}
}

// noSuchTool returns the message for an unknown tool name. It suggests the
// nearest name that the caller may see.
func (t *toolTable) noSuchTool(conn *connection, name string) string {
	candidates, advice := t.plain, "tools/list gives those that exist."
	if conn.selection.search {
		candidates, advice = slices.Concat(t.search, t.catalog), "Find one with search_tools."
	}
	var visible []string
	for _, e := range candidates {
		if conn.sees(e) && e.Name != name { // a dispatcher cannot carry search mode's own tools
			visible = append(visible, e.Name)
		}
	}
	if nearest, near := text.Nearest(name, visible); near {
		advice = fmt.Sprintf("Did you mean %q?", nearest[0])
	}
	return fmt.Sprintf("unknown tool %.100q. %s", name, advice)
}
