//go:build linux

package agents

import (
	"testing"
	"time"

	"github.com/portico/portico/oauthas"
)

// accessTTL is short enough to wait for, and long enough for a busy machine to use a token.
const accessTTL = 40 * time.Second

// whenRevoked is what each agent tells its model once the session has ended.
var whenRevoked = map[string]string{
	"claude": "needs you to sign in again", "codex": "Authentication required", "opencode": "Unauthorized",
}

// Gemini CLI and Copilot CLI sign in only from their terminal UI.
func TestAnAgentSignsInRefreshesAndIsRevoked(t *testing.T) {
	forEach(t, []agent{claude, codex, opencode}, func(t *testing.T, a agent) {
		h, d := newHost(t, oauthas.Config{AccessTTL: accessTTL}), newDesktop(t, a)
		d.configure(h.url+"/mcp", "")
		// Claude Code wants a terminal, which script gives it.
		login := d.start("script -qec '" + d.find("Sign in with `(.+?)`")[0][1] + "' /dev/null")
		h.approve(t, d.opened(login))
		login.wait()

		c := d.converse()
		contains(t, c.call("create_issue", newIssueArgs("Signed in")), `"id":655`)
		h.want(t, 1, user+" filed Signed in")

		refreshes := h.count("refresh_token")
		time.Sleep(accessTTL + time.Second)
		contains(t, c.call("create_issue", newIssueArgs("Refreshed")), `"id":655`)
		h.want(t, 1, user+" filed Refreshed")
		if h.count("refresh_token") == refreshes {
			t.Error("the token was not refreshed")
		}
		h.want(t, 1, "authorization_code")

		sessions, err := h.OAuth().Sessions(t.Context(), "", user)
		must(t, err)
		if len(sessions) != 1 {
			t.Fatalf("the user has the sessions %+v, want one", sessions)
		}
		must(t, h.OAuth().Revoke(t.Context(), "", user, sessions[0].ID))
		contains(t, c.call("create_issue", newIssueArgs("Revoked")), whenRevoked[a.program])
		h.want(t, 0, user+" filed Revoked")
		c.end()
	})
}
