package mcpapi_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// serve makes a request with no network, so that synctest's clock can run it.
func (h *host) serve(ctx context.Context, token, body string) string {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/mcp", strings.NewReader(body))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	w := httptest.NewRecorder()
	h.server.ServeHTTP(w, r)
	return w.Body.String()
}

func TestAFaultIsAToolErrorThatTellsTheTruth(t *testing.T) {
	for name, tc := range map[string]struct {
		handler http.HandlerFunc
		log     string
	}{
		"panic": {func(http.ResponseWriter, *http.Request) { panic("secret") }, "panic: secret"},
		"5xx":   {func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "secret", http.StatusBadGateway) }, "secret"},
		// It returns with nothing written, which net/http would take for a 200.
		"time-out": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "time-out"},
		"redirect": {func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := newHost(t)
				h.handle("GET /fault", "read", tc.handler)
				h.handle("POST /fault", "write", tc.handler)
				h.build()
				contains(t, h.serve(t.Context(), "admin", callTool("read", "{}")), `"isError":true`, "!secret", "!applied")
				equal(t, h.lastAudit().Outcome, mcpapi.Failed)
				contains(t, h.serve(t.Context(), "admin", callTool("write", "{}")), `"isError":true`, "!secret", "may have been applied")
				equal(t, h.lastAudit().Outcome, mcpapi.Unknown)
				contains(t, h.logged(), tc.log)
				equal(t, len(h.requests()), 2)
			})
		})
	}
}

func TestRefusalsAndTheInner401(t *testing.T) {
	h := newHost(t)
	h.handle("GET /locked", "locked", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	c := h.start().connect("narrow", "")
	contains(t, c.call("get_note", `{"id":"missing"}`), "error: ", "404", "no such note")
	call := h.lastAudit()
	equal(t, call.Tool+" "+call.Caller.User+" "+call.Caller.Key+" "+string(call.Outcome), "get_note admin k2 refused")
	equal(t, call.Status, http.StatusNotFound)
	equal(t, h.logged(), "")
	contains(t, h.connect("admin", "").call("locked", "{}"), "error: ", "401")
	contains(t, h.logged(), "set-up fault", "caller.FromContext", "!Bearer")
}

func TestAnEndlessReply(t *testing.T) {
	h := newHost(t)
	h.handle("GET /endless", "read", func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	contains(t, h.start().connect("admin", "").call("read", "{}"), "error: ", "32 MiB")

	h.config.Limits.CallerBytes = 4 << 20
	c := h.start().connect("admin", "")
	contains(t, c.call("read", "{}"), "error: Busy")
	equal(t, c.call("get_status", "{}"), `{"up":true}`)
}

func TestADisconnectCancelsAReadButNotAWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		finished := map[string]bool{}
		slow := func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-r.Context().Done():
			case <-time.After(10 * time.Second):
				finished[r.Method] = true
				w.WriteHeader(http.StatusNoContent)
			}
		}
		h.handle("GET /slow", "read", slow)
		h.handle("POST /slow", "write", slow)
		h.build()
		for _, name := range []string{"read", "write"} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			h.serve(ctx, "admin", callTool(name, "{}"))
			cancel()
		}
		equal(t, finished["GET"], false)
		equal(t, finished["POST"], true)
		equal(t, h.lastAudit().Outcome, mcpapi.OK)
	})
}

func TestASlotIsHeldUntilTheHandlerReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		h.config.Limits = mcpapi.Limits{CallerCalls: 2, ProcessCalls: 3}
		stuck := make(chan struct{})
		h.handle("GET /deaf", "deaf", func(w http.ResponseWriter, _ *http.Request) {
			<-stuck
			w.Header().Set("Late", "yes")
			_, _ = io.WriteString(w, "late")
		})
		h.build()
		call := func(token, name string) string { return h.serve(t.Context(), token, callTool(name, "{}")) }
		contains(t, call("admin", "deaf")+call("admin", "deaf"), "timed out", "!Busy")
		contains(t, call("admin", "get_status"), "this caller has too much in flight")
		contains(t, call("viewer", "deaf"), "timed out")
		contains(t, call("editor", "get_status"), "the server has too much in flight")
		close(stuck)
		synctest.Wait()
		contains(t, call("admin", "get_status"), `{"up":true}`)
		equal(t, h.server.Close(), nil)
		contains(t, call("admin", "get_status"), "shutting down")
	})
}

func TestAShortWriteTimeoutDoesNotCutTheAnswerOff(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		h := newHost(t)
		h.handle("GET /slow", "slow", func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(600 * time.Millisecond)
			_, _ = io.WriteString(w, `{"slow":true}`)
		})
		listener := httptest.NewUnstartedServer(h.build())
		listener.EnableHTTP2, listener.Config.WriteTimeout = http2, 400*time.Millisecond
		listener.StartTLS()
		r, _ := http.NewRequest(http.MethodPost, listener.URL+"/mcp", strings.NewReader(callTool("slow", "{}")))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer admin"}}
		res, err := listener.Client().Do(r)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(res.Body)
		res.Body.Close()
		listener.Close()
		contains(t, string(body), `{"slow":true}`)
	}
}

func TestALostUpstreamConnectionIsNotASuccess(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "half a rep")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer upstream.Close()
	target, _ := url.Parse(upstream.URL)
	h := newHost(t)
	h.handle("GET /remote", "remote", httputil.NewSingleHostReverseProxy(target).ServeHTTP)
	contains(t, h.start().connect("admin", "").call("remote", "{}"), "error: ", "!half")
}

func TestAPanicInAHookDoesNotEndTheProcess(t *testing.T) {
	h := newHost(t)
	h.config.Audit = func(context.Context, mcpapi.Call) { panic("in audit") }
	h.catalog.Toolset("extra").Describe("GET /rewritten", toolcatalog.Tool{
		Name: "rewritten", Description: "Is rewritten.",
		Rewrite: func(context.Context, json.RawMessage) (json.RawMessage, error) { panic("in rewrite") },
	})
	h.mux.HandleFunc("GET /rewritten", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"secret":1}`) })
	c := h.start().connect("admin", "")
	contains(t, c.call("delete_note", deleteArgs), "!error")
	contains(t, c.call("rewritten", "{}"), "error: ", "!secret")
	contains(t, h.logged(), "in audit", "in rewrite")

	h.config.CopyContext = func(_, _ context.Context) context.Context { panic("in copy") }
	contains(t, h.start().connect("admin", "").call("get_status", "{}"), "error: ", "!in copy")
}

func TestARequestsBytesAreHeldUntilTheHandlerReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		h.config.Limits.CallerBytes = 500_000
		stuck := make(chan struct{})
		h.handle("GET /deaf", "deaf", func(http.ResponseWriter, *http.Request) { <-stuck })
		h.build()
		padding := strings.Repeat(" ", 100_000)
		contains(t, h.serve(t.Context(), "admin", callTool("deaf", "{}")+padding), "timed out")
		contains(t, h.serve(t.Context(), "admin", callTool("get_status", "{}")+padding), "too much in flight")
		close(stuck)
		synctest.Wait()
		contains(t, h.serve(t.Context(), "admin", callTool("get_status", "{}")+padding), `{"up":true}`)
	})
}
