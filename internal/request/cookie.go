package request

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// addCookies adds n to the Cookie header. A list or an object that is exploded gives a cookie for each of its parts.
func (c *call) addCookies(p *tool.Param, n jsontree.Node) {
	if tool.IsJSONType(p.MediaType) {
		c.addCookie(p, p.Name, string(n.AppendCompact(nil)))
		return
	}
	if isBlank(n) {
		c.omit(p, p.Arg, n)
		return
	}
	if n.IsScalar() {
		c.addCookie(p, p.Name, n.Text)
		return
	}
	if !p.Explode {
		c.addCookie(p, p.Name, c.flatten(p, p.Arg, n, ",")...)
		return
	}
	words := c.flatten(p, p.Arg, n, "")
	if n.Kind == jsontree.Array {
		for _, word := range words {
			c.addCookie(p, p.Name, word)
		}
		return
	}
	declared := schema.NewCleaner().Flat(p.Schema)
	for ; len(words) > 0; words = words[2:] {
		// A name that the model made up could be that of the host's login.
		if declared.Property(words[0]) == nil || tool.IsCredentialCookie(words[0]) || c.isOtherCookie(p, words[0]) {
			c.refuse(p, jsontree.Join(p.Arg, words[0]), "is not a cookie that this tool can send")
		}
		c.addCookie(p, words[0], words[1])
	}
}

// isOtherCookie reports whether a parameter other than p, perhaps a hidden one, is the cookie of this name.
func (c *call) isOtherCookie(p *tool.Param, name string) bool {
	is := func(other tool.Param) bool {
		return other.In == tool.InCookie && other.Name != p.Name && strings.EqualFold(other.Name, name)
	}
	return slices.ContainsFunc(c.tool.Params, is) || slices.ContainsFunc(c.tool.Hidden, is)
}

// secondCookie matches a value that Python, and servers that follow RFC 2109, would cut into two cookies.
var secondCookie = regexp.MustCompile(`[ ,][^=]*=`)

// addCookie adds one cookie, whose value is the words with commas between them.
func (c *call) addCookie(p *tool.Param, name string, words ...string) {
	for i, word := range words {
		if p.Style != tool.CookieStyle {
			words[i] = escapeValue(p.Encoding, word)
		}
	}
	cookie := http.Cookie{Name: name, Value: strings.Join(words, ",")}
	if cookie.Valid() != nil {
		c.refuse(p, p.Arg, `is sent as a cookie, so it must be printable ASCII with no ", ; or \`)
		return
	}
	if secondCookie.MatchString(cookie.Value) {
		c.refuse(p, p.Arg, `must have no "=" after a space or comma, which could be read as a second cookie`)
	}
	if len(c.cookies) == maxFields {
		c.refuse(p, p.Arg, manyFields)
	}
	if len(c.cookies) <= maxFields {
		c.cookies = append(c.cookies, name+"="+cookie.Value)
	}
}
