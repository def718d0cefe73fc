// Package request turns a tool's arguments into the HTTP request that a direct
// client of the API would send.
package request

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// Request is what to send to the API. Its receiver may change URL and Header.
type Request struct {
	Method string
	URL    *url.URL    // Path and RawQuery only
	Header http.Header // with Accept, and Content-Type if there is a body
	Body   []byte      // nil if there is none; may refer to an argument
}

// Builder builds the requests of one API tool. It is safe for concurrent use.
type Builder struct {
	tool   *tool.Tool
	method string
	write  bool
	accept string
	guard  *route.Guard
	path   []pathValue // one for each wildcard

	forms []bodyForm // of a body that has several

	withheld []string // the names of hidden and fixed fields
}

// New returns the builder of t. It fails if t's route does not exist, or if a
// path value could be a word (see words.go) and the routes around it are not
// known.
func New(t *tool.Tool, routes *route.Table) (*Builder, error) {
	b := &Builder{tool: t, method: strings.ToUpper(t.Method), accept: accept(t.Output)}
	b.write, b.withheld = !t.Hints.ReadOnly, withheldFields(t)
	b.forms = bodyForms(t)
	faults := startup.Faults{b.guardPath(routes)}
	for i := range t.Params {
		p := &t.Params[i]
		unused := p.In == tool.InPath && !slices.ContainsFunc(b.path, func(v pathValue) bool { return v.Param == p })
		faults.AddIf(unused && b.guard != nil, "path parameter %q is no wildcard of %s; remove it", p.Name, t.Path)
		if allowed := styles[p.In]; p.Style != "" && allowed != nil && !slices.Contains(allowed, p.Style) {
			faults.Addf("%s parameter %q cannot have style %s; use one of %v", p.In, p.Name, p.Style, allowed)
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	return b, nil
}

// A call is one request being built.
type call struct {
	*Builder
	request  Request
	url      url.URL
	cookies  []string
	mistakes tool.Mistakes
	remedy   string // how the host can allow a value that was refused
}

// Build returns the request for values, which are keyed by Param.Arg. Other keys
// are ignored. host is the Host header that the request will have. The error is
// fit for the model, and names every wrong argument.
func (b *Builder) Build(values map[string]json.RawMessage, host string) (*Request, error) {
	c := &call{Builder: b}
	c.request = Request{Method: b.method, URL: &c.url, Header: http.Header{"Accept": {b.accept}}}
	c.setPath(values, host)
	var query []byte
	for i := range b.tool.Params {
		p := &b.tool.Params[i]
		raw := values[p.Arg]
		if raw == nil || p.In == tool.InPath {
			continue
		}
		if p.In == tool.InBody {
			c.setBody(p, raw)
			continue
		}
		n, ok := c.parse(p, raw)
		switch {
		case ok && p.In == tool.InQuery:
			query = c.appendQuery(query, p, n)
		case ok && p.In == tool.InHeader:
			c.setHeader(p, n)
		case ok && p.In == tool.InCookie:
			c.addCookies(p, n)
		}
	}
	if countFields(query) > maxFields {
		p := c.longestInQuery(values)
		c.refuse(p, p.Arg, manyFields)
	}
	if err := c.mistakes.Err(); err != nil {
		return nil, withRemedy(err, c.remedy)
	}
	if c.cookies != nil {
		c.request.Header.Set("Cookie", strings.Join(c.cookies, "; "))
	}
	c.url.RawQuery = string(query)
	return &c.request, nil
}

func (c *call) parse(p *tool.Param, raw json.RawMessage) (jsontree.Node, bool) {
	n, err := jsontree.Parse(raw, 0)
	if err != nil {
		c.refuse(p, jsontree.Under(p.Arg, err.Path), err.Reason)
	}
	return n, err == nil
}

func (c *call) refuse(p *tool.Param, path, reason string) {
	c.mistakes.Addf(p.Arg, p.Shown(path), "%s", reason)
}

// FuncInput returns the object for t.Func: values, keyed by Param.Name.
func FuncInput(t *tool.Tool, values map[string]json.RawMessage) json.RawMessage {
	size := len("{}")
	for name, raw := range values {
		size += len(name) + len(raw) + len(`"":,`)
	}
	input := append(make([]byte, 0, size), '{')
	for i := range t.Params {
		p := &t.Params[i]
		if raw := values[p.Arg]; raw != nil {
			if len(input) > 1 {
				input = append(input, ',')
			}
			input = append(jsontree.AppendString(input, cmp.Or(p.Name, p.Arg)), ':')
			input = append(input, raw...)
		}
	}
	return append(input, '}')
}
