// Package result turns an API's reply into a tool result that fits a model's
// context, keeps to the tool's output schema and is truthful about a write.
package result

// Limits on a reply.
const (
	// DefaultMaxChars caps a result when neither the server nor the tool does.
	DefaultMaxChars = 40_000
	// MaxReplyBytes is the largest reply, as it arrives, decompressed and as UTF-8.
	MaxReplyBytes = 32 << 20
	// LargestCap is more than any reply fills, and keeps arithmetic on a cap from overflowing.
	LargestCap = 4 * MaxReplyBytes
	// MaxBinaryBytes is the largest image, sound or other file.
	MaxBinaryBytes = 5 << 20
)

// Result is the answer to a tool call.
type Result struct {
	// Structured is a compact JSON object in valid UTF-8, or nil. If set it is
	// also the first text block, which Blocks does not repeat. It may alias the
	// reply's body.
	Structured []byte
	// Key, if set, says that the result is an object with one member of this
	// name, and that Structured is that member's value. This saves copying a
	// list. Key needs no escaping.
	Key     string
	Blocks  []Block
	IsError bool
	Outcome Outcome
	// Status is that of the API's reply, or 0 if there was none.
	Status int
	// Log is for the host's log only. A success may have one too.
	Log error
}

// AppendObject appends the structured result as one JSON object. Each piece goes through add.
func (r Result) AppendObject(dst []byte, add func(dst, piece []byte) []byte) []byte {
	if r.Key == "" {
		return add(dst, r.Structured)
	}
	quote := quoteMark[:]
	dst = add(append(add(append(dst, '{'), quote), r.Key...), quote)
	return append(add(append(dst, ':'), r.Structured), '}')
}

var quoteMark = [...]byte{'"'}

// Block is one piece of content.
type Block struct {
	Kind      Kind
	Text      string // of Text; valid UTF-8
	MediaType string // of the other kinds
	Data      []byte // of the other kinds; may alias the reply's body
}

// Kind is a type of content.
type Kind int

// The kinds of content.
const (
	Text Kind = iota
	Image
	Audio
	Resource
)

// Outcome is what became of a call.
type Outcome int

// The outcomes.
const (
	OK         Outcome = iota
	Denied             // the selection, the credential or a permission forbids it
	NeedsScope         // denied, but the user can sign in again with more scope
	Limited            // the rate limit, or too much in flight
	Invalid            // the arguments were refused
	Refused            // by the API or the function, so nothing changed
	Failed             // a fault on the server's side, and nothing changed
	Unknown            // a write that may have been applied
	Pending            // a person has been asked, and has not agreed yet
	Declined           // by that person
)

// String returns the outcome as the audit hook and telemetry name it.
func (o Outcome) String() string {
	return [...]string{
		OK: "ok", Denied: "denied", NeedsScope: "denied", Limited: "limited", Invalid: "invalid",
		Refused: "refused", Failed: "failed", Unknown: "unknown", Pending: "pending", Declined: "declined",
	}[o]
}

// Error returns a result that tells the model why its call did not succeed.
func Error(outcome Outcome, message string) Result { return errorResult(outcome, message, nil) }

func errorResult(outcome Outcome, message string, log error) Result {
	return Result{Blocks: []Block{{Text: message}}, IsError: true, Outcome: outcome, Log: log}
}
