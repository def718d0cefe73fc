package result

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/tool"
)

// mediaType is a content type in lower case, without parameters.
type mediaType string

func parseMediaType(contentType string) mediaType {
	name, _, _ := strings.Cut(contentType, ";")
	return mediaType(strings.ToLower(strings.TrimSpace(name)))
}

func (m mediaType) has(prefix, suffix string) bool {
	return strings.HasPrefix(string(m), prefix) && strings.HasSuffix(string(m), suffix)
}

func (m mediaType) isJSON() bool { return m.has("", "/json") || m.has("", "+json") }
func (m mediaType) isHTML() bool { return m == "text/html" || m == "application/xhtml+xml" }
func (m mediaType) isCSV() bool  { return m == "text/csv" || m == "application/csv" }

func (m mediaType) isImage() bool {
	return m == "image/png" || m == "image/jpeg" || m == "image/gif" || m == "image/webp"
}

var textTypes = []mediaType{
	"application/csv", "application/xml", "application/yaml", "application/x-yaml", "application/toml",
	"application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines", "application/json-seq",
	"application/javascript", "application/sql", "application/graphql", "application/x-www-form-urlencoded",
}

func (m mediaType) isText() bool {
	return !m.isJSON() && (m.has("text/", "") || m.has("", "+xml") || m.has("", "+yaml") || slices.Contains(textTypes, m))
}

// declared is what a tool says that it returns.
type declared struct {
	types            []mediaType
	json, text, html bool
	anything         bool // it says nothing, or */*
}

func declaredBy(t *tool.Tool) declared {
	d := declared{json: t.Output.Schema != nil || t.Rewrite != nil}
	for _, contentType := range t.Output.MediaTypes {
		m := parseMediaType(contentType)
		d.types = append(d.types, m)
		d.json = d.json || m.isJSON()
		d.text = d.text || m.isText()
		d.html = d.html || m.isHTML()
		d.anything = d.anything || m == "*/*"
	}
	// Generators list text/plain and XML beside JSON, which is what is asked for.
	d.text = d.text && t.Output.Schema == nil
	d.anything = d.anything || len(d.types) == 0 && !d.json && !t.Output.NoContent
	return d
}

// mayBeJSON reports whether a body of this type is JSON if it parses as JSON.
func (d declared) mayBeJSON(m mediaType) bool {
	return m == "" || m.isJSON() || d.json && (m == "text/plain" || !slices.Contains(d.types, m))
}
