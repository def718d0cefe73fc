package toolcatalog

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"reflect"
	"runtime"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// AddFunc adds a tool that is a Go function. In is a struct whose JSON members
// are the arguments. Out is encoded as JSON, unless it is a string (text), a
// [File] or [NoContent].
//
// The function gets arguments that have been validated, and a context that
// carries the caller's identity and lets it [Call] the API. The model sees an
// error made by [Errorf] or returned by Call. Any other error is only logged.
//
// The tool is a destructive write unless t says otherwise. If t says that it is read-only,
// Call sends only GET, HEAD and QUERY, or the request of another read-only tool.
func AddFunc[In, Out any](ts *Toolset, fn func(context.Context, In) (Out, error), t Tool) {
	_, file, line, _ := runtime.Caller(1)
	ts.catalog.inner().AddSource(func(w *gotype.Walker) (*tool.Tool, error) {
		input, err := t.reader(w).FuncInput(reflect.TypeFor[In]())
		made := &tool.Tool{Params: input.Params, Output: output(w, reflect.TypeFor[Out]())}
		made.Added = tool.Position{File: file, Line: line}
		made.Func = func(ctx context.Context, args json.RawMessage) (*tool.Reply, error) {
			in, err := gotype.Decode[In](input, args)
			if err != nil {
				return nil, err
			}
			out, err := fn(ctx, in)
			if err != nil {
				return nil, err
			}
			return reply(&out, made.Output)
		}
		problems := startup.Faults{err, t.apply(w, ts, made)}
		input.Params = made.Params // its errors then use the names that the model sees
		for i, p := range made.Params {
			if p.Fixed == nil {
				made.Params[i].CompleteObjects()
			}
		}
		if fn == nil {
			problems.Addf("the function is nil; pass one")
		}
		if t.Input != nil || t.Body != nil || t.Output != nil {
			problems.Addf("Input and Output come from the function's signature; remove them")
		}
		return made, problems.Err()
	})
}

// reply encodes a function's result as an API's reply. out points to the result.
func reply(out any, declared tool.Output) (*tool.Reply, error) {
	if v := reflect.ValueOf(out).Elem(); v.Kind() == reflect.Pointer && v.IsNil() {
		return noContent(), nil
	}
	switch out := out.(type) {
	case *NoContent, *struct{}:
		return noContent(), nil
	case *string:
		return content("text/plain; charset=utf-8", []byte(*out)), nil
	case *File:
		return out.reply(), nil
	case **File:
		return (*out).reply(), nil
	}
	encoded, err := encode(out)
	if err != nil {
		return nil, err
	}
	// Send an empty list, since a model does not read null as "there are none".
	if string(encoded) == "null" && declared.Schema.Types&schema.Array != 0 {
		encoded = []byte("[]")
	} else if string(encoded) == "null" && declared.Schema.Types&schema.Object != 0 {
		encoded = []byte("{}")
	}
	return content("application/json", encoded), nil
}

func encode(result any) (json.RawMessage, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return nil, fmt.Errorf("encoding the result: %w", err)
	}
	return bytes.TrimSpace(body.Bytes()), nil
}

func (f *File) reply() *tool.Reply {
	mediaType := f.MediaType
	if mediaType == "" {
		mediaType = http.DetectContentType(f.Data)
	}
	r := content(mediaType, f.Data)
	if f.Name != "" {
		r.Header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.Name}))
	}
	return r
}

func content(mediaType string, body []byte) *tool.Reply {
	return &tool.Reply{Status: http.StatusOK, Header: http.Header{"Content-Type": {mediaType}}, Body: body}
}

func noContent() *tool.Reply { return &tool.Reply{Status: http.StatusNoContent, Header: http.Header{}} }
