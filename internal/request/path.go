package request

import (
	"encoding/json"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
)

func (c *call) setPath(values map[string]json.RawMessage) {
	filled := make([]route.Value, 0, 4)
	for _, p := range c.path {
		var n jsontree.Node
		if raw := values[p.Arg]; raw != nil {
			n, _ = c.parse(p, raw)
		}
		// The guard refuses an empty value, which a style's prefix would hide from it.
		var v route.Value
		if n.Text != "" || len(n.Items) > 0 || n.Kind != jsontree.Null && tool.IsJSONType(p.MediaType) {
			v = route.Value{Text: c.expand(p, n), Matrix: p.Style == tool.Matrix && !tool.IsJSONType(p.MediaType)}
		}
		filled = append(filled, v)
	}
	path, refusals := c.guard.Path(filled)
	for _, r := range refusals {
		p := c.path[r.Wildcard]
		c.refuse(p, p.Arg, r.Reason)
	}
	c.url.Path = path
}
