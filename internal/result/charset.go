package result

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const repairedNote = "Some of the reply could not be decoded as text; U+FFFD stands in for it."

// decode turns b.data into UTF-8 by its byte order mark or charset, and notes what could not be decoded. What is
// said to be UTF-8 is not copied or checked.
func (b *body) decode(contentType string) {
	if rest, ok := bytes.CutPrefix(b.data, []byte("\uFEFF")); ok {
		b.data = rest
		return
	}
	encoding := unicode.UTF8
	if name := charsetOf(contentType); name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			b.note = fmt.Sprintf("The reply's charset, %.40q, is unknown. It was read as UTF-8, and may be garbled.",
				name)
			return
		}
		encoding = named
	}
	utf16 := bytes.HasPrefix(b.data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(b.data, []byte{0xFE, 0xFF})
	if encoding == unicode.UTF8 && !utf16 {
		return
	}

	// These decoders replace what they cannot read, and return no error. The text is measured first, because a
	// buffer that grows by steps would take several times its size in all.
	decoder := unicode.BOMOverride(encoding.NewDecoder())
	size, _ := io.Copy(io.Discard, transform.NewReader(bytes.NewReader(b.data), decoder))
	if size > MaxReplyBytes {
		b.unusable = fmt.Sprintf("The API's reply is larger than %d MiB as UTF-8.", MaxReplyBytes>>20)
		b.data, size = b.data[:sniffBytes], 0
	}
	b.data, _, _ = transform.Append(decoder, make([]byte, 0, size), b.data)
	if bytes.Contains(b.data, []byte("\uFFFD")) {
		b.note = repairedNote
	}
}

// charsetOf returns a content type's charset, or "" if it has none or names UTF-8.
func charsetOf(contentType string) string {
	_, parameters, ok := strings.Cut(contentType, ";")
	if !ok || strings.EqualFold(strings.TrimSpace(parameters), "charset=utf-8") {
		return ""
	}
	_, params, _ := mime.ParseMediaType(contentType) // a malformed one names no charset
	name := strings.ToLower(params["charset"])
	if strings.HasPrefix(name, "utf8") { // as MySQL's utf8mb4 does
		return ""
	}
	return name
}
