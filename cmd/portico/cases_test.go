package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A serveCase is a file of testdata/cases: one call through "portico serve", and what must come of it.
type serveCase struct {
	About          string
	Document       json.RawMessage
	Tool           string
	Arguments      json.RawMessage
	ServeFlags     []string  `json:"serve_flags"`
	UpstreamSuffix string    `json:"upstream_suffix"` // the path at the end of --upstream
	UpstreamReply  caseReply `json:"upstream_reply"`
	Want           struct {
		Request string            // the method and target; empty if the API must not be called
		Headers map[string]string // of the request
		Body    *string           // of the request
		Error   bool              // the result is an error
		// Each of these is a list of texts that must appear, or must not if one starts with "!".
		BodyHas []string `json:"body_has"`
		Result  []string // in the result's content
		Schema  []string // in the tool's input schema
		Log     []string // on standard error
		Lint    []string // in what "portico lint" prints
	}
}

// A caseReply is the API's answer: by default, 200 and {}.
type caseReply struct {
	Status   int
	Headers  map[string]string
	Body     json.RawMessage // a string stands for its text
	StayOpen bool            `json:"stay_open"`
}

func (c caseReply) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	for name, value := range c.Headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(c.Status, http.StatusOK))
	body := cmp.Or(string(c.Body), "{}")
	_ = json.Unmarshal(c.Body, &body) // any other JSON is sent as it is
	_, _ = io.WriteString(w, body)
	if c.StayOpen {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func TestCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/cases/*.json")
	if len(files) == 0 {
		t.Fatal("there are no cases")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".json"), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var c serveCase
			decoder := json.NewDecoder(bytes.NewReader(data))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&c); err != nil {
				t.Fatal(err)
			}
			t.Log(c.About)
			c.run(t)
		})
	}
}

// A seenRequest is what reached the API.
type seenRequest struct {
	line, body string
	header     http.Header
}

func (c serveCase) run(t *testing.T) {
	spec := filepath.Join(t.TempDir(), "api.json")
	if err := os.WriteFile(spec, c.Document, 0o600); err != nil {
		t.Fatal(err)
	}
	requests := make(chan seenRequest, 8)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- seenRequest{r.Method + " " + r.RequestURI, string(body), r.Header}
		c.UpstreamReply.ServeHTTP(w, r)
	}))
	defer api.Close()

	c.call(t, append([]string{"serve", spec, "--upstream", api.URL + c.UpstreamSuffix}, c.ServeFlags...))

	var got seenRequest
	if len(requests) > 0 {
		got = <-requests
	}
	if got.line != c.Want.Request || len(requests) > 0 {
		t.Errorf("the API got %q and %d more, want %q", got.line, len(requests), c.Want.Request)
	}
	for name, want := range c.Want.Headers {
		if value := strings.Join(got.header.Values(name), "\n"); value != want {
			t.Errorf("%s is %q, want %q", name, value, want)
		}
	}
	if c.Want.Body != nil && got.body != *c.Want.Body {
		t.Errorf("the body is %s, want %s", got.body, *c.Want.Body)
	}
	checkTexts(t, "the body", got.body, c.Want.BodyHas)
	if c.Want.Lint != nil {
		findings, _ := exec.CommandContext(t.Context(), "portico", "lint", spec).CombinedOutput() // a fault exits 1
		checkTexts(t, "the output of lint", string(findings), c.Want.Lint)
	}
}

// call runs the command, and checks what its client and its user see.
func (c serveCase) call(t *testing.T, args []string) {
	var log strings.Builder
	server := exec.CommandContext(t.Context(), "portico", args...)
	server.Stderr = &log
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatalf("%v: %s", err, &log)
	}
	defer session.Close()
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if schema, _ := json.Marshal(tool.InputSchema); tool.Name == c.Tool {
			checkTexts(t, "the input schema", string(schema), c.Want.Schema)
		}
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.Tool, Arguments: c.Arguments})
	if err != nil {
		t.Fatal(err)
	}
	var content strings.Builder
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			content.WriteString(text.Text + "\n")
			continue
		}
		encoded, _ := json.Marshal(block)
		content.Write(encoded)
	}
	if result.IsError != c.Want.Error {
		t.Errorf("isError is %v: %s", result.IsError, &content)
	}
	checkTexts(t, "the result", content.String(), c.Want.Result)
	_ = session.Close() // it waits for the command, which writes the log
	checkTexts(t, "the log", log.String(), c.Want.Log)
}

func checkTexts(t *testing.T, what, got string, wants []string) {
	t.Helper()
	for _, want := range wants {
		if text, absent := strings.CutPrefix(want, "!"); strings.Contains(got, text) == absent {
			t.Errorf("%s fails %q: %s", what, want, got)
		}
	}
}
