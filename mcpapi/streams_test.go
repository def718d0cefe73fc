package mcpapi_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// callOnce serves the tool "t" that add declares, and returns the JSON of one call's result.
func callOnce(t *testing.T, config mcpapi.Config, add func(*http.ServeMux, *toolcatalog.Toolset)) string {
	t.Helper()
	mux := http.NewServeMux()
	config.Name, config.PublicURL, config.NoAuth = "s", "http://localhost", true
	config.Catalog, config.API = toolcatalog.New(), mux
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	add(mux, config.Catalog.Toolset("s"))
	server, err := mcpapi.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "http://localhost/mcp",
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t"}}`))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	w := httptest.NewRecorder()
	server.ServeHTTP(w, r)
	return w.Body.String()
}

// wantTexts checks that each text is in got or, after a "!", is not.
func wantTexts(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, words := range texts {
		words, absent := strings.CutPrefix(words, "!")
		if strings.Contains(got, words) == absent {
			t.Errorf("%q: want present = %v in %.1500s", words, !absent, got)
		}
	}
}

// slowly writes and flushes the pieces with a pause after each, and then stays open if asked to.
func slowly(label string, pause time.Duration, stayOpen bool, pieces ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", label)
		for _, piece := range pieces {
			_, _ = io.WriteString(w, piece)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(pause)
		}
		if stayOpen {
			<-r.Context().Done()
		}
	}
}

func TestStreamsAndSlowReplies(t *testing.T) {
	const (
		lines, plainJSON, failed = "application/x-ndjson", "application/json", `"isError":true`
		one, two                 = `{"n":1}` + "\n", `{"n":2}` + "\n"
		long                     = 20 * time.Second
	)
	type follow struct {
		Follow bool `query:"follow" default:"true"`
	}
	zipped := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		_, _ = io.WriteString(z, one+two)
		_ = z.Flush()
		slowly(plainJSON, 0, true, "")(w, r)
	}
	for name, c := range map[string]struct {
		method  string
		tool    toolcatalog.Tool
		handler http.HandlerFunc
		want    []string
	}{
		"open lines": {"GET", toolcatalog.Tool{}, slowly(lines, 0, true, one, `{"n":`),
			[]string{`"result":[{"n":1}]`, "stayed open", "!" + failed}},
		"open lines labelled JSON": {"GET", toolcatalog.Tool{}, slowly(plainJSON, 0, true, one),
			[]string{`"result":[{"n":1}]`, "stayed open"}},
		"compressed": {"GET", toolcatalog.Tool{}, zipped, []string{`[{"n":1},{"n":2}]`, "stayed open"}},
		"a handler that ignores its context": {"GET", toolcatalog.Tool{}, slowly(lines, long, false, one, two),
			[]string{`[{"n":1}]`, "stayed open"}},
		"never silent": {"GET", toolcatalog.Tool{},
			slowly("text/event-stream", time.Second, false, strings.SplitAfter(strings.Repeat("data: x\n\n", 20), "\n\n")...),
			[]string{`[{"data":"x"},`, "stayed open"}},
		"nothing yet": {"GET", toolcatalog.Tool{Input: follow{}}, slowly(plainJSON, 0, true, ""),
			[]string{"Nothing had arrived", "stayed open", "!" + failed}},
		"a followed log": {"GET", toolcatalog.Tool{Input: follow{}}, slowly("text/plain", 0, true, "started\n"),
			[]string{"started", "stayed open"}},
		"a text that never ends": {"GET", toolcatalog.Tool{}, slowly("text/plain", 0, true, "started\n"),
			[]string{"started", "timed out", "!" + failed}},
		"slow JSON": {"GET", toolcatalog.Tool{Input: follow{}}, slowly(plainJSON, long, false, "[\n"+one, ","+two+"]"),
			[]string{`[{"n":1},{"n":2}]`, "!_info"}},
		"a read that answers, then cleans up": {"GET", toolcatalog.Tool{}, slowly(plainJSON, 4*time.Second, false, one),
			[]string{`"structuredContent":{"n":1}`}},
		"slow CSV": {"GET", toolcatalog.Tool{}, slowly("text/csv", long, false, "a,b\n", "1,2\n"),
			[]string{`a,b\n1,2`, "!_info"}},
		"JSON that never ends": {"GET", toolcatalog.Tool{}, slowly(plainJSON, 0, true, "["+one),
			[]string{"timed out", failed}},
		"a tool with more time": {"GET", toolcatalog.Tool{Timeout: time.Hour / 6}, slowly(lines, long, false, one, two),
			[]string{`[{"n":1},{"n":2}]`, "!_info"}},
		"a write that answers, then commits": {"POST", toolcatalog.Tool{}, slowly(plainJSON, long, false, one),
			[]string{`{"n":1}`, "!" + failed}},
		"a write that fails after a pause": {"POST", toolcatalog.Tool{},
			slowly(plainJSON, 3*time.Second, false, one, two, `{"error":"disk is full"}`),
			[]string{"ends with an error", "disk is full", failed, "!succe"}},
		"a write at its time-out": {"POST", toolcatalog.Tool{Timeout: time.Second}, slowly(lines, 0, true, one),
			[]string{`[{\"n\":1}]`, "timed out", failed, "!succe"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.tool.Name, c.tool.Description = "t", "A tool."
				wantTexts(t, callOnce(t, mcpapi.Config{}, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
					mux.HandleFunc(tools.HandleFunc(c.method+" /s", c.handler, c.tool))
				}), c.want...)
			})
		})
	}
}

