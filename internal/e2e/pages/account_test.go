package pages_test

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/oauthas"
)

func (h *host) sessions() []oauthas.SessionInfo {
	sessions, err := h.oauth.Sessions(h.Context(), "", "user-1")
	h.must(err)
	return sessions
}

func (h *host) ownKeys() []apikey.Key {
	keys, err := h.keys.List(caller.NewContext(h.Context(), caller.Identity{Kind: caller.Session, User: "user-1"}))
	h.must(err)
	return keys
}

func (h *host) typeName(name string) {
	h.click("#name")
	run(h.tab, chromedp.KeyEvent(name))
}

func TestADoubleClickRevokesOneApp(t *testing.T) {
	h := start(t, "http", "")
	for _, client := range []string{h.registered("Cursor"), clientID, clientID} {
		h.connect(client)
	}
	h.must(h.oauth.Close()) // waits for the writes of last use
	before := h.sessions()
	h.open(h.url + "/mcp/account")
	h.shows(before[0].ShortID, before[1].ShortID, "A program on your device, 127.0.0.1:", "Unverified")
	h.check("times shown", h.eval(`document.querySelectorAll("#apps time").length`), "6")
	h.fits("account")

	// The second click lands on the next page, on whichever button is there, whether or not it counts as a second.
	h.stopTheClock()
	h.follow(".revoke")
	h.eval(`addEventListener("submit", () => window.submitted = true)`)
	x, y := h.centre(".revoke")
	run(h.tab, chromedp.MouseClickXY(x, y))
	h.eval(`later()`)
	run(h.tab, chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	h.check("sent again", h.eval(`window.submitted`), "undefined")
	h.shows("Revoked assistant.example.com, " + before[0].ShortID)
	h.check("the newest that is left", h.sessions()[0].ID, before[1].ID)
}

func TestRevokingAfterTheLoginHasExpiredSaysSo(t *testing.T) {
	h := start(t, "http", "/tracker")
	h.connect("cli")
	h.open(h.url + "/mcp/account")
	h.logins.Add(1)
	h.follow(".revoke")
	h.follow("#user-1")
	h.shows("Your login had expired, so nothing was done", "Acme CLI")
	h.follow(".revoke")
	h.shows("Revoked Acme CLI", "No app is connected")
	h.check("sessions", len(h.sessions()), "0")
}

func TestADoubleClickOrAReloadMakesOneKey(t *testing.T) {
	h := start(t, "http", "")
	h.typeName("Nightly <report>")
	h.await(`!create.disabled`)
	h.leave(chromedp.Evaluate[chromedp.Void](`create.click(), create.click()`))
	key := h.eval(`document.getElementById("new-key").textContent`)
	_, err := h.keys.Authenticate(h.bearer(key))
	h.must(err)

	_, err = chromedp.CallBrowser(h.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
		BrowserContextID: chromedp.FromContext(h.ctx).BrowserContextID,
	})
	h.must(err)
	copied := func(button string) string {
		h.eval(`navigator.clipboard.writeText("")`)
		h.click(button)
		h.await(`document.querySelector("` + button + `").textContent == "Copied"`)
		return h.eval(`navigator.clipboard.readText()`)
	}
	h.check("the clipboard", copied("#notice .copy"), key)
	h.click("summary")
	h.check("Claude Code's settings", copied("details .copy"),
		`claude mcp add --scope user --transport http tracker `+h.url+`/mcp --header "X-API-Key: `+key+`"`)
	h.fits("new-key")

	h.reload()
	h.shows("Nightly <report>")
	h.check("the key is shown again", strings.Contains(h.eval(`document.body.innerHTML`), key), "false")
	h.check("forms sent, and keys", []int{int(h.posts.Load()), len(h.ownKeys())}, "[1 1]")
}

func TestWithoutScriptsAReloadMakesOneKey(t *testing.T) {
	h := start(t, "http", "")
	call(h.tab, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	h.open(h.url + "/mcp/account")
	h.typeName("CI")
	h.follow("#create")
	h.shows("Copy it now")
	h.leave(chromedp.Reload())
	h.shows("was created already")
	h.check("forms sent, and keys", []int{int(h.posts.Load()), len(h.ownKeys())}, "[2 1]")
	h.follow(".revoke")
	h.shows("Revoked the key CI")
}

func TestFormErrorsAreInTheForm(t *testing.T) {
	h := start(t, "http", "")
	h.typeName("  ")
	h.click("[name=scope][value=some]")
	h.follow("#create")
	h.check("the focus, and the errors in the form", h.eval(`[document.activeElement.id,
		document.querySelectorAll("#key-form .error").length]`), "name,2")
	h.fits("form-errors")

	h.typeName("CI")
	h.click("[value='issues:read']")
	h.follow("#create")
	h.check("the key", []any{h.ownKeys()[0].Name, h.ownKeys()[0].Permissions}, "[CI [issues:read]]")
}
