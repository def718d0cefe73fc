package mcpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// invoke is the [tool.Invoker] of a function tool or a prompt.
func (j *job) invoke(ctx context.Context, t *tool.Tool, raw json.RawMessage, use func(*tool.Reply) error) error {
	writes := !j.server.tools.reads.has(t)
	if err := j.permitRequest(ctx, t, writes); err != nil {
		return err
	}
	built, err := j.buildRequest(ctx, t, raw)
	if err != nil {
		return err
	}
	if err := j.permitConfirmed(ctx, t, raw, built); err != nil {
		return err
	}
	recorder := j.newRecorder(writes)
	recorder.Step = true
	defer recorder.Release()
	if writes {
		j.writes.Add(1) // ahead of the reply, which the function may not wait for
	}
	// The function may be on a goroutine of its own, which has no recover.
	reply, err := dispatch.Guard(func() (*tool.Reply, error) {
		return j.send(inproc.MarkToolCall(ctx, writes), t, built, recorder)
	})
	if cut, ok := errors.AsType[*dispatch.CutReply](err); ok {
		reply, err = cut.Reply, nil
		j.cut.Store(true)
	}
	if _, unsent := errors.AsType[*tool.VisibleError](err); writes && unsent {
		j.writes.Add(-1)
	}
	if err != nil {
		return err
	}
	err = j.shaper().CheckStatus(ctx, reply)
	if why, ok := errors.AsType[*tool.VisibleError](err); ok && why.Refused && writes {
		j.writes.Add(-1)
	}
	if err == nil {
		err = use(reply)
	}
	if visible, ok := errors.AsType[*tool.VisibleError](err); ok {
		j.shaper().Redact(visible, reply.Body)
	}
	// It is logged here because the function may not pass the error on.
	if visible, ok := errors.AsType[*tool.VisibleError](err); ok && visible.Err != nil {
		j.server.config.Logger.ErrorContext(ctx, "a function's request met a fault",
			"tool", j.tool.Name, "route", t.Method+" "+t.Path, "error", visible.Err.Error())
		visible.Err = nil
	}
	return err
}

// shaper returns the shaper of the job's tool. A prompt has none of its own.
func (j *job) shaper() *result.Shaper {
	if e := j.server.tools.byName[j.tool.Name]; e != nil && e.Tool == j.tool {
		return e.shaper
	}
	return result.New(j.tool, schema.NewCleaner(), j.server.config.resultSettings())
}

// permitRequest checks a function's request against its tool's hints and its caller's credential.
func (j *job) permitRequest(ctx context.Context, t *tool.Tool, writes bool) error {
	switch {
	case j.server.config.API == nil:
		return errors.New("a function calls the API, but mcpapi.Config.API is nil")
	case !caller.InToolCall(ctx):
		return errors.New("a function must call the API with the context that it was given")
	case writes && j.tool.Hints.ReadOnly:
		return fmt.Errorf("%s is read-only, so it cannot send %s %s", j.tool.Name, t.Method, t.Path)
	case !j.reachesAPI(j.tool.Permissions):
		message := j.tool.Name + " cannot be called: " + narrowReason + "."
		return &tool.VisibleError{Message: message, Status: http.StatusForbidden}
	}
	return nil
}

func (j *job) buildRequest(ctx context.Context, t *tool.Tool, raw json.RawMessage) (*request.Request, error) {
	builder, err := request.New(t, j.server.tools.routes)
	if err != nil {
		return nil, err
	}
	var args argument.Values
	if err := json.Unmarshal(raw, &args); err != nil {
		return nil, err
	}
	built, err := builder.Build(args, j.site.Host)
	if err != nil {
		request.LogRemedy(ctx, j.server.config.Logger, j.tool.Name, err)
		return nil, &tool.VisibleError{Message: err.Error(), Status: http.StatusBadRequest}
	}
	return built, nil
}

// readRoutes says, of each route that is a tool, whether it only reads.
type readRoutes map[tool.Route]bool

func findReads(tools []*tool.Tool) readRoutes {
	reads := readRoutes{}
	for _, t := range tools {
		// A route may be read-only just because the tool hides or fixes an argument, as with a dry
		// run. A function could use it to write.
		narrowed := len(t.Hidden) > 0 ||
			slices.ContainsFunc(t.Params, func(p tool.Param) bool { return p.Fixed != nil || p.Mask != nil })
		at := outline(t)
		others, seen := reads[at]
		reads[at] = t.Hints.ReadOnly && (others || !seen) && (!narrowed || tool.DefaultHints(t.Method).ReadOnly)
	}
	return reads
}

// has reports whether a function's request changes nothing. Its method decides,
// unless the catalogue says otherwise of its route.
func (r readRoutes) has(request *tool.Tool) bool {
	if reads, described := r[outline(request)]; described {
		return reads
	}
	return tool.DefaultHints(request.Method).ReadOnly
}

func outline(t *tool.Tool) tool.Route {
	pattern, _ := route.Parse(t.Path) // only a function tool has no path
	return tool.Route{Method: t.Method, Path: pattern.Outline()}
}
