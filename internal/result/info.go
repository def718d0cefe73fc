package result

import (
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/jsontree"
)

const (
	infoKey        = "_info"
	maxHeaderBytes = 4096
	maxNameBytes   = 100 // of a key or path that a note repeats
)

// passedHeaders are the only reply headers that the model sees, each under its
// usual spelling and its key in an http.Header.
var passedHeaders = [...]struct{ name, key string }{
	{"Link", "Link"},
	{"Location", "Location"},
	{"ETag", "Etag"},
	{"Retry-After", "Retry-After"},
	{"X-Total-Count", "X-Total-Count"},
	{"Total-Count", "Total-Count"},
	{"X-Total", "X-Total"},
	{"X-Pagination-Total-Count", "X-Pagination-Total-Count"},
	{"X-WP-Total", "X-Wp-Total"},
}

// info is what a result says beside the data.
type info struct {
	notes      []string
	nextOffset string
	headers    []header
}

type header struct{ name, value string }

func (in *info) readHeaders(h http.Header) {
	for _, passed := range passedHeaders {
		values := h[passed.key]
		if values == nil && passed.name != passed.key {
			values = h[passed.name] // a handler may set the map directly, to keep the spelling
		}
		switch value := strings.Join(values, ", "); {
		case len(value) > maxHeaderBytes:
			in.add("The reply's " + passed.name + " header is too long to show.")
		case value != "":
			in.headers = append(in.headers, header{passed.name, value})
		}
	}
}

// withholdLink keeps the model from following a link past items it has not seen.
func (in *info) withholdLink() {
	if len(in.headers) > 0 && in.headers[0].name == "Link" {
		in.headers = in.headers[1:]
	}
}

// add never writes to an array that a copy of in shares.
func (in *info) add(note string) {
	in.notes = append(slices.Clip(in.notes), note)
}

func (in *info) note() string {
	return strings.ToValidUTF8(strings.Join(in.notes, " "), "\uFFFD")
}

func (in *info) empty() bool {
	return len(in.notes) == 0 && len(in.headers) == 0
}

// member returns `,"_info":{...}`, or nil if there is nothing to say.
func (in *info) member() []byte {
	if in.empty() {
		return nil
	}
	b := append(make([]byte, 0, 256), `,"`+infoKey+`":{`...)
	if len(in.notes) > 0 {
		b = append(jsontree.AppendString(append(b, `"note":`...), in.note()), ',')
	}
	if in.nextOffset != "" {
		b = append(jsontree.AppendString(append(b, `"nextOffset":`...), in.nextOffset), ',')
	}
	if len(in.headers) > 0 {
		b = append(b, `"headers":{`...)
		for _, h := range in.headers {
			b = append(jsontree.AppendString(append(jsontree.AppendString(b, h.name), ':'), h.value), ',')
		}
		b = append(b[:len(b)-1], "},"...)
	}
	b[len(b)-1] = '}'
	return b
}

// chars is how much info adds to a result.
func (in *info) chars() int { return jsonscan.Chars(in.member()) }

// object returns {"_info":{...}}. There must be something to say.
func (in *info) object() []byte {
	b := append(in.member(), '}')
	b[0] = '{'
	return b
}

// blocks gives info to a result that has no structured content.
func (in *info) blocks() []Block {
	if in.empty() {
		return nil
	}
	return []Block{{Text: string(in.object())}}
}
