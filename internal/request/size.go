package request

import (
	"bytes"
	"encoding/json"

	"github.com/portico/portico/internal/tool"
)

// A server silently drops fields past its limits, which could lose a filter or a
// fixed value. PHP and Express keep the first 1,000. URL.Query and FormValue treat
// a query of over 10,000 fields as empty, and also a form of over 1,000 parts or 10
// MiB.
const (
	maxFields    = 1000
	manyFields   = "takes the request past the limit of 1,000 fields; send fewer values in each call"
	maxFormBytes = 10 << 20
)

func countFields(encoded []byte) int { return bytes.Count(encoded, []byte("&")) + 1 }

// longestInQuery returns the argument to blame for a query that is too long.
func (c *call) longestInQuery(values map[string]json.RawMessage) (longest *tool.Param) {
	for i := range c.tool.Params {
		p := &c.tool.Params[i]
		if p.In == tool.InQuery && (longest == nil || len(values[p.Arg]) > len(values[longest.Arg])) {
			longest = p
		}
	}
	return longest
}

func (c *call) checkFormSize(p *tool.Param, encoded []byte) {
	if countFields(encoded) > maxFields {
		c.refuse(p, p.Arg, manyFields)
	} else if len(encoded) > maxFormBytes {
		c.refuse(p, p.Arg, "is past the limit of 10 MiB once it is encoded as a form")
	}
}
