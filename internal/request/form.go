package request

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

// A field's name is written again for each item of a list, so a long one would
// multiply the size of a request.
const (
	maxFieldName = 256
	longName     = "makes a field name past the limit of 256 bytes"
)

// A form collects the fields of a query or a form body.
type form struct {
	*call
	param    *tool.Param
	encoding tool.Encoding // of the value being written
	encoded  []byte
	fields   int
}

func (c *call) appendQuery(query []byte, p *tool.Param, n jsontree.Node) []byte {
	f := form{call: c, param: p, encoded: query}
	f.add(p.Name, p.Arg, p.Encoding, n)
	return f.encoded
}

// urlEncoded returns the object n as a form body. An object within it is JSON unless it is given a style.
func (c *call) urlEncoded(p *tool.Param, n jsontree.Node) []byte {
	f := form{call: c, param: p}
	var names []string // of the fields that an exploded object adds
	for i, member := range n.Items {
		path, encoding := n.Child(p.Arg, i), p.Parts[member.Name]
		if encoding.Style == "" {
			encoding.Explode = true
		}
		if encoding.Style == "" && member.Kind == jsontree.Object {
			encoding.MediaType = jsonType
		}
		c.checkName(p, path, member.Name)
		if encoding.Style == tool.Form && encoding.Explode && member.Kind == jsontree.Object {
			for j, inner := range member.Items[:min(len(member.Items), max(0, maxFields-len(names)))] {
				if slices.Contains(names, inner.Name) || inner.Name != member.Name && n.Get(inner.Name) != nil {
					c.refuse(p, member.Child(path, j), "would be sent under the same name as another field of the form")
				}
				names = append(names, inner.Name)
			}
		}
		f.add(member.Name, path, encoding, member)
	}
	return f.encoded
}

// add writes n, which the model knows by path, under name.
func (f *form) add(name, path string, e tool.Encoding, n jsontree.Node) {
	n, f.encoding = f.joinNested(f.param, path, e.Nested, n), e
	switch {
	case len(name) > maxFieldName:
		f.refuse(f.param, path, longName)
	case tool.IsJSONType(e.MediaType):
		f.field(name, string(n.AppendCompact(nil)))
	case n.IsScalar():
		f.field(name, n.Text)
	case isBlank(n) &&
		(f.param.In != tool.InBody || n.Kind != jsontree.Array || e.Explode || e.Style == tool.DeepObject):
		f.omit(f.param, path, n) // but tags= in a body is an empty list
	case e.Style == tool.DeepObject:
		for i, item := range n.Items {
			key := item.Name
			if n.Kind == jsontree.Array {
				key = strconv.Itoa(i)
			} else if key == "" || strings.ContainsAny(key, "[]") {
				f.refuse(f.param, n.Child(path, i),
					"must have a name, with no square bracket in it; nest objects instead")
			}
			f.add(name+"["+key+"]", n.Child(path, i), e, item)
		}
	case !e.Explode:
		f.joined(name, path, delimiter(e.Style), n)
	case n.Kind == jsontree.Array:
		for _, word := range f.flatten(f.param, path, n, "") {
			f.field(name, word)
		}
	default:
		for i, member := range n.Items {
			f.checkName(f.param, n.Child(path, i), member.Name)
			if member.Kind == jsontree.Object {
				f.field(member.Name, text(member))
			} else {
				f.add(member.Name, n.Child(path, i), e, member)
			}
		}
	}
}

// joined writes a list as one field. A comma within an item is escaped, as
// OpenAPI has it, but most servers unescape before they split: so on a write,
// and with any other delimiter, such an item is refused.
func (f *form) joined(name, path, delimiter string, n jsontree.Node) {
	reserved, between := delimiter, escape(delimiter)
	if delimiter == "," {
		between = ","
		if !f.write {
			reserved = ""
		}
	}
	f.field(name, "")
	for i, word := range f.flatten(f.param, path, n, reserved) {
		if i > 0 {
			f.encoded = append(f.encoded, between...)
		}
		f.encoded = append(f.encoded, strings.ReplaceAll(escapeValue(f.encoding, word), ",", "%2C")...)
	}
}

func (f *form) field(name, value string) {
	if f.fields > maxFields {
		return // the request will be refused, and each field more would repeat a name of up to 256 bytes
	}
	f.fields++
	if f.encoded == nil {
		f.encoded = make([]byte, 0, 64)
	} else {
		f.encoded = append(f.encoded, '&')
	}
	f.encoded = append(append(f.encoded, escape(name)...), '=')
	f.encoded = append(f.encoded, escapeValue(f.encoding, value)...)
}

// escape writes a space as %20, which unlike + every server reads as a space.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// passesReserved matches what allowReserved leaves as it is. That is not &, ; or +, which a server would read as a
// separator or a space, nor #, [ or ], which a query cannot hold.
var passesReserved = regexp.MustCompile(`%25[0-9A-Fa-f]{2}|%(?:3A|2F|3F|40|21|24|27|28|29|2A|2C|3D)`)

// escapeValue is escape for a value that has this encoding.
func escapeValue(e tool.Encoding, s string) string {
	if !e.AllowReserved {
		return escape(s)
	}
	return passesReserved.ReplaceAllStringFunc(escape(s), func(escaped string) string {
		plain, _ := url.PathUnescape(escaped) // it has just been escaped
		return plain
	})
}
