package tool

import (
	"context"
	"net/http"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
)

// Output is what a tool declares of its replies. The zero value declares nothing.
type Output struct {
	Schema     *schema.Schema // of a success's JSON body
	MediaTypes []string       // every type declared for a success, JSON or not
	NoContent  bool           // a success with no body is declared
	// Undescribed says that a successful reply is declared but its body is not described, so it may
	// have a body.
	Undescribed bool
	// Headers are the declared reply headers that the model may see.
	Headers []string
	// Statuses holds the description of each declared status that has one.
	Statuses map[int]string
}

// Shaping is what a host chooses about the results of one tool, or of all.
type Shaping struct {
	// Headers are more reply headers for the model to see.
	Headers []string
	// Explain, if set, is asked what the model may learn from a 5xx.
	Explain            func(ctx context.Context, failure Failure) Explanation
	NoOffset, NoFields bool
}

// Check returns the faults of s.
func (s Shaping) Check() error {
	var faults startup.Faults
	for _, name := range s.Headers {
		faults.AddIf(!headerName.MatchString(name), "ReplyHeaders: %q is not a header name; correct it", name)
		faults.AddIf(IsCredentialHeader(name),
			"ReplyHeaders: %s carries a credential, which the model must not see; remove it", name)
	}
	return faults.Err()
}

// Failure is a 5xx reply of the API.
type Failure struct {
	// Tool is the name of the tool that was called.
	Tool   string
	Status int
	Header http.Header
	// Body is the first MiB of the reply's body, in UTF-8.
	Body []byte
	// Reason is the body in one line, as it would be shown for a 4xx. It is empty if the body gives none.
	Reason string
}

// Explanation is what the model learns from a [Failure]. The zero value keeps the reason hidden.
type Explanation struct {
	// Message is shown to the model.
	Message string
	// Refused says that the API changed nothing, as after a 4xx.
	Refused bool
}

// Reply is the API's answer, or a function tool's.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Lost, if not empty, is a sentence for the model that says why the body could not be kept: it was too
	// large, there was no room, or it could not be decompressed. Body then holds only its start, if anything.
	Lost string
	// Ending says whether Body is all that the API had to say.
	Ending Ending
}

// Ending is how a reply ended.
type Ending int

// The endings.
const (
	Finished  Ending = iota
	StillOpen        // it is a stream, and Body is what had arrived when Portico stopped waiting
	TimedOut         // Body is what had arrived at the call's time-out
	StepOpen         // it is a function's whole answer, but the function read a stream that was still open
)

// IsSequenceType reports whether a content type labels a series of JSON values, such as JSON lines.
func IsSequenceType(contentType string) bool {
	t := Essence(contentType)
	for _, suffix := range []string{"ndjson", "jsonl", "jsonlines", "json-lines", "json-seq", "ldjson", "stream+json"} {
		if strings.HasSuffix(t, suffix) {
			return true
		}
	}
	// Kubernetes writes application/json;stream=watch.
	return IsJSONType(t) && strings.Contains(contentType, "stream=")
}

// IsEventStream reports whether a content type labels server-sent events.
func IsEventStream(contentType string) bool { return Essence(contentType) == "text/event-stream" }
