package mcpapi_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// A difference is a way in which Portico answers otherwise than the SDK, on
// purpose.
type difference struct {
	name, reason string
	// request returns the request that the SDK answers as Portico answers p.
	request func(p probe) probe
	// answer changes the SDK's verdict on p into Portico's.
	answer func(p probe, v *verdict)
}

// differences are applied in order, so a later one overrides an earlier one.
var differences = []difference{
	{
		name:   "Accept needs only JSON",
		reason: "people first try curl, and a stream is sent only to a client that accepts one",
		request: func(p probe) probe {
			if accept := p.header()["Accept"]; strings.Join(accept, "") == "" {
				p.headers += "\nAccept: */*"
			} else if !names(accept, "text/event-stream") {
				p.headers += "\nAccept: text/event-stream"
			}
			return p
		},
	},
	{
		name:   "Last-Event-ID is ignored",
		reason: "no stream can be resumed, so the header means nothing",
		request: func(p probe) probe {
			p.headers = strings.ReplaceAll(p.headers, "Last-Event-ID", "Ignored")
			return p
		},
	},
	{
		name:   "members that only a confirmation reads are not checked",
		reason: "decoding them would cost every call, and a confirmation takes a malformed one for no answer",
		request: func(p probe) probe {
			for _, name := range []string{"requestState", "inputResponses"} {
				if p.member("params", name) != nil {
					p = p.with("null", "params", name)
				}
			}
			for _, name := range []string{capabilitiesKey, clientKey} {
				if p.is("{", "params", "_meta", name) && string(p.member("params", "_meta", name)) != "{}" {
					p = p.with("{}", "params", "_meta", name)
				}
			}
			return p
		},
	},
	{
		name:   "a call with no name that is a string is -32602",
		reason: "the fault is in its params; the SDK blames the whole request, or the Mcp-Name header",
		request: func(p probe) probe {
			if p.text("method") != "tools/call" {
				return p
			}
			if p.member("params") == nil || p.is("n", "params") {
				return p.with("{}", "params")
			}
			if p.member("params", "name") != nil && !p.is(`"`, "params", "name") {
				return p.with(`""`, "params", "name")
			}
			return p
		},
	},
	{
		name:   "lists are private",
		reason: "a list depends on its caller, so no gateway may share it",
		answer: func(_ probe, v *verdict) {
			if v.Result["cacheScope"] != nil {
				v.Result["cacheScope"] = "private"
			}
		},
	},
	{
		name:   "audio goes to 2024-11-05 as an embedded resource",
		reason: "that version has no audio content",
		answer: func(p probe, v *verdict) {
			content, _ := v.Result["content"].([]any)
			for i, block := range content {
				if audio := block.(map[string]any); audio["type"] == "audio" && p.version() == "2024-11-05" {
					content[i] = map[string]any{"type": "resource", "resource": map[string]any{
						"uri": resultURI + "audio", "mimeType": audio["mimeType"], "blob": audio["data"],
					}}
				}
			}
		},
	},
	{
		name:   "an unknown method is -32601",
		reason: "JSON-RPC says so; before 2026-07-28 the SDK answers in plain text",
		answer: func(p probe, v *verdict) {
			if method := p.text("method"); method == "" || method == "tools/call" || method == "tools/list" {
				return
			}
			if p.version() < newest {
				*v = verdict{Status: http.StatusOK, ID: p.id(), Code: -32601}
			}
		},
	},
	{
		name:   "an unknown method's headers and _meta are checked first",
		reason: "every method shares those checks, and the transport makes them",
		answer: func(p probe, v *verdict) {
			if v.Code != -32601 || p.version() != newest {
				return
			}
			meta := probe{body: string(p.member("params", "_meta"))}
			hasVersion := meta.text(versionKey) != ""
			if hasVersion && !slices.Equal(p.header()["Mcp-Method"], []string{p.text("method")}) {
				v.Status, v.Code = http.StatusBadRequest, -32020
			} else if !hasVersion || !meta.is("{", capabilitiesKey) || meta.member(clientKey) != nil && !meta.is("{",
				clientKey) {
				v.Status, v.Code = http.StatusBadRequest, -32602
			}
		},
	},
	{
		name:   "an unknown version is -32022, whatever its request looks like",
		reason: "2026-07-28 says so, and the client can then try a listed one; the SDK has plain text for an older one",
		answer: func(p probe, v *verdict) {
			if p.version() == "" || slices.Contains(servedVersions, p.version()) {
				return
			}
			var supported []any
			for _, served := range servedVersions {
				supported = append(supported, served)
			}
			data := map[string]any{"supported": supported, "requested": string([]rune(p.version()))}
			*v = verdict{Status: http.StatusBadRequest, ID: p.id(), Code: -32022, Data: data}
		},
	},
	{
		name:   "two versions in one request are -32020, whichever they are",
		reason: "until they agree, it is not known which version is asked for",
		answer: func(p probe, v *verdict) {
			stated := p.text("params", "_meta", versionKey)
			if len(p.header()["Mcp-Protocol-Version"]) > 1 || stated != "" && stated != p.version() {
				*v = verdict{Status: http.StatusBadRequest, ID: p.id(), Code: -32020}
			}
		},
	},
	{
		name:   "ids are echoed as written",
		reason: "the SDK makes every number an int64, so a client might not know its answer",
		request: func(p probe) probe {
			if p.is(numberStart, "id") && p.id() != "1" {
				return p.with("1", "id")
			}
			return p
		},
		answer: func(p probe, v *verdict) {
			if v.ID != "" {
				v.ID = p.id()
			}
		},
	},
	{
		name:   "batches are refused",
		reason: "the protocol dropped them in 2025-06-18, and a batch can have only one HTTP status",
		answer: func(p probe, v *verdict) {
			if p.is("[") {
				*v = verdict{Status: http.StatusBadRequest, Code: -32600}
			}
		},
	},
	{
		name:   "what is neither a request nor a response is -32600",
		reason: "JSON-RPC says so; the SDK answers in plain text, or takes a request with no method for a response",
		answer: func(p probe, v *verdict) {
			isRequest := p.id() != "" && p.text("method") != ""
			if p.text("jsonrpc") != "2.0" || !isRequest && !p.isResponse() {
				*v = verdict{Status: http.StatusBadRequest, ID: p.id(), Code: -32600}
			}
		},
	},
	{
		name:   "a member that is read may not be given twice",
		reason: "a gateway that reads the first and a server that reads the last would disagree on what was called",
		answer: func(p probe, v *verdict) {
			if repeats([]byte(p.body), "jsonrpc", "id", "method", "params", "result", "error") ||
				repeats(p.member("params"), "name", "uri", "cursor", "arguments", "requestId", "_meta") ||
				repeats(p.member("params", "_meta"),
					versionKey, capabilitiesKey, clientKey, "progressToken", "traceparent", "tracestate", "baggage") {
				*v = verdict{Status: http.StatusBadRequest, ID: p.id(), Code: -32600}
			}
		},
	},
	{
		name:   "bad JSON is -32700",
		reason: "JSON-RPC says so; the SDK answers in plain text",
		answer: func(p probe, v *verdict) {
			if !json.Valid([]byte(p.body)) {
				*v = verdict{Status: http.StatusBadRequest, Code: -32700}
			}
		},
	},
}

