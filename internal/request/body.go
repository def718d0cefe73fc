package request

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

const (
	formType        = "application/x-www-form-urlencoded"
	recordSeparator = 0x1e // starts each value of a JSON text sequence (RFC 7464)
)

func (c *call) setBody(p *tool.Param, raw json.RawMessage) {
	if p.Forms != nil {
		p, raw = c.chooseForm(p, raw)
	}
	mediaType := cmp.Or(p.MediaType, jsonType)
	if !p.File && strings.Contains(mediaType, "*") {
		mediaType = jsonType
		if strings.HasPrefix(tool.Essence(p.MediaType), "text/") {
			mediaType = "text/plain; charset=utf-8"
		}
	}
	body := []byte(raw)
	if p.File || !tool.IsJSONType(mediaType) {
		n, ok := c.parse(p, raw)
		if !ok {
			return
		}
		body, mediaType = c.encodeBody(p, n, mediaType)
		if tool.Essence(mediaType) == formType {
			c.checkFormSize(p, body)
		}
	}
	c.request.Body = body
	if body == nil {
		c.request.Body = []byte{}
	}
	c.request.Header["Content-Type"] = []string{mediaType}
}

// encodeBody returns a body that is not JSON, and its type.
func (c *call) encodeBody(p *tool.Param, n jsontree.Node, mediaType string) ([]byte, string) {
	t := tool.Essence(mediaType)
	switch isForm := t == formType || strings.HasPrefix(t, "multipart/"); {
	case p.File:
		return c.rawFile(p, n)
	case isForm && n.Kind != jsontree.Object && (n.Kind != jsontree.String || t != formType):
		c.refuse(p, p.Arg, "must be an object, with one member for each field of the form")
	case n.IsScalar():
		if isForm {
			c.checkEncodedForm(p, n.Text)
		}
		return []byte(n.Text), mediaType
	case t == formType:
		return c.urlEncoded(p, n), mediaType
	case isForm:
		return c.multipart(p, n, t)
	case n.Kind == jsontree.Array && tool.IsSequenceType(t):
		var lines []byte
		for _, item := range n.Items {
			if strings.HasSuffix(t, "json-seq") {
				lines = append(lines, recordSeparator)
			}
			lines = append(item.AppendCompact(lines), '\n')
		}
		return lines, mediaType
	case n.Kind != jsontree.Null && (t == "text/plain" || strings.HasSuffix(t, "ndjson")):
		return n.AppendCompact(nil), mediaType
	default:
		c.refuse(p, p.Arg, "must be a string that holds the "+t+" text")
	}
	return nil, mediaType
}
