package mcpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/tool"
)

// invoke is the [tool.Invoker] of a function tool or a prompt.
func (j *job) invoke(ctx context.Context, t *tool.Tool, raw json.RawMessage) (*tool.Reply, error) {
	writes := j.server.tools.writes(t)
	switch {
	case j.server.config.API == nil:
		return nil, errors.New("a function calls the API, but mcpapi.Config.API is nil")
	case !caller.InToolCall(ctx):
		return nil, errors.New("a function must call the API with the context that it was given")
	case writes && j.tool.Hints.ReadOnly:
		return nil, fmt.Errorf("%s is read-only, so it cannot send %s %s", j.tool.Name, t.Method, t.Path)
	case !j.conn.reachesAPI(j.tool.Permissions):
		return nil, &tool.VisibleError{Message: j.tool.Name + " cannot be called: " + narrowReason + ".", Status: http.StatusForbidden}
	}
	builder, err := request.New(t, j.server.tools.routes)
	if err != nil {
		return nil, err
	}
	var args argument.Values
	if err := json.Unmarshal(raw, &args); err != nil {
		return nil, err
	}
	r, err := j.build(ctx, builder, t, "", args)
	if err != nil {
		return nil, &tool.VisibleError{Message: err.Error(), Status: http.StatusBadRequest}
	}

	// The function may be on a goroutine of its own, which has no recover.
	reply, err := dispatch.Guard(func() (*tool.Reply, error) { return j.send(r, new(dispatch.Recorder)) })
	_, unsent := errors.AsType[*tool.VisibleError](err)
	refused := err == nil && reply.Status >= http.StatusBadRequest && reply.Status < http.StatusInternalServerError
	if writes && !unsent && !refused {
		j.wrote.Store(true)
	}
	if err != nil {
		return nil, err
	}
	return result.Open(reply)
}
