package toolcatalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"reflect"
	"sync"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
)

// constant is a string type that only an untyped constant converts to, so other
// packages cannot pass a computed value.
type constant string

// Call sends a request to the API, in process, as the caller of the function
// tool that ctx belongs to. The route need not be a tool.
//
// The pattern, such as "PATCH /api/issues/{id}", must be an untyped constant, so
// that a user's text cannot become part of it. The values come from input, which
// is nil or a struct as for [Tool].Input. A nil pointer is not sent. A read also
// leaves out an optional field that holds its zero value. A write sends it, unless
// its tag says omitempty, as in query:"label,omitempty".
//
// The type of out declares the reply, as [Tool].Output does. The reply is decoded
// into out as JSON, except that a *string takes text, a *[File] takes bytes and a
// *[NoContent] expects no body. With nil, JSON or a file is discarded. JSON lines and
// events are decoded as a list. A read whose stream stays open gives what has arrived,
// and the tool's result says so. A write's stream is read to its end.
//
// If the reply is not a 2xx, or its body is not of the kind that out declares,
// Call returns an error that the model may see. [Status] and [Body] get the
// reply from that error. An HTML page counts as the wrong kind, unless out is a
// *File whose MediaType is "text/html".
func Call(ctx context.Context, pattern constant, input, out any) error {
	err := send(ctx, pattern, input, out)
	if _, visible := errors.AsType[*tool.VisibleError](err); err != nil && !visible {
		return callFault{err}
	}
	return err
}

func send(ctx context.Context, pattern constant, input, out any) error {
	invoke := tool.InvokerFrom(ctx)
	if invoke == nil {
		return fmt.Errorf("toolcatalog.Call(%q) needs the context of a function tool", pattern)
	}
	c, err := prepare(pattern, reflect.TypeOf(input))
	if v := reflect.ValueOf(out); out != nil && (v.Kind() != reflect.Pointer || v.IsNil()) {
		err = errors.Join(err, fmt.Errorf("out is a %T; pass a pointer that is not nil", out))
	}
	if err != nil {
		return fmt.Errorf("toolcatalog.Call(%q): %w", pattern, err)
	}
	args, err := c.request.Arguments(input, !c.tool.Hints.ReadOnly)
	if err != nil {
		return fmt.Errorf("toolcatalog.Call(%q): %w", pattern, err)
	}
	return invoke(ctx, c.tool, args, func(reply *tool.Reply) error { return c.decode(reply, out) })
}

func (c *call) decode(reply *tool.Reply, out any) error {
	_, empty := out.(*NoContent)
	wanted := out != nil && !empty
	body, err := result.Accept(c.tool, declaredBy(out), reply, wanted)
	if err != nil || !wanted {
		return err
	}
	switch out := out.(type) {
	case *string:
		*out = string(body)
	case *File:
		_, disposition, _ := mime.ParseMediaType(reply.Header.Get("Content-Disposition")) // most replies have none
		*out = File{Data: reply.Body, Name: disposition["filename"], MediaType: reply.Header.Get("Content-Type")}
	default:
		if err := json.Unmarshal(body, out); err != nil {
			return fmt.Errorf("toolcatalog.Call(\"%s %s\"): the API answered %d, but not with a %T: %w",
				c.tool.Method, c.tool.Path, reply.Status, out, err)
		}
	}
	return nil
}

// declaredBy returns the replies that Call can put into out.
func declaredBy(out any) tool.Output {
	switch out := out.(type) {
	case nil:
		return tool.Output{NoContent: true, Undescribed: true}
	case *NoContent:
		return tool.Output{NoContent: true}
	case *string:
		return tool.Output{NoContent: true, MediaTypes: []string{"text/plain", "application/json"}}
	case *File:
		return tool.Output{NoContent: true, MediaTypes: []string{"*/*", out.MediaType}}
	}
	return tool.Output{MediaTypes: []string{"application/json"}}
}

type callKey struct {
	pattern constant
	input   reflect.Type
}

type call struct {
	tool    *tool.Tool
	request *gotype.Request
}

// calls maps a callKey to its *call. Patterns are constants, so the program's
// text bounds its size.
var calls sync.Map

func prepare(pattern constant, input reflect.Type) (*call, error) {
	key := callKey{pattern, input}
	if c, ok := calls.Load(key); ok {
		return c.(*call), nil
	}
	// The values are not validated, so problems with their schemas do not matter.
	method, path := route.Split(string(pattern))
	request, err := reader(gotype.New(nil)).Request(method, path, input)
	request.Reveal()
	t := &tool.Tool{Method: method, Path: path, Params: request.Params, Hints: tool.DefaultHints(method)}
	if err := errors.Join(err, tool.CheckRequest(t)); err != nil {
		return nil, err
	}
	c, _ := calls.LoadOrStore(key, &call{t, request})
	return c.(*call), nil
}
