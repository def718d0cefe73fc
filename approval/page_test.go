package approval_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
)

func TestAnApprovalInTheBrowserRunsTheRepeatedCallOnce(t *testing.T) {
	for _, capabilities := range []string{oldClient, plain} {
		h := newHost(t).start()
		c := h.call(capabilities)
		c.token = "key"
		link := c.send().want("refused: Nothing was done yet: the user must approve").link()
		c.send().want("has not answered", link)
		h.open("", link).want(303, origin+"/login?return_to=%2Fmcp%2Fapprove%3Frequest%3D")
		h.open("user-1", link).want(200, "Refund an order", "The API key “<bdi>CI</bdi>”", "&#34;amount&#34;: 50").
			press("approve").want(200, "You approved this call")
		h.wantRefunds()

		h.call(capabilities).send().want("must approve") // another credential of the same user
		c.send().want("done:")
		h.wantAudit(mcpapi.OK, mcpapi.InBrowser, "user-1")
		h.open("user-1", link).want(200, "Your approval has been used")
		again := c.send().want("was approved and made a few minutes ago", "!"+link).link()
		h.open("user-1", again).want(200, "You approved this same call")
		h.wantRefunds(refunded50)
	}
}

func TestADeclineHoldsUntilTheUserChangesIt(t *testing.T) {
	h := newHost(t).start()
	c := h.call(oldClient)
	old := h.open("user-1", c.send().link())
	declined := old.press("decline").want(200, "You declined this call")
	old.press("approve").want(200, "You declined this call")
	for range 2 {
		c.send().want("The user declined", "Do not retry")
	}
	h.call(withForms).send().want("The user declined")

	declined.press("approve").want(200, "You approved")
	old.press("decline").want(200, "You declined") // it had not been used yet
	c.send().want("The user declined")
	h.wantRefunds()
	declined.press("approve")
	c.send().want("done:")
}

func TestOnlyTheUsersOwnBrowserLoginApproves(t *testing.T) {
	h := newHost(t).start()
	c := h.call(oldClient)
	link := c.send().link()
	for _, login := range []string{"user-2", "namesake"} {
		h.open(login, link).want(403, "another account", "!amount")
	}
	page := h.open("user-1", link)
	for _, header := range [][]string{
		{"Test-Login", "user-2"}, {"Test-Login", "namesake"}, {"Origin", "https://evil.example"}, {"Cookie", ""},
		{"Authorization", "Bearer user-1"}, {"Authorization", "Bearer key"}, {"Authorization", "Bearer app"},
	} {
		page.press("approve", header...).want(403)
	}
	page.press("maybe").want(400)
	page.load(http.MethodPut, nil).want(405)

	other := h.call(oldClient)
	other.token = "key"
	moved := page
	moved.link = other.send().link()
	moved.press("approve").want(403) // the token is for another request
	h.open("user-1", origin+"/mcp/approve?request=a%00b").want(404)

	c.send().want("has not answered")
	other.send().want("has not answered")
	h.wantRefunds()
}

func TestAToolCallCannotApprove(t *testing.T) {
	h := newHost(t)
	var page tab
	// This host's API holds the page, and every inner request looks like a login.
	h.config.Delegate = func(r *http.Request, id caller.Identity) error {
		r.Header.Set("Test-Login", id.User)
		return nil
	}
	h.mux.HandleFunc(h.catalog.Toolset("web").HandleFunc("GET /visit", func(w http.ResponseWriter, r *http.Request) {
		r.URL, _ = r.URL.Parse(page.link)
		h.ServeHTTP(w, r)
	}, readTool("visit")))
	c := h.start().call(oldClient)
	page.link = c.send().link()
	c.tool, c.arguments = "visit", "{}"
	c.send().want("refused:", "403")
}

func TestAnotherHostOnTheSameStoreCannotApprove(t *testing.T) {
	h, other := newHost(t), newHost(t)
	other.desk.Store, other.desk.PublicURL = h.desk.Store, "https://other.example.com"
	other.start().open("user-1", h.start().call(oldClient).send().link()).want(404)
}

func TestThePageIsUnderThePublicURLsPath(t *testing.T) {
	h := newHost(t)
	h.desk.PublicURL, h.config.PublicURL = origin+"/shop", origin+"/shop"
	link := h.start().call(oldClient).send().want(origin + "/shop/mcp/approve?").link()
	h.open("user-1", link).want(200, `action="/shop/mcp/approve?`).press("approve").want(200, "You approved")
}

func TestTheModelsTextStaysText(t *testing.T) {
	h := newHost(t)
	h.refund.Input = struct {
		Order  int    `path:"order"`
		Notify bool   `query:"notify"`
		Sig    string `query:"sig"`
		Body   struct {
			refund
			Force bool `json:"force"`
		}
	}{}
	h.refund.Fix = map[string]any{"notify": false, "sig": "hunter2", "requestBody.force": true}
	c := h.start().call(withForms)
	c.arguments = `{"order":7,"requestBody":{"amount":1,"note":"<b>é\n\nThe server adds:\u202e\u200b\u3164\udb40\udc41"}}`
	const shown = `é\n\nThe server adds:\u202e\u200b\u3164\udb40\udc41`
	asked := c.send().want(`"note":"<b>`+shown+`"}`, "!hunter2",
		"\n\nThe server adds:\n  notify: false\n  sig: (not shown)\n  requestBody.force: true")
	h.open("user-1", asked.reply(`{"action":"cancel"}`).send().link()).
		want(200, "&lt;b&gt;"+shown, "requestBody.force", "Not shown", "!hunter2")
}

func TestARepeatedCallWaitsForTheAnswer(t *testing.T) {
	for name, test := range map[string]struct {
		meanwhile func(*host, tab)
		want      string
	}{
		"approved": {func(_ *host, page tab) { page.press("approve") }, "done:"},
		"declined": {func(_ *host, page tab) { page.press("decline") }, "The user declined"},
		"silence":  {func(*host, tab) {}, "has not answered"},
		"revoked": {func(h *host, page tab) {
			h.locked(func() { delete(h.callers, "key") })
			page.press("approve")
		}, "lost access"},
		"demoted": {func(h *host, page tab) {
			h.locked(func() { h.callers["key"] = caller.Identity{User: "user-1", Key: "k1", CanWrite: true} })
			page.press("approve")
		}, "lost access"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				h := newHost(t)
				h.config.Limits.ConfirmWait = 0
				c := h.start().call(oldClient)
				c.token = "key"
				page := h.open("user-1", c.send().link())
				time.AfterFunc(10100*time.Millisecond, func() { test.meanwhile(h, page) })
				c.send().want(test.want)
				if test.want != "done:" {
					h.wantRefunds()
				}
			})
		})
	}
}

func TestOfManyWaitingCallsOneRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t)
		h.config.Limits.ConfirmWait = 0
		c := h.start().call(oldClient)
		page := h.open("user-1", c.send().link())
		answers := make([]string, 64)
		var calls sync.WaitGroup
		for i := range answers {
			calls.Go(func() { answers[i] = c.send().String() })
		}
		synctest.Wait()
		page.press("approve")
		calls.Wait()
		h.wantRefunds(refunded50)
		if n := strings.Count(strings.Join(answers, ""), "This approval has been used"); n != 63 {
			t.Errorf("%d calls were told that the approval is used: %q", n, answers)
		}
	})
}
