package mcpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/tool"
)

// verdict is how a call ended.
type verdict struct {
	result.Result
	outcome Outcome
	status  int // the API's, or 0
}

func refuse(outcome Outcome, reason string) verdict {
	return verdict{Result: errorResult(reason), outcome: outcome}
}

func errorResult(text string) result.Result {
	res := textResult(text)
	res.IsError, res.Outcome = true, result.Refused
	return res
}

func textResult(text string) result.Result {
	return result.Result{Blocks: []result.Block{{Kind: result.Text, Text: text}}, Outcome: result.OK}
}

var outcomes = map[result.Outcome]Outcome{result.OK: OK, result.Refused: Refused, result.Failed: Failed, result.Unknown: Unknown}

func shaped(res result.Result, status int) verdict {
	return verdict{res, outcomes[res.Outcome], status}
}

// callTool answers tools/call, deciding everything from the name that the SDK parsed.
func (s *Server) callTool(ctx context.Context, params *mcp.CallToolParamsRaw) (mcp.Result, error) {
	conn := connectionOf(ctx)
	e := s.tools.find(conn.selection, params.Name)
	if e == nil {
		// A lane repeats a call that gets this error, so nothing may run before it.
		return nil, invalidParams(fmt.Sprintf("unknown tool %.100q", params.Name))
	}
	args, misdirected := params.Arguments, ""
	if e.dispatches {
		e, args, misdirected = s.tools.unwrap(e, args)
	}

	ctx, record := s.begin(ctx, conn, e, params.Meta)
	v := s.attempt(ctx, conn, e, args, misdirected)
	record.end(ctx, v)

	guided := v.outcome == Invalid ||
		v.outcome == Refused && v.status != http.StatusUnauthorized && v.status != http.StatusTooManyRequests
	if guided && e.guidance != "" {
		v.Blocks = append(v.Blocks, result.Block{Kind: result.Text, Text: e.guidance})
	}
	if v.Structured != nil && len(v.Blocks) == 0 && !v.IsError && !s.plain {
		return wireData(conn.payloads, params.Meta, v.Structured), nil
	}
	return wire(conn.payloads, e, v.Result), nil
}

// attempt takes a call from the rate limit to its result.
func (s *Server) attempt(ctx context.Context, conn *connection, e *entry, args json.RawMessage, misdirected string) verdict {
	if refusal := s.throttle(ctx, conn.key); refusal != "" {
		return refuse(Limited, refusal)
	}
	if d := conn.deny(e); d != allowed {
		return refuse(Denied, conn.explain(e, d))
	}
	if misdirected != "" {
		return refuse(Invalid, misdirected)
	}
	j := &job{server: s, conn: conn, tool: e.Tool}
	v, err := run(ctx, j, func(ctx context.Context) (verdict, error) { return j.call(ctx, e, args) })
	if err != nil {
		return j.failed(e, err)
	}
	return v
}

// call runs on the job's goroutine, under its time-out.
func (j *job) call(ctx context.Context, e *entry, raw json.RawMessage) (verdict, error) {
	args, notes, err := e.binder.Bind(raw)
	if err != nil {
		return refuse(Invalid, err.Error()), nil
	}
	if e.answer != nil {
		return shaped(e.answer(ctx, j.conn, args), 0), nil
	}
	var inner *http.Request
	if e.builder != nil {
		if inner, err = j.build(ctx, e.builder, args); err != nil {
			return refuse(Invalid, err.Error()), nil
		}
	}
	// This comes last, so that no user signs in again for a call that fails anyway.
	if !e.Hints.ReadOnly && !j.conn.identity.CanWrite {
		j.conn.askForScope()
		return refuse(Denied, e.Name+" changes data, and this token may only read. Sign in again with write access."), nil
	}

	var reply *tool.Reply
	if inner != nil {
		reply, err = j.send(inner, &j.recorder)
	} else if err = j.start(ctx); err == nil {
		reply, err = e.Func(tool.WithInvoker(ctx, j.invoke), request.FuncInput(e.Tool, args))
	}
	if err != nil {
		return verdict{}, err
	}
	return shaped(e.shaper.Shape(ctx, reply, args, notes), reply.Status), nil
}
