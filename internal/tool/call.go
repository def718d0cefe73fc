package tool

import (
	"context"
	"encoding/json"
)

// VisibleError is an error whose text the model may see. The text of any other
// error is only logged.
type VisibleError struct {
	Message string
	Status  int   // the API's status, if the error is its refusal
	Err     error // what Message wraps, if anything
	// Redacted is Message without the data of the reply, for a tool whose Rewrite or output limits what is shown.
	Redacted string
	Refused  bool   // the reply says that nothing was done
	Body     []byte // the start of the reply's body, for a function
}

func (e *VisibleError) Error() string { return e.Message }
func (e *VisibleError) Unwrap() error { return e.Err }

// An Invoker sends one request to the API as the caller of a function tool.
// It uses only the Method, Path and Params of t; args is a JSON object keyed by
// Param.Arg, which is not validated. It hands a 2xx reply to use, and the reply
// counts against the caller's memory until use returns. Any other reply is an
// error, and a refusal is a *VisibleError.
type Invoker func(ctx context.Context, t *Tool, args json.RawMessage, use func(*Reply) error) error

type invokerKey struct{}

// WithInvoker returns a context for a function tool.
func WithInvoker(ctx context.Context, invoke Invoker) context.Context {
	return context.WithValue(ctx, invokerKey{}, invoke)
}

// InvokerFrom returns the context's invoker, or nil outside a function tool.
func InvokerFrom(ctx context.Context) Invoker {
	invoke, _ := ctx.Value(invokerKey{}).(Invoker)
	return invoke
}

// A Reporter takes the progress of a call.
type Reporter func(done, total float64, message string)

type reporterKey struct{}

// WithReporter returns a context for a call whose client wants to hear of progress.
func WithReporter(ctx context.Context, report Reporter) context.Context {
	return context.WithValue(ctx, reporterKey{}, report)
}

// ReporterFrom returns the context's reporter, or nil if nobody listens.
func ReporterFrom(ctx context.Context) Reporter {
	report, _ := ctx.Value(reporterKey{}).(Reporter)
	return report
}
