package wire

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Error is a JSON-RPC error.
type Error = jsonrpc.Error

// The error codes.
const (
	CodeParseError         = jsonrpc.CodeParseError
	CodeInvalidRequest     = jsonrpc.CodeInvalidRequest
	CodeMethodNotFound     = jsonrpc.CodeMethodNotFound
	CodeInvalidParams      = jsonrpc.CodeInvalidParams
	CodeInternalError      = jsonrpc.CodeInternalError
	CodeHeaderMismatch     = mcp.CodeHeaderMismatch
	CodeMissingCapability  = mcp.CodeMissingRequiredClientCapabilities
	CodeUnsupportedVersion = mcp.CodeUnsupportedProtocolVersion
	// CodeResourceNotFound is for the versions before [FirstStateless].
	CodeResourceNotFound = -32002
	// CodeBusy says that a limit was reached. MCP has no code for that, and asks
	// for one outside JSON-RPC's reserved range.
	CodeBusy = 429
)

// Errorf returns an error whose message the client sees.
func Errorf(code int64, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Answer is what a request gets: either Result or Error.
type Answer struct {
	// Result appends the result, a compact JSON object, to dst.
	Result func(dst []byte) []byte
	Error  *Error
	// Challenge, if set, makes the answer HTTP 403 with this WWW-Authenticate header.
	Challenge string
}

// A Notifier sends notifications about a request ahead of its answer. It is for
// one goroutine, and cannot fail: a client that has gone hears nothing more.
type Notifier interface {
	// Streams reports whether the client takes notifications.
	Streams() bool
	// Notify sends one, if the client takes them. params is a compact JSON object.
	Notify(method string, params []byte)
}

func appendAnswer(dst, id []byte, a Answer) []byte {
	if id == nil {
		id = []byte("null")
	}
	dst = append(append(dst, `{"jsonrpc":"2.0","id":`...), id...)
	if a.Error == nil {
		return append(a.Result(append(dst, `,"result":`...)), '}')
	}
	dst = strconv.AppendInt(append(dst, `,"error":{"code":`...), a.Error.Code, 10)
	dst = appendString(append(dst, `,"message":`...), a.Error.Message)
	if a.Error.Data != nil {
		dst = append(append(dst, `,"data":`...), a.Error.Data...)
	}
	return append(dst, "}}"...)
}

func appendNotification(dst []byte, method string, params json.RawMessage) []byte {
	dst = appendString(append(dst, `{"jsonrpc":"2.0","method":`...), method)
	if params != nil {
		dst = append(append(dst, `,"params":`...), params...)
	}
	return append(dst, '}')
}

func appendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // invalid UTF-8 is replaced
	return dst
}

// maxPooled is the size of the largest buffer that is kept for another message.
const maxPooled = 4 << 20

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// withBuffer lends use an empty buffer, and keeps the one that use returns.
func withBuffer(use func(empty []byte) []byte) {
	buffer := buffers.Get().(*[]byte)
	*buffer = use((*buffer)[:0])
	if cap(*buffer) <= maxPooled {
		buffers.Put(buffer)
	}
}
