package pages_test

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

const readOnly = "[name=access][value=read]"

func TestApproveIsArmedAndWorksFromTheKeyboard(t *testing.T) {
	h := start(t, "http", "")
	h.ask(clientID)
	h.await(`!approve.disabled`)
	// Timers fire in order, however slow the machine is.
	h.check("disabled while blurred, just before and just after half a second", h.eval(`(async () => {
		const after = (ms) => new Promise((done) => setTimeout(() => done(approve.disabled), ms));
		dispatchEvent(new Event("blur"));
		const blurred = await after(600);
		const early = after(450);
		dispatchEvent(new Event("focus"));
		return [blurred, ...await Promise.all([early, after(550)])];
	})()`), "true,true,false")

	h.leave(chromedp.KeyEvent("\t\t\t\r")) // past Switch account and the choice of access, to Approve
	h.check("issuer and referrer", h.eval(`new URL(location).searchParams.get("iss") + document.referrer`), h.url)
	h.check("the session", h.redeem(clientID), "user-1 writes: true")
}

func TestEnterInTheFirstHalfSecondDoesNothing(t *testing.T) {
	h := start(t, "http", "")
	h.stopTheClock()
	h.ask(clientID)
	h.eval(`addEventListener("submit", () => window.submitted = true), document.querySelector("[name=access]").focus()`)
	run(h.tab, chromedp.KeyEvent("\r"))
	h.eval(`later(), dispatchEvent(new Event("blur")), dispatchEvent(new Event("focus"))`)
	run(h.tab, chromedp.KeyEvent("\r"))
	h.check("sent after loading or refocusing", h.eval(`window.submitted`), "undefined")

	h.eval(`later()`)
	h.leave(chromedp.KeyEvent("\r"))
	h.check("the session", h.redeem(clientID), "user-1 writes: true")
}

func TestTheWrongPersonCanSwitch(t *testing.T) {
	h := start(t, "http", "")
	h.ask(clientID)
	h.shows("user-1@example.com")
	h.follow("#switch")
	h.follow("#banned")
	h.shows("This account can’t connect the app", "Your plan does not include apps.")
	h.fits("refused")
	h.follow("#next")
	h.follow("#user-2")
	h.shows("user-2@example.com")
	h.follow("#approve")
	h.check("the session", h.redeem(clientID), "user-2 writes: true")
}

func TestAnApprovalIsForTheUserWhoWasShown(t *testing.T) {
	h := start(t, "http", "")
	h.ask(clientID)
	h.eval(`document.cookie = "` + h.loginCookie() + `=user-2; path=/"`) // as a login in another tab does
	h.follow("#approve")
	h.shows("The account has changed", "nothing was done")
	h.follow("#next")
	h.shows("user-2@example.com")
	h.follow("#approve")
	h.check("the session", h.redeem(clientID), "user-2 writes: true")
}

func TestReadOnlySurvivesAReloadAndALogin(t *testing.T) {
	h := start(t, "http", "/tracker")
	chosen := func() string { return h.eval(`document.querySelector(":checked").value`) }
	h.ask(clientID)
	h.click(readOnly)
	h.reload()
	h.check("after a reload", chosen(), "read")
	h.click("[name=access][value=write]")
	h.reload()
	h.check("after a change of mind", chosen(), "write")
	h.click(readOnly)
	h.follow("#switch")
	h.follow("#user-2")
	h.check("after switching", chosen(), "read")

	h.logins.Add(1)
	h.follow("#approve")
	h.follow("#user-1")
	h.shows("Your login had expired")
	h.follow("#approve")
	h.check("the session", h.redeem(clientID), "user-1 writes: false")
	h.ask(clientID)
	h.check("for another request", chosen(), "write")
}

func TestATemplateThatKnowsOnlyTheFormGetsTheSameCare(t *testing.T) {
	h := start(t, "http", "", func(h *host) {
		h.template = template.Must(template.New("").Parse(`<!doctype html><form method="post" action="{{.Action}}">
			<input type="hidden" name="csrf_token" value="{{.CSRFToken}}">
			<input type="checkbox" name="access" value="read">
			<button id="approve" name="decision" value="approve" disabled>Yes</button></form>{{.Script}}`))
	})
	h.ask(clientID)
	h.click(readOnly)
	h.reload()
	h.follow("#approve")
	h.check("the session", h.redeem(clientID), "user-1 writes: false")
}

func TestBackSaysWhatWasAnswered(t *testing.T) {
	h := start(t, "http", "")
	h.connect(clientID)
	h.back()
	h.await(`document.body.innerText.includes("You approved this request")`)
	h.check("told to start again", h.eval(`document.body.innerText.includes("again")`), "false")
	h.fits("approved")

	h.ask(clientID)
	h.follow("#deny")
	h.back()
	h.await(`document.body.innerText.includes("You denied this request")`)
}

