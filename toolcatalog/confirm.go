package toolcatalog

import (
	"context"

	"github.com/portico/portico/internal/tool"
)

// Confirmation says that a person must agree to a call before it runs. The zero value
// asks about every call, in the client if the client can ask, and otherwise in the
// browser.
//
// Both functions get a context as [AddFunc] describes, in which [Call] may only
// read. An error from either stops the call, and is shown or logged as for AddFunc.
type Confirmation struct {
	// When reports whether this call needs confirming. Use it also to exempt
	// service keys: they have no user to ask, so their calls are otherwise
	// refused. Default: every call needs confirming.
	When func(ctx context.Context, args Arguments) (bool, error)
	// Question returns the question that the person is asked. The arguments are
	// always shown below it. Default: the tool's title.
	Question func(ctx context.Context, args Arguments) (string, error)
	// InBrowser accepts an answer only on the approval page, from the user's own
	// login. This is the only protection against a client that answers without asking
	// its user. Default: the user is asked in the client, if it can ask.
	InBrowser bool
}

// Arguments are the checked arguments of a call, for a [Confirmation]. It has two methods:
//
//	Tool() string                    // the name of the tool that is called
//	Get(name string, into any) error // decodes an argument, or a member such as "requestBody.amount"
//
// Get leaves into unchanged if the call has no such value. A name that the tool
// does not declare is an error, so that a misspelt rule cannot let calls through.
// Get also fails if the call could set the value in another way, as a JSON Patch
// can. Return that error, wrapped or not: the person is then asked, with the
// default question.
type Arguments = tool.Arguments
