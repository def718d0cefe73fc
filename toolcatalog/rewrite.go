package toolcatalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/tool"
)

// Rewritten is a [Tool].Output that also transforms the reply. Make one with [Rewrite].
type Rewritten struct {
	to      reflect.Type
	ofList  *bool // nil if the function takes any JSON
	rewrite func(context.Context, json.RawMessage) (json.RawMessage, error)
}

// Rewrite returns a [Tool].Output that transforms a successful JSON reply. The
// reply is decoded into a From and passed to fn, and the model gets the resulting
// To as JSON:
//
//	Output: toolcatalog.Rewrite(func(_ context.Context, feed model.Feed) (feedSummary, error) { ... }),
//
// A number within an interface value is a [json.Number], so that it stays exact.
// If the reply is null in place of a record, fn is not called and the model gets
// null. The model sees an error made by [Errorf]. Any other error is only
// logged.
func Rewrite[From, To any](fn func(context.Context, From) (To, error)) Rewritten {
	if fn == nil {
		return Rewritten{}
	}
	kind := reflect.TypeFor[From]().Kind()
	nullIsEmpty := kind == reflect.Slice || kind == reflect.Map // as Go encodes them
	var ofList *bool
	if kind != reflect.Interface && reflect.TypeFor[From]() != reflect.TypeFor[json.RawMessage]() {
		ofList = new(kind == reflect.Slice)
	}
	rewrite := func(ctx context.Context, reply json.RawMessage) (json.RawMessage, error) {
		if !nullIsEmpty && string(bytes.TrimSpace(reply)) == "null" {
			return reply, nil
		}
		var from From
		decoder := json.NewDecoder(bytes.NewReader(reply))
		decoder.UseNumber()
		if err := decoder.Decode(&from); err != nil {
			return nil, fmt.Errorf("the reply is not a %s: %w", reflect.TypeFor[From](), err)
		}
		to, err := fn(ctx, from)
		if err != nil {
			return nil, err
		}
		return encode(&to)
	}
	return Rewritten{reflect.TypeFor[To](), ofList, rewrite}
}

// applyTo gives made its Output and its Rewrite.
func (r Rewritten) applyTo(w *gotype.Walker, made *tool.Tool) error {
	switch r.to {
	case nil:
		return errors.New("the function given to Rewrite is nil; pass one")
	case reflect.TypeFor[File](), reflect.TypeFor[*File](), reflect.TypeFor[NoContent]():
		return fmt.Errorf("a Rewrite makes JSON, not a %s; use a function tool", r.to)
	}
	made.Output, made.Rewrite, made.RewriteTakesList = jsonOutput(w, r.to), r.rewrite, r.ofList
	return nil
}
