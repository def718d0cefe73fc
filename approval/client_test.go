package approval_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
)

func TestAnAnswerInTheClientRunsTheCallOnce(t *testing.T) {
	h := newHost(t).start()
	asked := h.call(withForms).send().want("form: Allow this call: Refund an order?",
		"The model chose these values:\n  order: 7\n  requestBody: {\"amount\":50}")
	h.wantAudit(mcpapi.Pending, "", "")
	if again := h.call(withForms).send(); again.Result.RequestState != asked.Result.RequestState {
		t.Error("repeating a pending call made a second request")
	}
	asked.reply("").send().want("form:") // the answer is missing
	h.wantRefunds()

	asked.reply(yes).send().want("done:")
	h.wantAudit(mcpapi.OK, mcpapi.InClient, "user-1")
	asked.reply(yes).send().want("refused: This approval has been used")
	h.call(withForms).send().want("form:", "The same call was approved and made")
	asked.reply(yes).send().want("refused: This approval has been used")
	h.wantRefunds(refunded50)
}

func TestOnlyAYesIsAYes(t *testing.T) {
	for response, want := range map[string]string{
		`{"action":"decline"}`:                                              "refund, or the client did because it could not ask them. Nothing was done. Do not retry",
		`{"action":"decline","content":{"approve":true}}`:                   "declined",
		`{"action":"accept"}`:                                               "declined",
		`{"action":"accept","content":{"approve":false}}`:                   "declined",
		`{"action":"accept","content":{"approve":"true"}}`:                  "declined",
		`{"action":"cancel","content":{"approve":true}}`:                    "Do not retry unless they ask. They can also approve it, at",
		`{"action":"Accept","content":{"approve":true}}`:                    "form:",
		`{"action":"decline","action":"accept","content":{"approve":true}}`: "form:",
		`true`: "form:",
	} {
		h := newHost(t).start()
		h.call(withForms).send().reply(response).send().want(want)
		h.wantRefunds()
	}
	h := newHost(t).start()
	asked := h.call(withForms).send()
	asked.reply(`{"action":"decline"}`).send()
	h.wantAudit(mcpapi.Declined, "", "")
	asked.reply(yes).send().want("refused:")
	h.wantRefunds()
}

func TestAnAnswerIsForOneCallByOneCaller(t *testing.T) {
	h := newHost(t).start()
	for _, pair := range [][2]string{{"user-1", "user-2"}, {"user-1", "namesake"}, {"user-1", "key"}, {"app", "app too"}} {
		c := h.call(withForms)
		c.token = pair[0]
		c = c.send().reply(yes)
		c.token = pair[1]
		c.send().want("error -32602")
	}
	c := h.call(withForms)
	c.arguments = `{"order":7,"requestBody":{"amount":9007199254740992}}`
	answered := c.send().reply(yes)
	for _, change := range []func(*call){
		func(c *call) { c.arguments = `{"order":8,"requestBody":{"amount":9007199254740992}}` },
		func(c *call) { c.arguments = `{"order":7,"requestBody":{"amount":9007199254740993}}` },
		func(c *call) { c.arguments = `{"order":7,"requestBody":{"amount":9007199254740992,"note":""}}` },
		func(c *call) { c.state += "A" },
		func(c *call) { c.state = "2" + c.state[1:] },
		func(c *call) { c.state = "yes" },
	} {
		c := answered
		change(&c)
		c.send().want("error -32602")
	}
	c = answered
	c.state = ""
	c.send().want("form:")
	h.wantRefunds()

	answered.arguments = `{ "requestBody": {"amount": 9007199254740992}, "order": "7" }` // the same call
	answered.send().want("done:")
	h.wantRefunds(`7 {"amount": 9007199254740992}`)
}

func TestAClientCannotAnswerForTheBrowser(t *testing.T) {
	h := newHost(t)
	h.refund.Confirm.InBrowser = true
	asked := h.start().call(withEither).send().want("url: Open this page")
	asked.reply(yes).send().want("refused: Nothing was done yet", asked.link())
	h.call(withForms).send().want("refused: Nothing was done yet", asked.link())
	h.wantRefunds()

	h.open("user-1", asked.link()).press("approve")
	asked.reply(`{"action":"accept"}`).send().want("done:")
	h.wantAudit(mcpapi.OK, mcpapi.InBrowser, "user-1")
	h.wantRefunds(refunded50)

	// Nor can a state that came with a link answer a form.
	h = newHost(t).start()
	answered := h.call(withLinks).send().want("url:").reply(yes)
	answered.capabilities = withForms
	answered.send().want("error -32602")
	h.wantRefunds()
}

func TestAnApprovalLastsTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t).start()
		inClient := h.call(withForms).send()
		c := h.call(oldClient)
		c.token = "key"
		link := c.send().link()
		h.open("user-1", link).press("approve")
		time.Sleep(10 * time.Minute)
		inClient.reply(yes).send().want("refused: This approval has been used or has expired")
		h.open("user-1", link).want(404, "This request has ended")
		c.send().want("must approve", "!"+link)
		h.wantRefunds()
	})
}

func TestASecretCanBeRotated(t *testing.T) {
	for state, want := range map[string]string{"verify": "done:", "retired": "error -32602"} {
		before, after := newHost(t), newHost(t)
		after.desk.Store, after.desk.Secrets = before.desk.Store, "1:"+state+":"+secret+",2:sign:"+strings.ToUpper(secret)
		answered := before.start().call(withForms).send().reply(yes)
		answered.host = after.start()
		answered.send().want(want)
	}
}

func TestACallIsCheckedBeforeAskingAndBeforeRunning(t *testing.T) {
	h := newHost(t).start()
	c := h.call(withForms)
	c.arguments = `{"order":"seven"}`
	c.send().want("refused:", "order")
	c = h.call(withForms)
	c.token = "visitor"
	c.send().want("refused: refund needs a permission")

	answered := h.call(withForms).send().reply(yes)
	h.callers["user-1"] = caller.Identity{User: "user-1", CanWrite: true}
	answered.send().want("refused: refund needs a permission")
	h.wantRefunds()
}

func TestPendingRequestsAreBoundedAndPurged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost(t).start()
		ask := func(token string, order int) answer {
			c := h.call(oldClient)
			c.token, c.arguments = token, fmt.Sprintf(`{"order":%d,"requestBody":{"amount":1}}`, order)
			return c.send()
		}
		_, first, _ := strings.Cut(ask("user-1", 0).link(), "=")
		for order := range 20 {
			ask("user-1", order).link()
		}
		ask("key", 20).want("Too many calls are waiting")
		ask("user-2", 20).link()

		time.Sleep(11 * time.Minute)
		for order := range 20 {
			ask("user-1", 100+order).link()
		}
		if _, err := h.desk.Store.Approval(t.Context(), first); err == nil {
			t.Error("an expired request is still stored")
		}
	})
}

func TestAnOutageLetsNoCallThrough(t *testing.T) {
	for _, down := range []string{"read", "write"} {
		h := newHost(t)
		store := &flakyStore{Store: h.desk.Store}
		h.desk.Store = store
		answered := h.start().call(withForms).send().reply(yes)
		approved, fresh := h.call(oldClient), h.call(oldClient)
		approved.token, fresh.token = "key", "app"
		h.open("user-1", approved.send().link()).press("approve")

		store.down = down
		for _, c := range []call{answered, approved, fresh} {
			c.send().want("refused: The call could not be made, so nothing was done", "!secret")
			h.wantAudit(mcpapi.Failed, "", "")
		}
		h.wantRefunds()
		store.down = ""
		answered.send().want("done:")
	}
}

func TestWithNoPageAClientThatCannotAskIsRefused(t *testing.T) {
	h := newHost(t)
	h.desk.SignedIn, h.desk.LoginURL = nil, ""
	h.start().call(oldClient).send().want("refused: refund needs the user to confirm it, and this client cannot ask")
	for _, capabilities := range []string{plain, withLinks} {
		if a := h.call(capabilities).send().want("error -32021"); a.status != 400 {
			t.Errorf("the status is %d", a.status)
		}
	}
	h.wantRefunds()
	h.call(withForms).send().reply(yes).send().want("done:")
}

func TestLongArgumentsAreShownWholeOrRefused(t *testing.T) {
	h := newHost(t).start()
	c := h.call(withForms)
	c.arguments = `{"order":7,"requestBody":{"amount":1,"note":"` + strings.Repeat("x", 100_000) + `END"}}`
	h.open("user-1", c.send().want("refused:").link()).want(200, "xEND")
	c.arguments = `{"order":7,"requestBody":{"amount":1,"note":"` + strings.Repeat("x", 1<<20) + `"}}`
	c.send().want("too large to show")
}
