package request

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	"path"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

const binaryType = "application/octet-stream"

// A file is a value shaped as tool.FileSchema, decoded.
type file struct {
	name, mediaType string
	data            []byte
}

// readFile decodes n. declared lists the media types that the API takes, with commas.
func (c *call) readFile(p *tool.Param, at, declared string, n jsontree.Node) file {
	content, _ := n.Member("base64")
	if content.Kind != jsontree.String {
		c.refuse(p, at, `must be a file: {"base64": "...", "name": "...", "type": "..."}`)
		return file{}
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(content.Text, "=\r\n"))
	if err != nil {
		c.refuse(p, at+".base64",
			fmt.Sprintf("must be the file's content in standard base64, with no data: prefix (%v)", err))
	}

	name, _ := n.Member("name")
	if hasControl(name.Text) || strings.ContainsAny(name.Text, `/\`) || name.Text == "." || name.Text == ".." {
		c.refuse(p, at+".name", "must be a file's name alone, with no folder or control character")
	}

	given, _ := n.Member("type")
	if given.Text != "" {
		if t, _, err := mime.ParseMediaType(given.Text); err != nil || !strings.Contains(t, "/") ||
			hasControl(given.Text) {
			c.refuse(p, at+".type", "must be a media type, such as image/png")
		} else if !allows(declared, t) {
			c.refuse(p, at+".type", fmt.Sprintf("must be %s, which is what the API takes", declared))
		}
	}
	return file{name.Text, cmp.Or(given.Text, concrete(declared), binaryType), data}
}

// rawFile returns a body that is one file, and its type.
func (c *call) rawFile(p *tool.Param, n jsontree.Node) ([]byte, string) {
	f := c.readFile(p, p.Arg, p.MediaType, n)
	// A server would read the file's content as parameters, which nothing has checked.
	if t := tool.Essence(f.mediaType); (t == formType || t == "multipart/form-data") && t != tool.Essence(p.MediaType) {
		c.refuse(p, p.Arg+".type", "must be the type of a file, not of a form")
	}
	if f.name != "" && c.request.Header.Get("Content-Disposition") == "" {
		c.request.Header.Set("Content-Disposition",
			mime.FormatMediaType("attachment", map[string]string{"filename": f.name}))
	}
	return f.data, f.mediaType
}

func allows(declared, mediaType string) bool {
	for pattern := range strings.SplitSeq(declared, ",") {
		pattern = tool.Essence(pattern)
		if ok, _ := path.Match(pattern, mediaType); ok || pattern == "" || pattern == binaryType {
			return true
		}
	}
	return false
}

// concrete returns the first of the declared types that is no wildcard, if any.
func concrete(declared string) string {
	for t := range strings.SplitSeq(declared, ",") {
		if !strings.Contains(t, "*") {
			return strings.TrimSpace(t)
		}
	}
	return ""
}
