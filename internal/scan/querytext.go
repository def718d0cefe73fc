package scan

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A queryText is one occasion on which the code takes the whole query as text.
// Where that text goes decides whether the route may have arguments that were not found.
type queryText struct {
	// excused says that the text is accounted for: it is parsed, or it goes into a header of the reply.
	excused bool
	// used says that it goes to code which is not followed. No excuse makes up for that.
	used bool
}

const readsRawQuery = "it reads the query as one text"

// queryAsText returns the query's text, with a doubt that stands until the text is accounted for.
func (m *machine) queryAsText(t types.Type, pos token.Pos, reason string) *value {
	if !pos.IsValid() && m.frame.code != nil {
		pos = m.frame.code.Pos()
	}
	x, query := m.exchange, new(queryText)
	if x.hasQueryText = true; !m.failing {
		x.doubts = append(x.doubts, levelDoubt{m.newDoubt(QueryPart, pos, reason), x.level, query})
	}
	return &value{kind: isQueryText, typ: t, query: query}
}

// urlAsText returns the text of the request's URL. Most code only logs it, so its doubt stands only if it is used.
func (m *machine) urlAsText(t types.Type, pos token.Pos) *value {
	v := m.queryAsText(t, pos, "it reads the URL, with its query, as one text")
	v.query.excused = true
	return v
}

// isSettled reports whether the doubt is about a text that has been accounted for.
func (d levelDoubt) isSettled() bool { return d.query != nil && d.query.excused && !d.query.used }

// queryTexts returns the texts of the query that the values hold.
func (m *machine) queryTexts(list ...*value) []*value {
	if m.exchange == nil || !m.exchange.hasQueryText {
		return nil
	}
	var found []*value
	var visit func(v *value, depth int)
	visit = func(v *value, depth int) {
		switch {
		case v.kind == isQueryText:
			found = append(found, v)
		case v.kind == isUnion || v.kind == isList:
			for _, item := range v.items {
				visit(item, depth)
			}
		case v.kind == isPointer && depth > 0:
			visit(v.target.value, depth-1)
		case v.kind == isObject && depth > 0:
			for _, c := range v.object.cells {
				visit(c.value, depth-1)
			}
		}
	}
	for _, v := range list {
		visit(v, 2)
	}
	return found
}

// textFrom returns a text that is made of the parts, or nil if none of them holds the query.
func (m *machine) textFrom(parts ...*value) *value {
	var made *value
	for _, v := range m.queryTexts(parts...) {
		made = join(made, v.as(stringType))
	}
	return made
}

func (m *machine) excuseQuery(v *value) {
	for _, held := range m.queryTexts(v) {
		held.query.excused = true
	}
}

func (m *machine) useQuery(list ...*value) {
	for _, held := range m.queryTexts(list...) {
		held.query.used = held.query.used || !m.failing
	}
}

// textBuilders are the functions whose result holds the text that they are given.
var textBuilders = []string{
	"fmt.Sprintf", "fmt.Sprint", "strings.Join", "strings.ToLower", "strings.TrimSpace", "strings.Trim",
	"strings.TrimLeft", "strings.TrimRight", "strings.TrimPrefix", "strings.TrimSuffix", "net/url.QueryEscape",
	"net/url.URL.String", "net/url.URL.RequestURI",
}

// queryTextCall simulates a call that builds on the query's text, or parses it. It returns nil for any other.
func (m *machine) queryTextCall(name string, c *call) *value {
	switch given := c.arg(0).find(isQueryText) != nil; {
	case given && name == "net/url.ParseQuery":
		m.excuseQuery(c.arg(0))
		return c.giving(values(InQuery, c.firstResult()))
	case given && (name == "net/url.Parse" || name == "net/url.ParseRequestURI"):
		return c.giving(&value{kind: isURL, typ: c.firstResult()})
	case !slices.Contains(textBuilders, name):
		return nil
	}
	made := m.textFrom(c.inputs()...)
	if made != nil {
		m.usedAsText(c.args...)
	}
	return made
}

// isRedirection reports whether a header of the reply sends the request on, so that its query is read elsewhere.
func isRedirection(header string) bool {
	return strings.EqualFold(header, "Location") || strings.EqualFold(header, "X-Accel-Redirect")
}
