package skilleval

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/mcpapi"
)

const (
	maxCalls        = 1000 // in one run
	maxRequestBytes = 4 << 20
)

// A session is one run's endpoint. It records each call on its way to the
// server, because the server's audit hook reports neither arguments nor unknown
// tools.
type session struct {
	secret   string
	server   http.Handler
	tools    map[string]*servedTool
	scenario Scenario
	abort    context.CancelCauseFunc

	mu        sync.Mutex
	connected bool
	made      int     // calls in the whole run
	calls     []*Call // those of this turn
	spent     []bool  // for each response
}

func (s *session) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *session) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err != nil {
		site.Problem(w, http.StatusRequestEntityTooLarge, err.Error())
		return
	}
	v := visit{session: s, call: s.callIn(body)}
	over := false
	s.locked(func() {
		s.connected = true
		if v.call != nil {
			s.made++
			if s.made <= maxCalls {
				s.calls = append(s.calls, v.call)
			}
		}
		over = s.made > maxCalls
	})
	if over {
		err := fmt.Errorf("the agent made over %d calls", maxCalls)
		s.abort(err)
		site.Problem(w, http.StatusTooManyRequests, err.Error())
		return
	}

	r = r.WithContext(context.WithValue(r.Context(), visitKey{}, v))
	r.Body = io.NopCloser(bytes.NewReader(body))
	// The answer is held back until it is recorded, or the turn could end first.
	answer := httptest.NewRecorder()
	s.server.ServeHTTP(answer, r)
	if v.call != nil {
		text := resultText(answer.Body.Bytes())
		s.locked(func() { v.call.Result = text })
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // fails only if the agent has gone
}

type toolCall struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// callIn returns the call that a message makes, if it makes one.
func (s *session) callIn(message []byte) *Call {
	var m struct {
		Method string   `json:"method"`
		Params toolCall `json:"params"`
	}
	if json.Unmarshal(message, &m) != nil || m.Method != "tools/call" {
		return nil
	}
	called := m.Params
	if isDispatcher := s.tools[called.Name] == nil && strings.HasPrefix(called.Name, "call_"); isDispatcher {
		var inner toolCall
		if json.Unmarshal(called.Arguments, &inner) == nil && inner.Name != "" {
			called = inner
		}
		if text, ok := valueOf(called.Arguments).(string); ok && json.Valid([]byte(text)) {
			called.Arguments = json.RawMessage(text) // the server makes the same repair
		}
	}
	// A call that the server never audits was turned away before it reached a tool.
	c := &Call{Tool: called.Name, Arguments: called.Arguments, Outcome: mcpapi.Invalid}
	if valueOf(c.Arguments) == nil {
		c.Arguments = json.RawMessage("{}")
	}
	if t := s.tools[c.Tool]; t != nil {
		if args, err := t.bind(c.Arguments); err == nil {
			c.Arguments = args
		}
	}
	return c
}

func resultText(answer []byte) string {
	var m struct {
		Result struct{ Content []struct{ Text string } }
		Error  struct{ Message string }
	}
	if json.Unmarshal(answer, &m) != nil {
		return string(answer)
	}
	texts := []string{m.Error.Message}
	for _, block := range m.Result.Content {
		texts = append(texts, block.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// endTurn returns the calls made since it was last called.
func (s *session) endTurn() (calls []Call, connected bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls = make([]Call, len(s.calls))
	for i, c := range s.calls {
		calls[i] = *c
	}
	s.calls = nil
	return calls, s.connected
}
