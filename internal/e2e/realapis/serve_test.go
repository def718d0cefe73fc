//go:build linux

package realapis

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/toolcatalog"
)

type object = map[string]any

// A served is a real API, and an MCP client of the "portico serve" in front of it.
type served struct {
	t       *testing.T
	api     daemon.API
	session *mcp.ClientSession
	tools   []toolcatalog.ToolInfo
}

// serve does what a user would: it saves the API's document, accepts what lint suggests, and starts the command.
func serve(t *testing.T, api daemon.API, documentPath, basePath string) *served {
	s := &served{t: t, api: api}
	dir := t.TempDir()
	binary, document := filepath.Join(dir, "portico"), filepath.Join(dir, "api.json")
	overlay := filepath.Join(dir, "overlay.yaml")
	output(t, exec.Command("go", "build", "-C", "../../..", "-o", binary, "./cmd/portico"))
	fetched, err := s.direct(http.MethodGet, documentPath)
	check(t, err)
	check(t, os.WriteFile(document, fetched.body, 0o600))
	suggested := output(t, exec.Command(binary, "lint", document, "--suggest"))
	check(t, os.WriteFile(overlay, bytes.ReplaceAll(suggested, []byte("# update:"), []byte("update:")), 0o600))
	snapshot, err := toolcatalog.ParseSnapshot(
		output(t, exec.Command(binary, "tools", document, "--overlay", overlay, "--snapshot")))
	check(t, err)
	s.tools = snapshot.Tools

	command := exec.Command(binary, "serve", document, "--overlay", overlay, "--upstream", api.URL+basePath,
		"--header", "Authorization: Bearer ${TOKEN}", "--rate", "1000")
	command.Env = []string{"TOKEN=" + api.Token, "SSL_CERT_FILE=" + api.CertFile}
	command.Stderr = t.Output()
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	s.session, err = client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
	check(t, err)
	t.Cleanup(func() { _ = s.session.Close() })
	return s
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	check(t, err)
	return out
}

// A reply is the API's answer to a request that did not pass through Portico.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func (s *served) direct(method, target string) (reply, error) {
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.api.URL+target, nil)
	if err != nil {
		return reply{}, err
	}
	r.Header.Set("Authorization", "Bearer "+s.api.Token)
	res, err := s.api.Client.Transport.RoundTrip(r)
	if err != nil {
		return reply{}, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	return reply{res.StatusCode, res.Header, body}, err
}

// get returns the JSON that the API itself has at target.
func (s *served) get(target string) any {
	s.t.Helper()
	got, err := s.direct(http.MethodGet, target)
	check(s.t, err)
	var value any
	check(s.t, json.Unmarshal(got.body, &value))
	return value
}

// A result is what the model sees of a call.
type result struct {
	failed bool
	data   any      // the JSON reply, out of Portico's envelope
	info   any      // what Portico added to it
	texts  []string // the text blocks
	file   []byte
}

func (r result) text() string { return strings.Join(r.texts, "\n") }

func (s *served) try(tool string, arguments object) result {
	res, err := s.session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return result{failed: true, texts: []string{"protocol error: " + err.Error()}}
	}
	r := result{failed: res.IsError}
	for _, block := range res.Content {
		switch block := block.(type) {
		case *mcp.TextContent:
			r.texts = append(r.texts, block.Text)
		case *mcp.EmbeddedResource:
			r.file = block.Resource.Blob
		}
	}
	var members object
	structured, _ := json.Marshal(res.StructuredContent) // so that its numbers are read as the direct reply's are
	if json.Unmarshal(structured, &members) == nil && members != nil {
		r.info, r.data = members["_info"], members
		delete(members, "_info")
		for _, key := range []string{"result", "_reply"} {
			if inner, ok := members[key]; ok && len(members) == 1 {
				r.data = inner
			}
		}
	}
	return r
}

// call makes a call that must succeed. Its arguments are JSON, in which each %q takes one of values.
func (s *served) call(tool, arguments string, values ...any) result {
	s.t.Helper()
	r := s.try(tool, s.arguments(arguments, values...))
	if r.failed {
		s.t.Fatalf("%s: %s", tool, r.text())
	}
	return r
}

func (s *served) arguments(format string, values ...any) object {
	s.t.Helper()
	var arguments object
	check(s.t, json.Unmarshal(fmt.Appendf(nil, format, values...), &arguments))
	return arguments
}

// at returns what stands at a dotted path in a JSON value, or nil.
func at(value any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
			continue
		}
		members, _ := value.(object)
		value = members[step]
	}
	return value
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
