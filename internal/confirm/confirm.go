// Package confirm holds the types that mcpapi and approval exchange about a
// call that a person must agree to, so that neither has to import the other.
package confirm

import (
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

// Call is a call that has passed every other check.
type Call struct {
	Site   site.Site
	Path   string // of the endpoint
	Caller caller.Identity
	Tool   string
	// Arguments is a JSON object in canonical form: equal values give equal text.
	Arguments []byte

	// InClient says that the person is asked in the client, and that the client is trusted to
	// report the answer.
	InClient bool
	// State is the State of an earlier verdict, if the client has sent it back.
	State string
	// Answer is what the client says that the person answered. It is ignored
	// without State, and a Yes is ignored without InClient.
	Answer Answer

	// Word returns the question. It is called only when a new request for approval is stored.
	Word func() (Question, error)
}

// Answer is a person's answer in the client.
type Answer int

// The answers.
const (
	NoAnswer Answer = iota
	Dismissed
	No
	Yes
)

// Question is all that the person is shown of a call.
type Question struct {
	Title     string     `json:"title"`
	Text      string     `json:"text,omitempty"` // in the host's words, if it has any
	Arguments []Argument `json:"arguments,omitempty"`
}

// Argument is one value that a call sends.
type Argument struct {
	Name string `json:"name"`
	// Value is JSON on one line, in which every invisible character is escaped.
	// It is empty for a fixed value that could be a secret.
	Value string `json:"value,omitempty"`
	// Fixed says that the host chose the value, and not the model.
	Fixed bool `json:"fixed,omitempty"`
}

// Status is where a call stands.
type Status int

// The statuses. Only the two that start with Approved let the call run, and
// each approval produces one of them only once.
const (
	Asked   Status = iota + 1 // a request has just been made
	Pending                   // it was made earlier, and has no answer
	ApprovedInClient
	ApprovedInBrowser
	Declined
	Stale    // the request has been used, or has expired
	BadState // the state is not one that was given for this call
	TooMany  // the user has too many requests with no answer
)

// Verdict is the answer about a [Call].
type Verdict struct {
	Status Status
	// The rest describes a request that is open.
	Question Question
	State    string
	Link     string // of the page, or empty if the caller cannot answer on one
	Repeats  bool   // the same call was approved and made a short while ago
}
