package result

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

const maxHeaderBytes = 4096

// passedHeader is a reply header that the model sees.
type passedHeader struct {
	name string // as it was declared
	key  string // in an http.Header
	// leadsOn says that it leads to the API's next page.
	leadsOn bool
}

var (
	// usualHeaders reach the model from every tool.
	usualHeaders = appendPassed(nil, "Link", "Location", "ETag", "Retry-After", "Content-Range",
		"X-Total-Count", "Total-Count", "X-Total", "X-Pagination-Total-Count", "X-WP-Total")
	// transportHeader matches the headers that documents declare, but that say nothing to a model that has the body.
	transportHeader = regexp.MustCompile(
		`(?i)^(content-(type|length|encoding)|transfer-encoding|connection|vary|access-control-.*)$`)
	pagingHeader = regexp.MustCompile(`^link$|next|cursor|continu|marker|pag(e|ing|ination)token|scroll|after$`)
)

// headersOf returns the headers that t's results show. named are those that the server adds for every tool.
func headersOf(t *tool.Tool, named []string) []passedHeader {
	passed := appendPassed(usualHeaders, slices.Concat(t.Shaping.Headers, named)...)
	if t.Method == http.MethodHead {
		passed = appendPassed(passed, "Content-Type", "Content-Length", "Last-Modified")
	}
	return appendPassed(passed, slices.DeleteFunc(slices.Clone(t.Output.Headers), transportHeader.MatchString)...)
}

func appendPassed(passed []passedHeader, names ...string) []passedHeader {
	passed = slices.Clip(passed)
	for _, name := range names {
		key := http.CanonicalHeaderKey(name)
		if !slices.ContainsFunc(passed, func(h passedHeader) bool { return h.key == key }) {
			passed = append(passed, passedHeader{name, key, pagingHeader.MatchString(text.Fold(name))})
		}
	}
	return passed
}

// header is a passed header and its value in one reply.
type header struct {
	*passedHeader
	value string
}

func (h header) size() int { return len(h.name) + len(h.value) }

func (in *info) readHeaders(passed []passedHeader, h http.Header) {
	for i := range passed {
		p := &passed[i]
		values := h[p.key]
		if values == nil && p.name != p.key {
			values = h[p.name] // a handler may set the map directly, to keep the spelling
		}
		value := strings.Join(values, ", ")
		if len(value) > maxHeaderBytes {
			in.add("The reply's " + p.name + " header is too long to show.")
		} else if value != "" {
			in.headers = append(in.headers, header{p, value})
		}
	}
}

// withholdPaging keeps the model from following a link or a cursor past items that it has not seen.
func (in *info) withholdPaging() {
	in.headers = slices.DeleteFunc(slices.Clone(in.headers), func(h header) bool { return h.leadsOn })
}