// readable reports whether the headers let a server look at the body at all.
func (p probe) readable() bool {
	mediaType, _, _ := strings.Cut(p.header().Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(mediaType)) == "application/json" &&
		names(p.header()["Accept"], "application/json", "application/*", "*/*")
}

// names reports whether an Accept header has one of the types.
func names(accept []string, types ...string) bool {
	for item := range strings.SplitSeq(strings.Join(accept, ","), ",") {
		if base, _, _ := strings.Cut(item, ";"); slices.Contains(types, strings.ToLower(strings.TrimSpace(base))) {
			return true
		}
	}
	return false
}

const numberStart = "-0123456789"

// hasID reports whether the id is a number or a string, in at most 1,024 bytes of UTF-8.
func (p probe) hasID() bool {
	id := p.member("id")
	return p.is(`"`+numberStart, "id") && len(id) <= 1024 && utf8.Valid(id)
}

// id returns the id that an answer should have, as it is written.
func (p probe) id() string {
	if !p.hasID() || p.isResponse() || repeats([]byte(p.body), "id") {
		return ""
	}
	return string(p.member("id"))
}

func (p probe) isResponse() bool {
	return p.member("method") == nil && (p.member("result") != nil || p.member("error") != nil)
}

// repeats reports whether a JSON object has one of the names twice, or with no names, any name.
func repeats(object []byte, names ...string) bool {
	decoder, seen := json.NewDecoder(bytes.NewReader(object)), map[json.Token]bool{}
	if open, _ := decoder.Token(); open != json.Delim('{') || !json.Valid(object) {
		return false
	}
	for decoder.More() {
		name, _ := decoder.Token() // the JSON is valid
		if seen[name] && (names == nil || slices.Contains(names, name.(string))) {
			return true
		}
		seen[name] = true
		_ = decoder.Decode(new(json.RawMessage))
	}
	return false
}
