package toolcatalog

import (
	"context"

	"github.com/portico/portico/internal/tool"
)

// Confirmation says that a person must agree to a call before it runs. The zero
// value asks about every call, in the client if that can ask and else in the browser.
//
// Both functions get a context as [AddFunc] describes, in which [Call] may only
// read. An error from either stops the call, and is shown or logged as for AddFunc.
type Confirmation struct {
	// When reports whether this call needs confirming. It is also how to exempt a
	// service key, whose calls are otherwise refused. Default: every call does.
	When func(ctx context.Context, args Arguments) (bool, error)
	// Question words what the person is asked. The arguments are shown below it
	// whatever it says. Default: the tool's title.
	Question func(ctx context.Context, args Arguments) (string, error)
	// InBrowser takes an answer only from the user's browser login. Only that holds
	// against a client that answers for its user. Default: a client that can ask does.
	InBrowser bool
}

// Arguments are the checked arguments of a call, for a [Confirmation]. It has two methods:
//
//	Tool() string                    // the name of the tool that is called
//	Get(name string, into any) error // decodes an argument, or a member such as "requestBody.amount"
//
// Get leaves into alone if the call has no such value. A name that the tool does
// not declare is an error, so that a misspelt rule lets no call through. Get also
// fails if the call could set the value in another way, as a JSON Patch can. Return
// that error, wrapped or not: the person is then asked, with the default question.
type Arguments = tool.Arguments