func TestNamesAreShownAsTheyAreSpelt(t *testing.T) {
	h := start(t, "http", "")
	const spelt = "می\u200cخواهم မြို့ 👩🏽\u200d💻 <b>"
	for name, want := range map[string]string{spelt: spelt, strings.Repeat("W", 80): strings.Repeat("W", 59) + "…"} {
		h.ask(h.registered(name))
		h.check("the name", h.eval(`document.querySelector("header p bdi").textContent`), want)
		h.fits(fmt.Sprint("unverified", len(want)))
	}
}

func TestALinkOpenedUnderAnotherNameWorks(t *testing.T) {
	h := start(t, "http", "")
	elsewhere := func(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }
	h.open(elsewhere(h.authorizeURL(clientID, h.callback, "")))
	h.shows("user-1@example.com")
	h.open(elsewhere(h.eval(`location`)))
	h.follow("#approve")
	h.check("the session", h.redeem(clientID), "user-1 writes: true")
	h.open(elsewhere(h.url + "/mcp/account"))
	h.follow(".revoke")
	h.shows("Revoked assistant.example.com")
}

func TestEachKindOfClientIsNamed(t *testing.T) {
	h := start(t, "http", "")
	for _, c := range []struct{ name, client, redirect, scope, heading, text, warnings string }{
		{"document", clientID, "https://assistant.example.com/callback", "", "assistant.example.com",
			"It calls itself “Example Assistant”", "0"},
		{"elsewhere", clientID, "https://relay.example.net/callback", "mcp:read", "assistant.example.com",
			"relay.example.net, which is a different site", "1"},
		{"preregistered", "cli", h.callback, "", "Acme CLI", "a program on this device", "1"},
	} {
		h.open(h.authorizeURL(c.client, c.redirect, c.scope))
		h.check("the heading", h.eval(`document.querySelector("h1 b").textContent`), c.heading)
		h.check("warnings", h.eval(`document.querySelectorAll(".warning").length`), c.warnings)
		h.shows(c.text)
		h.fits(c.name)
	}
	h.follow("#approve")
	h.check("the session", h.redeem("cli"), "user-1 writes: true")
}

func TestErrorPagesGiveTheUserAStep(t *testing.T) {
	h := start(t, "http", "")
	h.open(h.authorizeURL(clientID, "https://unlisted.example.net/", ""))
	h.shows("Update the app", "redirect_uri is not one that the client lists")
	h.fits("invalid")
	h.open(h.url + "/oauth/consent?request=x")
	h.shows("go back to it and start again")
	h.fits("expired")

	h.ask(clientID)
	other := newTab(t)
	other.open(h.eval(`location`))
	other.shows("another browser", "finish in the browser that opens")
}

func TestAnOutageLosesNothing(t *testing.T) {
	h := start(t, "http", "")
	h.ask(clientID)
	h.click(readOnly)
	h.store.down.Store(true)
	h.follow("#approve")
	h.shows("Temporarily unavailable", "Wait a moment")
	h.check("the cause is shown", h.eval(`document.body.innerText.includes("refused")`), "false")
	h.fits("outage")
	h.store.down.Store(false)
	h.follow("#next")
	h.follow("#approve")
	h.check("the session", h.redeem(clientID), "user-1 writes: false")

	h.store.down.Store(true)
	h.open(h.url + "/mcp/account")
	h.shows("Temporarily unavailable")
	h.store.down.Store(false)
	h.follow("#next")
	h.shows("assistant.example.com")
}

func TestCookiesOverHTTPS(t *testing.T) {
	h := start(t, "https", "/tracker")
	h.ask(clientID)
	h.click(readOnly)
	consent := h.eval(`location`)
	h.reload()
	h.follow("#approve")
	h.check("the session", h.redeem(clientID), "user-1 writes: false")
	h.open(h.url + "/mcp/account")
	h.follow(".revoke")
	h.shows("Revoked assistant.example.com")

	var kept []string
	for _, c := range call(h.tab, network.GetCookies, network.GetCookiesParams{URLs: []string{consent}}).Cookies {
		if before, after, ok := strings.Cut(c.Name, "portico_"); ok {
			kind, _, _ := strings.Cut(after, "_")
			kept = append(kept, fmt.Sprintf("%s%s %s %v %v %s", before, kind, c.Path, c.Secure, c.HTTPOnly, c.SameSite))
		}
	}
	slices.Sort(kept)
	h.check("name, path, Secure, HttpOnly and SameSite", strings.Join(kept, "; "),
		"__Host-oauth / true true Lax; __Host-page / true true Lax; consent /tracker/oauth/consent true true Lax")
}

func TestPagesRunRightToLeft(t *testing.T) {
	h := start(t, "http", "")
	h.speak("fa-IR,en")
	h.ask(clientID)
	h.check("language, and Approve is on the right", h.eval(`[document.documentElement.lang, document.dir,
		approve.getBoundingClientRect().x > deny.getBoundingClientRect().x]`), "fa,rtl,true")
	h.shows("تأیید", "The app acts as you")
	h.fits("persian-consent")
	h.follow("#approve")
	h.redeem(clientID)
	h.open(h.url + "/mcp/account")
	h.shows("آخرین استفاده")
	h.click("summary")
	h.fits("persian-account")
	h.open(h.url + "/oauth/consent?request=x")
	h.fits("persian-expired")
}
