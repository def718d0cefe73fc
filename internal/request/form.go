package request

import (
	"net/url"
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
	param   *tool.Param
	encoded []byte
	fields  int
}

func (c *call) appendQuery(query []byte, p *tool.Param, n jsontree.Node) []byte {
	f := form{call: c, param: p, encoded: query}
	f.add(p.Name, p.Arg, p.Encoding, n)
	return f.encoded
}

// add writes n, which the model knows by path, under name.
func (f *form) add(name, path string, e tool.Encoding, n jsontree.Node) {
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
		f.encoded = append(f.encoded, escape(word)...)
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
	f.encoded = append(f.encoded, escape(value)...)
}

// escape writes a space as %20, which unlike + every server reads as a space.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }
