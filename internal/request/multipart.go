package request

import (
	"bytes"
	"cmp"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

// parts is a multipart body being written. Its writer, being on a buffer, cannot fail.
type parts struct {
	*call
	param  *tool.Param
	writer *multipart.Writer
	count  int
}

func (c *call) multipart(p *tool.Param, n jsontree.Node, mediaType string) ([]byte, string) {
	var body bytes.Buffer
	m := &parts{call: c, param: p, writer: multipart.NewWriter(&body)}
	for i, member := range n.Items {
		path, e := n.Child(p.Arg, i), p.Parts[member.Name]
		c.checkName(p, path, member.Name)
		switch {
		case len(member.Name) > maxFieldName:
			c.refuse(p, path, longName)
		case hasControl(member.Name):
			c.refuse(p, path, "must have no line break or other control character in its name")
		case e.Style != "" && !e.File && !tool.IsJSONType(e.MediaType):
			m.addStyled(member.Name, path, e, member)
		case member.Kind == jsontree.Array && (e.File || !tool.IsJSONType(e.MediaType)):
			if len(member.Items) == 0 && !e.File {
				c.omit(p, path, member)
			}
			for j, item := range member.Items {
				m.add(member.Name, member.Child(path, j), e, item)
			}
		default:
			m.add(member.Name, path, e, member)
		}
	}
	_ = m.writer.Close()
	return body.Bytes(), mime.FormatMediaType(mediaType, map[string]string{"boundary": m.writer.Boundary()})
}

func (m *parts) add(name, path string, e tool.Encoding, n jsontree.Node) {
	switch {
	case e.File:
		f := m.readFile(m.param, path, e.MediaType, n)
		// Without a file name, servers take the part for a plain field.
		m.write(multipart.FileContentDisposition(name, cmp.Or(f.name, name)), f.mediaType, f.data)
	case tool.IsJSONType(e.MediaType):
		m.write(disposition(name), cmp.Or(concrete(e.MediaType), jsonType), n.AppendCompact(nil))
	case n.Kind == jsontree.Null:
		m.omit(m.param, path, n)
	case n.IsScalar():
		m.write(disposition(name), concrete(e.MediaType), []byte(n.Text))
	default:
		m.write(disposition(name), jsonType, n.AppendCompact(nil))
	}
}

// addStyled writes a part for each field that n would be in a URL-encoded form.
func (m *parts) addStyled(name, path string, e tool.Encoding, n jsontree.Node) {
	f := form{call: m.call, param: m.param}
	e.AllowReserved = false // a part is not percent-encoded
	f.add(name, path, e, n)
	for field := range strings.FieldsFuncSeq(string(f.encoded), func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(field, "=")
		name, _ = url.QueryUnescape(name) // the form has just escaped both
		value, _ = url.QueryUnescape(value)
		m.write(disposition(name), "", []byte(value))
	}
}

func (m *parts) write(disposition, mediaType string, data []byte) {
	if m.count++; m.count > maxFields {
		if m.count == maxFields+1 {
			m.refuse(m.param, m.param.Arg, manyFields)
		}
		return
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if mediaType != "" {
		header.Set("Content-Type", mediaType)
	}
	part, _ := m.writer.CreatePart(header)
	_, _ = part.Write(data)
}

// disposition returns a file part's Content-Disposition without the file name.
// Building it that way lets the standard library do the quoting.
func disposition(name string) string {
	return strings.TrimSuffix(multipart.FileContentDisposition(name, ""), `; filename=""`)
}