func TestAnOpenWriteRunsOnAfterItsAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var outcome mcpapi.Outcome
		config := mcpapi.Config{Audit: func(_ context.Context, call mcpapi.Call) { outcome = call.Outcome }}
		answered, ended := make(chan struct{}), make(chan error, 2)
		got := callOnce(t, config, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
			mux.HandleFunc(tools.HandleFunc("POST /s", func(w http.ResponseWriter, r *http.Request) {
				slowly("application/x-ndjson", 0, false, `{"step":1}`+"\n")(w, r)
				<-answered
				time.Sleep(20 * time.Second)
				_, err := io.WriteString(w, `{"step":2}`)
				ended <- err
				ended <- r.Context().Err()
			}, toolcatalog.Tool{Name: "t", Description: "A tool."}))
		})
		close(answered)
		wantTexts(t, got, "still open", `{\"step\":1}`, "check before repeating", "!succe")
		if write, ctx := <-ended, <-ended; write != nil || ctx != nil || outcome != mcpapi.Unknown {
			t.Errorf("the handler's write gave %v and its context %v; the outcome is %s", write, ctx, outcome)
		}
	})
}

// runOn calls a write that streams a line a second, for so long, and then ends as it is told. It returns the log and
// whether the handler was cancelled before that end.
func runOn(t *testing.T, lasts time.Duration, end http.HandlerFunc) (log string, cancelled bool) {
	synctest.Test(t, func(t *testing.T) {
		var logged strings.Builder
		config := mcpapi.Config{Logger: slog.New(slog.NewTextHandler(&logged, nil))}
		ended := make(chan struct{})
		wantTexts(t, callOnce(t, config, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
			mux.HandleFunc(tools.HandleFunc("POST /s", func(w http.ResponseWriter, r *http.Request) {
				defer close(ended)
				header := w.Header()
				for range lasts / time.Second {
					if cancelled = r.Context().Err() != nil; cancelled {
						return
					}
					slowly("application/x-ndjson", time.Second, false, `{"status":"pulling"}`+"\n")(w, r)
					header.Set("Location", "set too late")
				}
				end(w, r)
			}, toolcatalog.Tool{Name: "t", Description: "A tool."}))
		}), "still open", "!too late")
		<-ended
		synctest.Wait()
		log = logged.String()
	})
	return log, cancelled
}

func TestAWriteRunsOnWhileItStreams(t *testing.T) {
	const lines = "application/x-ndjson"
	for name, c := range map[string]struct {
		lasts     time.Duration
		end       http.HandlerFunc
		cancelled bool
		want      string
	}{
		"it succeeds":    {5 * time.Minute, slowly(lines, 0, false, `{"status":"done"}`), false, "!ERROR"},
		"it fails":       {10 * time.Minute, slowly(lines, 0, false, `{"error":`, `"disk is full"}`), false, "disk is full"},
		"it panics":      {time.Minute, func(http.ResponseWriter, *http.Request) { panic("no disk") }, false, "no disk"},
		"it goes silent": {time.Minute, slowly(lines, 0, true), false, "was cancelled"},
		"it never ends":  {time.Hour, nil, true, "was cancelled"},
	} {
		t.Run(name, func(t *testing.T) {
			log, cancelled := runOn(t, c.lasts, c.end)
			equal(t, cancelled, c.cancelled)
			wantTexts(t, log, c.want)
		})
	}
}

func TestCloseEndsAWriteThatRunsOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		h.handle("POST /s", "t", func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				slowly("application/x-ndjson", time.Second, false, "{}\n")(w, r)
			}
		})
		r := httptest.NewRequestWithContext(t.Context(), "POST", publicURL+"/mcp", strings.NewReader(callTool("t", "{}")))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer admin"}}
		w := httptest.NewRecorder()
		h.build().ServeHTTP(w, r)
		wantTexts(t, w.Body.String(), "still open")
		equal(t, h.server.Close(), nil)
	})
}

func TestAFinishedWatchIsAListOfAnyLength(t *testing.T) {
	type watch struct {
		Watch bool `query:"watch" default:"true"`
	}
	for body, want := range map[string]string{
		"": `[]`, `{"n":1}` + "\n": `[{"n":1}]`, `{"n":1}` + "\n" + `{"n":2}`: `[{"n":1},{"n":2}]`, `[{"n":1}]`: `[{"n":1}]`,
	} {
		wantTexts(t, callOnce(t, mcpapi.Config{}, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
			mux.HandleFunc(tools.HandleFunc("GET /s", slowly("application/json", 0, false, body),
				toolcatalog.Tool{Name: "t", Description: "A tool.", Input: watch{}}))
		}), `"structuredContent":{"result":`+want+"}")
	}
}

func TestAFunctionReadsStreams(t *testing.T) {
	run := func(fn func(context.Context, *[]json.RawMessage) error, texts ...string) {
		synctest.Test(t, func(t *testing.T) {
			wantTexts(t, callOnce(t, mcpapi.Config{}, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
				mux.Handle("GET /s", slowly("application/x-ndjson", 0, true, "{\"n\":1}\n"))
				mux.Handle("POST /s", slowly("application/json", 20*time.Second, false, "{}\n{}\n", `{"error":"disk is full"}`))
				toolcatalog.AddFunc(tools, func(ctx context.Context, _ struct{}) (items []json.RawMessage, err error) {
					err = fn(ctx, &items)
					return items, err
				}, toolcatalog.Tool{Name: "t", Description: "A tool."})
			}), texts...)
		})
	}
	run(func(ctx context.Context, out *[]json.RawMessage) error {
		return toolcatalog.Call(ctx, "GET /s", nil, out)
	},
		`[{"n":1}]`, "stayed open")
	run(func(ctx context.Context, _ *[]json.RawMessage) error {
		return toolcatalog.Call(ctx, "POST /s", nil, nil)
	},
		"disk is full", "may have been applied", "!succe")
}
