package mcpapi_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Job", "job-7")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func callRoute(t *testing.T, config mcpapi.Config, pattern string, h http.HandlerFunc, tool toolcatalog.Tool) string {
	t.Helper()
	tool.Name, tool.Description = "t", "A tool."
	return callOnce(t, config, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
		mux.HandleFunc(tools.HandleFunc(pattern, h, tool))
	})
}

func TestTheReasonOfA5xxNeedsAHook(t *testing.T) {
	type hook = func(context.Context, toolcatalog.Failure) toolcatalog.Explanation
	show := func(refused bool) hook {
		return func(_ context.Context, f toolcatalog.Failure) toolcatalog.Explanation {
			return toolcatalog.Explanation{Message: f.Tool + " says " + f.Reason, Refused: refused}
		}
	}
	silent := func(context.Context, toolcatalog.Failure) (none toolcatalog.Explanation) { return none }
	broken := func(context.Context, toolcatalog.Failure) toolcatalog.Explanation { panic("port is taken") }
	api := answering(500, `{"message":"port is taken"}`)
	for _, c := range []struct {
		tool, server hook
		want         []string
	}{
		{nil, nil, []string{"!port is taken", "may have been applied"}},
		{broken, nil, []string{"!port is taken", "may have been applied"}},
		{silent, show(false), []string{"t says port is taken", "may have been applied"}},
		{show(true), show(false), []string{"t says port is taken", "!may have been applied"}},
	} {
		config, tool := mcpapi.Config{ExplainFailure: c.server}, toolcatalog.Tool{Name: "t", Description: "A tool.", ExplainFailure: c.tool}
		wantTexts(t, callRoute(t, config, "POST /s", api, tool), c.want...)
		wantTexts(t, callOnce(t, config, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
			mux.Handle("POST /s", api)
			toolcatalog.AddFunc(tools, func(ctx context.Context, _ struct{}) (string, error) {
				return "", toolcatalog.Call(ctx, "POST /s", nil, nil)
			}, tool)
		}), c.want...)
	}
	wantTexts(t, callOnce(t, mcpapi.Config{}, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
		mux.Handle("POST /s", api)
		toolcatalog.AddFunc(tools, func(ctx context.Context, _ struct{}) (string, error) {
			return string(toolcatalog.Body(toolcatalog.Call(ctx, "POST /s", nil, nil))), nil
		}, toolcatalog.Tool{Name: "t", Description: "A tool."})
	}), `{\"message\":\"port is taken\"}`)
}

func TestOutputIsAPromiseUnlessTheHostKeepsAll(t *testing.T) {
	type feed struct {
		ID    int    `json:"id"`
		Token string `json:"token" hidden:"true"`
		Login struct {
			User string `json:"user" hidden:"true"`
		} `json:"login"`
		Extra map[string]any `json:"extra"`
	}
	api := answering(200, `{"id":1,"token":"abc","password":"hunter2","login":{"user":"ann"},"extra":{"a":{"b":1}}}`)
	wantTexts(t, callRoute(t, mcpapi.Config{}, "GET /s", api, toolcatalog.Tool{Output: feed{}}),
		`{"id":1,"login":{},"extra":{"a":{"b":1}}}`, "!hunter2")
	wantTexts(t, callRoute(t, mcpapi.Config{}, "GET /s", api, toolcatalog.Tool{Output: feed{}, KeepUndeclared: true}), "hunter2")
	wantTexts(t, callRoute(t, mcpapi.Config{KeepUndeclared: true}, "GET /s", api, toolcatalog.Tool{Output: feed{}}), "hunter2")
}

func TestAHostNamesHeadersAndSwitchesArgumentsOff(t *testing.T) {
	api, job := answering(200, "["+strings.Repeat("1,", 30_000)+"1]"), []string{"X-Job"}
	wantTexts(t, callRoute(t, mcpapi.Config{}, "GET /s", api, toolcatalog.Tool{}), "nextOffset", "fields", "!job-7")
	wantTexts(t, callRoute(t, mcpapi.Config{NoFields: true, ReplyHeaders: job}, "GET /s", api, toolcatalog.Tool{NoOffset: true}),
		"!ffset", "!fields", "job-7", "The rest does not fit")
	wantTexts(t, callRoute(t, mcpapi.Config{NoOffset: true}, "GET /s", api, toolcatalog.Tool{NoFields: true, ReplyHeaders: job}),
		"!ffset", "!fields", "job-7")

	h := newHost(t)
	h.config.ReplyHeaders = []string{"Set-Cookie"}
	h.catalog.Toolset("x").HandleFunc("GET /status", api, toolcatalog.Tool{Name: "x", Description: "X.", ReplyHeaders: []string{"X-Api-Key"}})
	if _, err := mcpapi.New(h.config); err == nil {
		t.Error("credentials were accepted as reply headers")
	} else {
		wantTexts(t, err.Error(), "Set-Cookie carries a credential", "X-Api-Key carries a credential")
	}
}
