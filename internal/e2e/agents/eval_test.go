//go:build linux

package agents

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/skills/skilleval"
)

func TestTheEvalLinesWork(t *testing.T) {
	forEach(t, []agent{claude, codex, gemini, copilot}, func(t *testing.T, a agent) {
		h, d := newHost(t, oauthas.Config{}), newDesktop(t, a)
		// An evaluation gives the agent a URL that needs no other credential.
		key := h.newKey(t)
		open := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Host = strings.TrimPrefix(h.url, "http://")
			r.Header.Set("X-API-Key", key)
			h.ServeHTTP(w, r)
		}))
		t.Cleanup(open.Close)

		page, err := os.ReadFile("../../../docs/skills.md")
		must(t, err)
		_, line, found := strings.Cut(string(page), "\n# "+a.name+"\n")
		if !found {
			t.Fatalf("docs/skills.md has no line for %s", a.name)
		}
		line, _, _ = strings.Cut(line, "\n")
		command, err := skilleval.ParseCommand("env -i '" + strings.Join(d.environment, "' '") + "' " + line)
		must(t, err)

		task := skilleval.Task{URL: open.URL + "/mcp", Message: "File the bug about rounding."}
		c := &conversation{desktop: d, server: "portico"}
		c.process = d.launch(line, func(ctx context.Context) (string, error) { return command.Respond(ctx, task) })
		c.listen()
		contains(t, c.request.Raw, task.Message)
		contains(t, c.call("create_issue", newIssueArgs("Totals are rounded")), `"id":655`)
		h.want(t, 1, user+" filed Totals are rounded")
		c.end()
	})
}
