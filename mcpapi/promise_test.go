package mcpapi_test

import (
	"context"
	"io"
	"net/http"
	"testing"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

const plainJSON, jsonLines, isError = "application/json", "application/x-ndjson", `"isError":true`

func labelled(status int, label, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", label)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// callDeclaring returns the result of a route tool with this output.
func callDeclaring(t *testing.T, method string, output any, handler http.HandlerFunc) string {
	t.Helper()
	return callOnce(t, mcpapi.Config{}, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
		mux.HandleFunc(tools.HandleFunc(method+" /s", handler,
			toolcatalog.Tool{Name: "t", Description: "A tool.", Output: output}))
	})
}

// callFunc returns the result of a function tool that reads an Out from the handler.
func callFunc[Out any](t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	return callOnce(t, mcpapi.Config{}, func(mux *http.ServeMux, tools *toolcatalog.Toolset) {
		mux.Handle("GET /s", handler)
		toolcatalog.AddFunc(tools, func(ctx context.Context, _ struct{}) (out Out, err error) {
			if err := toolcatalog.Call(ctx, "GET /s", nil, &out); err != nil {
				return out, toolcatalog.Errorf("reading: %w", err)
			}
			return out, nil
		}, toolcatalog.Tool{Name: "t", Description: "A tool."})
	})
}

type feed struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

func TestNoErrorOrNoteShowsAnUndeclaredMember(t *testing.T) {
	type page struct {
		Feeds []feed `json:"feeds"`
	}
	same := toolcatalog.Rewrite(func(_ context.Context, f feed) (feed, error) { return f, nil })
	for _, c := range []struct {
		status      int
		label, body string
	}{
		{409, plainJSON, `{"id":1,"password":"hunter2"}`},
		{409, plainJSON, `{"id":1,"title":"hunter2","description":"hunter2","code":"hunter2","details":{"pin":"hunter2"}}`},
		{409, plainJSON, `{"error":"exists","feed":{"id":1,"description":"hunter2"}}`},
		{409, plainJSON, `{"name":"a","password":"hunter2"}`},
		{409, plainJSON, `{"Name":"a","Password":"hunter2"}`},
		{409, "application/yaml", "id: 1\npassword: hunter2"},
		{409, "text/csv", "id,password\n1,hunter2"},
		{200, "text/csv", "id,password\n1,hunter2"},
		{200, plainJSON, `["{\"password\":\"hunter2\"}"]`},
		{200, plainJSON, `{"feeds":"[{\"password\":\"hunter2\"}]"}`},
		{200, plainJSON, `{"id":1,"error":"hunter2"}`},
		{200, plainJSON, `{"id":1,"status":"error","message":"hunter2"}`},
		{200, jsonLines, `{"id":1}` + "\n" + `{"id":2,"errors":{"password":"hunter2"}}`},
	} {
		handler := labelled(c.status, c.label, c.body)
		for _, method := range []string{"GET", "POST"} {
			for _, output := range []any{feed{}, []feed{}, page{}, same} {
				wantTexts(t, callDeclaring(t, method, output, handler), "!hunter2")
			}
		}
		wantTexts(t, callFunc[feed](t, handler), "!hunter2")
	}
	for _, status := range []int{200, 409} {
		handler := labelled(status, plainJSON, `{"id":1,"password":"hunter2"}`)
		wantTexts(t, callDeclaring(t, "POST", toolcatalog.NoContent{}, handler), "!hunter2")
	}
}

func TestARefusalWithAnIDKeepsItsReason(t *testing.T) {
	for _, handler := range []http.HandlerFunc{
		labelled(422, plainJSON, `{"id":"r1","code":"taken","message":"it is in use"}`),
		labelled(422, plainJSON, `{"errors":[{"id":"r1","code":"taken","title":"it is in use"}]}`),
		labelled(422, "application/problem+json", `{"id":"r1","code":"taken","title":"it is in use"}`),
		labelled(422, plainJSON, `{"url":["it is in use"],"name":["taken"]}`),
		labelled(422, "text/plain", "name: taken, it is in use"),
	} {
		wantTexts(t, callDeclaring(t, "POST", feed{}, handler), "taken", "it is in use")
		wantTexts(t, callDeclaring(t, "POST", toolcatalog.NoContent{}, handler), "taken", "it is in use")
		wantTexts(t, callFunc[feed](t, handler), "taken", "it is in use")
	}
}

func TestThePromiseOfAwkwardTypes(t *testing.T) {
	type hidden struct {
		Password string `json:"password" hidden:"true"`
	}
	type outer struct {
		*feed
		Empty  struct{} `json:"empty"`
		Hidden hidden   `json:"hidden"`
		Pair   [2]feed  `json:"pair"`
	}
	const secret = `{"password":"hunter2"}`
	body := `{"id":1,"ID":"hunter2","feed":` + secret + `,"empty":` + secret + `,"hidden":` + secret +
		`,"pair":[` + secret + `],"pair":` + secret + `,"name":` + secret + `}`
	wantTexts(t, callDeclaring(t, "GET", outer{}, labelled(200, plainJSON, body)), `"id":1`, "!hunter2")
	wantTexts(t, callDeclaring(t, "GET", hidden{}, labelled(200, plainJSON, secret)), "!hunter2")
}

func TestAFunctionsNilPointerKeepsToItsSchema(t *testing.T) {
	type out struct {
		Owner *feed `json:"owner" validate:"required"`
	}
	c := newHost(t)
	toolcatalog.AddFunc(c.catalog.Toolset("s"), func(context.Context, struct{}) (out, error) { return out{}, nil },
		toolcatalog.Tool{Name: "t", Description: "A tool."})
	equal(t, c.start().connect("admin", "").call("t", "{}"), `{"owner":null}`)
}

func TestAWriteIsNoSuccessUntilThatIsKnown(t *testing.T) {
	same := toolcatalog.Rewrite(func(_ context.Context, f feed) (feed, error) { return f, nil })
	failed := labelled(200, plainJSON, `{"error":"disk is full","name":7}`)
	wantTexts(t, callDeclaring(t, "POST", feed{}, failed), "disk is full", "!succe")
	wantTexts(t, callDeclaring(t, "POST", same, failed), "!succe")
	wantTexts(t, callDeclaring(t, "POST", same, labelled(200, plainJSON, `{"error":"disk is full"}`)), "disk is full")
	wantTexts(t, callDeclaring(t, "POST", nil, labelled(202, plainJSON, "")), "202", "!succe", "!"+isError)
}

func TestATypedRewriteGetsLinesAsItsArgumentSays(t *testing.T) {
	lines := labelled(200, jsonLines, `{"id":1}`+"\n"+`{"id":2}`)
	count := toolcatalog.Rewrite(func(_ context.Context, all []feed) (feed, error) { return feed{ID: len(all)}, nil })
	wantTexts(t, callDeclaring(t, "GET", count, lines), `"structuredContent":{"id":2,`)
	twice := toolcatalog.Rewrite(func(_ context.Context, f feed) ([]int, error) { return []int{f.ID, f.ID}, nil })
	wantTexts(t, callDeclaring(t, "GET", twice, lines), `[[1,1],[2,2]]`)

	same := toolcatalog.Rewrite(func(_ context.Context, f feed) (feed, error) { return f, nil })
	events := labelled(200, "text/event-stream", "event: ping\n\ndata: {\"id\":1}\n\ndata: [DONE]\n\n")
	wantTexts(t, callDeclaring(t, "GET", same, events), `{"id":1,"name":""}`, "!"+isError)
}

func TestAFunctionLearnsThatAReadsStreamFailed(t *testing.T) {
	for _, last := range []string{
		`{"error":{"code":13,"message":"disk is full"}}`, `{"type":"ERROR","object":{"message":"disk is full"}}`,
	} {
		wantTexts(t, callFunc[[]feed](t, labelled(200, jsonLines, `{"id":1}`+"\n"+last)), "disk is full", isError)
	}
	// The last of some records may tell of an error of its own.
	wantTexts(t, callFunc[[]feed](t, labelled(200, jsonLines, `{"name":"a","error":"x"}`)), `"name":"a"`, "!"+isError)
}
