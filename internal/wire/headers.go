package wire

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

// checkHeaders sets m's version from the HTTP headers, and checks that the
// headers agree with the message (Streamable HTTP, "Server Validation").
func checkHeaders(h http.Header, m *Message) *Error {
	stated := h["Mcp-Protocol-Version"]
	if len(stated) > 1 {
		return Errorf(CodeHeaderMismatch, "the MCP-Protocol-Version header is given twice")
	}
	header := strings.Join(stated, "")
	m.Version = cmp.Or(header, assumedVersion)
	if m.Meta.Version != "" && m.Meta.Version != header {
		return Errorf(CodeHeaderMismatch, "the MCP-Protocol-Version header is %.50q, and %q in _meta is %.50q",
			header, metaVersion, m.Meta.Version)
	}
	if !m.Stateless() || m.Method == "" || !slices.Contains(Versions, m.Version) {
		return m.checkVersion()
	}
	if m.IsRequest() && m.Meta.Version == "" {
		return Errorf(CodeInvalidParams, "_meta must have a string %q", metaVersion)
	}
	return cmp.Or(checkMirrors(h, m), m.checkVersion())
}

// checkMirrors checks the headers that repeat a part of the message for
// gateways to act on.
func checkMirrors(h http.Header, m *Message) *Error {
	method := h["Mcp-Method"]
	if !m.IsRequest() && strings.Join(method, "") == "" {
		return nil
	}
	if len(method) != 1 || method[0] != m.Method {
		return Errorf(CodeHeaderMismatch, "the Mcp-Method header must be given once, as %.100q", m.Method)
	}
	var want string
	switch m.Method {
	case "tools/call", "prompts/get":
		want = m.Name
	case "resources/read":
		want = m.URI
	default:
		return nil
	}
	if name := h["Mcp-Name"]; len(name) != 1 || !spells(name[0], want) {
		return Errorf(CodeHeaderMismatch, "the Mcp-Name header must be given once, as %.100q", want)
	}
	return nil
}

// spells reports whether a header's value, which may be in base64, is want.
func spells(value, want string) bool {
	encoded, opens := strings.CutPrefix(value, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if !opens || !closes {
		return value == want
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return err == nil && string(decoded) == want
}

// accepts reads an Accept header. A client that sends none takes JSON.
func accepts(values []string) (json, stream bool) {
	json = strings.Join(values, "") == ""
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			switch essence(item) {
			case "application/json", "application/*":
				json = true
			case "text/event-stream", "text/*":
				stream = true
			case "*/*":
				json, stream = true, true
			}
		}
	}
	return json, stream
}

func essence(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}
