package catalog

import (
	"net/http"
	"slices"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/tool"
)

// DropHeaders removes the arguments for these headers, and for the cookies among them, from the tools added so
// far. Every request will have them anyway.
func (c *Catalog) DropHeaders(given http.Header) {
	r := &http.Request{Header: given}
	isGiven := func(p tool.Param) bool {
		return p.In == tool.InHeader && given.Values(p.Name) != nil ||
			p.In == tool.InCookie && len(r.CookiesNamed(p.Name)) > 0
	}
	c.change(func() {
		for i, source := range c.tools {
			c.tools[i] = func(w *gotype.Walker) (*tool.Tool, error) {
				t, err := source(w)
				t.Params = slices.DeleteFunc(t.Params, isGiven)
				return t, err
			}
		}
	})
}
