package toolcatalog

import (
	"context"

	"github.com/portico/portico/internal/tool"
)

// Progress tells the client how far a long call has come. A function tool passes
// its context, and a handler its request's. total is 0 if it is not known.
//
// It never waits, so it can be called for each item: once a call has run for
// 5 seconds, the client gets the latest report up to twice a second. Outside a
// tool call, or if the client did not ask for progress, it does nothing.
func Progress(ctx context.Context, done, total float64, message string) {
	if report := tool.ReporterFrom(ctx); report != nil {
		report(done, total, message)
	}
}
