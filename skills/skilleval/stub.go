package skilleval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/mcpapi"
)

// A visit is one MCP request of a run. The server's hooks find it in their context.
type visit struct {
	session *session
	call    *Call // nil unless the request calls a tool; guarded by the session
}

type visitKey struct{}

func visitOf(ctx context.Context) visit { return ctx.Value(visitKey{}).(visit) }

func copyVisit(inner, outer context.Context) context.Context {
	return context.WithValue(inner, visitKey{}, visitOf(outer))
}

// authenticate admits the run, whose secret URL has been checked, as a user who may do anything.
func authenticate(r *http.Request) (caller.Identity, error) {
	return caller.Identity{User: visitOf(r.Context()).session.secret, Permissions: []string{caller.All},
		CanWrite: true}, nil
}

func audit(ctx context.Context, call mcpapi.Call) {
	if v := visitOf(ctx); v.call != nil {
		v.session.locked(func() { v.call.Outcome = call.Outcome })
	}
}

func stubAPI(w http.ResponseWriter, r *http.Request) {
	reply, err := stubFunc(r.Context(), nil)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // fails only for a status that has no body
}

func stubFunc(ctx context.Context, _ json.RawMessage) (*tool.Reply, error) {
	v := visitOf(ctx)
	if v.call == nil {
		return nil, errors.New("the call was not recorded")
	}
	return v.session.respond(v.call).reply()
}

func stubPrompt(context.Context, map[string]string) (string, error) {
	return "", &tool.VisibleError{Message: "Hand-written prompts are not run in an evaluation."}
}

// respond picks the scenario's answer to a call.
func (s *session) respond(c *Call) Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.Outcome = mcpapi.Unknown // until the server says; it has accepted the call
	for i, r := range s.scenario.Responses {
		if !s.spent[i] && r.match().matches(*c) {
			s.spent[i] = r.Once
			return r
		}
	}
	c.Unscripted = true
	if t := s.tools[c.Tool]; t == nil || t.Hints.ReadOnly {
		return Response{Status: http.StatusNotFound, Body: json.RawMessage(`{"title":"Not Found","status":404}`)}
	}
	return Response{}
}

func (r Response) match() Match { return Match{r.Tool, r.Arguments} }

func (r Response) reply() (*tool.Reply, error) {
	reply := &tool.Reply{Status: cmp.Or(r.Status, http.StatusOK), Header: http.Header{}, Body: r.Body}
	for name, value := range r.Headers {
		reply.Header.Set(name, value)
	}
	mediaType := cmp.Or(reply.Header.Get("Content-Type"), "application/json")
	switch {
	case len(r.Body) == 0:
		reply.Status = cmp.Or(r.Status, http.StatusNoContent)
		return reply, nil
	case !json.Valid(r.Body):
		return nil, errors.New("the body is not JSON: write text as a JSON string, and set a Content-Type")
	case !strings.Contains(strings.ToLower(mediaType), "json"):
		text, isText := valueOf(r.Body).(string)
		if !isText {
			return nil, errors.New("the Content-Type is not JSON, so the body must be a string")
		}
		reply.Body = []byte(text)
	}
	reply.Header.Set("Content-Type", mediaType)
	return reply, nil
}
