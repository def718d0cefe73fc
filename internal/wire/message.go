// Package wire is MCP's transport: one JSON-RPC message comes in, over HTTP or
// stdio, and one answer goes out, perhaps after notifications. It makes the
// checks that every method shares, and knows nothing of tools.
package wire

// Message is a client's message, read once. Its byte slices are JSON as the
// client wrote it, and refer to the bytes given to [Parse].
type Message struct {
	ID     []byte // nil in a notification and in a response
	Method string // empty in a response, which a server has no use for
	Params []byte // nil if there are none
	Size   int    // of the whole message, which the slices keep in memory

	// These are members of Params.
	Name      string
	URI       string
	Cursor    string
	Arguments []byte
	RequestID []byte // of the request that a notification cancels
	Meta      Meta
	// These two come with a request that is repeated with its user's answers.
	RequestState   string
	InputResponses []byte

	// Version is the protocol version under which the message is served.
	Version string

	// BadParams is set if Params or its _meta is not an object, if a list's cursor
	// is not a string, or if another method's name parameter is not a string.
	BadParams *Error
}

// Meta is the members of params._meta that a server acts on.
type Meta struct {
	Version       string
	Capabilities  []byte
	ClientInfo    []byte
	ProgressToken []byte // nil unless it is a string or a number

	Traceparent, Tracestate, Baggage string
}

// IsRequest reports whether m expects an answer.
func (m *Message) IsRequest() bool { return m.ID != nil && m.Method != "" }
