package result

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/tool"
)

// mediaType is a content type in lower case, without parameters.
type mediaType string

func parseMediaType(contentType string) mediaType {
	return mediaType(tool.Essence(contentType))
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
	"application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines",
	"application/json-seq",
	"application/javascript", "application/sql", "application/graphql", "application/x-www-form-urlencoded",
}

func (m mediaType) isText() bool {
	return !m.isJSON() &&
		(m.has("text/", "") || m.has("", "+xml") || m.has("", "+yaml") || slices.Contains(textTypes, m))
}

func (m mediaType) isFile() bool { return m != "" && !m.isJSON() && !m.isText() }

// kind is the kind of body that m labels.
func (m mediaType) kind() bodyKind {
	switch {
	case m == "":
		return unseenBody
	case m.isJSON():
		return jsonBody
	case m.isHTML():
		return htmlBody
	case m.isText():
		return textBody
	}
	return fileBody
}

// orPlain returns a declared type of text, or text/plain in place of a range such as text/*.
func (m mediaType) orPlain() mediaType {
	if m.has("", "*") {
		return "text/plain"
	}
	return m
}

// isVendors reports whether m is a vendor's own type, which does not tell whether its bytes are text.
func (m mediaType) isVendors() bool {
	return m.has("application/vnd.", "") || m.has("application/x-", "") || m.has("application/x.", "") ||
		m.has("application/prs.", "")
}
