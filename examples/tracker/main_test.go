package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/portico/portico/examples/tracker/app"
)

// start runs the command, and returns what it printed and a way to stop it.
func start(t *testing.T, dir string) (printed, url string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	out, in := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, "127.0.0.1:0", app.Config{DataDir: dir, Logger: slog.New(slog.DiscardHandler)}, in)
		in.Close()
	}()
	stop = func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}
	for lines := bufio.NewScanner(out); lines.Scan(); printed += lines.Text() + "\n" {
		if _, endpoint, ok := strings.Cut(lines.Text(), "the MCP endpoint is "); ok {
			return printed, strings.TrimSuffix(endpoint, "/mcp"), stop
		}
	}
	stop()
	t.FailNow()
	return "", "", nil
}

func TestTheKeyIsPrintedOnceAndOutlivesARestart(t *testing.T) {
	dir := t.TempDir() + "/new folder ?#%"
	printed, _, stop := start(t, dir)
	stop()
	key := regexp.MustCompile(`(?m)^API key: (\S+)$`).FindStringSubmatch(printed)
	if settings := regexp.MustCompile(`\{.*\}`).FindString(printed); key == nil || !json.Valid([]byte(settings)) {
		t.Fatalf("want a key and JSON settings in:\n%s", printed)
	}

	printed, url, stop := start(t, dir)
	defer stop()
	if printed != "" {
		t.Errorf("the second start printed:\n%s", printed)
	}
	for name, value := range map[string]string{"X-API-Key": key[1], "Authorization": "Bearer " + key[1]} {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/api/issues", nil)
		r.Header.Set(name, value)
		res, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		var list app.IssueList
		if err := json.NewDecoder(res.Body).Decode(&list); err != nil || list.Total != 300 {
			t.Errorf("with the key in %s: %s, %d issues, %v", name, res.Status, list.Total, err)
		}
		res.Body.Close()
	}
}
