package wire

import (
	"bytes"
	"encoding/json"
	"slices"
)

const (
	// FirstStateless is the first version with no handshake, in which each
	// request names its version and the client's capabilities.
	FirstStateless = "2026-07-28"
	// assumedVersion is the version assumed for a client that names none.
	assumedVersion = "2025-03-26"
)

// Versions lists the protocol versions that are served, newest first. They are
// dates, so they compare as strings.
var Versions = []string{FirstStateless, "2025-11-25", "2025-06-18", assumedVersion, "2024-11-05"}

const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaClientInfo   = "io.modelcontextprotocol/clientInfo"
	// MetaServerInfo is the member of a result's _meta that names the server.
	MetaServerInfo = "io.modelcontextprotocol/serverInfo"
)

// Stateless reports whether m is served under a version with no handshake.
func (m *Message) Stateless() bool { return m.Version >= FirstStateless }

// checkVersion checks what the request's protocol version requires of every method.
func (m *Message) checkVersion() *Error {
	if !slices.Contains(Versions, m.Version) {
		return unsupported(m.Version)
	}
	if !m.Stateless() || !m.IsRequest() {
		return nil
	}
	if !isObject(m.Meta.Capabilities) {
		return Errorf(CodeInvalidParams, "_meta must have an object %q", metaCapabilities)
	}
	if m.Meta.ClientInfo != nil && !isObject(m.Meta.ClientInfo) {
		return Errorf(CodeInvalidParams, "%q in _meta must be an object", metaClientInfo)
	}
	return nil
}

func isObject(value []byte) bool { return bytes.HasPrefix(value, []byte("{")) }

func unsupported(version string) *Error {
	err := Errorf(CodeUnsupportedVersion, "unsupported protocol version")
	err.Data, _ = json.Marshal(struct { // strings cannot fail
		Supported []string `json:"supported"`
		Requested string   `json:"requested"`
	}{Versions, version[:min(len(version), maxEchoed)]})
	return err
}
