package clients

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/portico/portico/examples/tracker/app"
)

const comment = `{"id":1,"requestBody":{"body":"Seen again today."}}`

func eachSDK(t *testing.T, test func(t *testing.T, sdk string)) {
	for sdk := range sdks {
		t.Run(sdk, func(t *testing.T) {
			t.Parallel()
			test(t, sdk)
		})
	}
}

func TestSignInRefreshAndRevoke(t *testing.T) {
	const tokenLife = 3 * time.Second
	for name, query := range map[string]string{"plain": "", "toolsets": "?toolsets=issues,reports"} {
		t.Run(name, func(t *testing.T) {
			eachSDK(t, func(t *testing.T, sdk string) {
				p := newPerson(t, app.Config{AccessTTL: tokenLife})
				tr, c := p.tracker, sdks[sdk](t, p.settings(query))
				tools := toolNames(t, c)
				if !slices.Contains(tools, "add_comment") || slices.Contains(tools, "list_projects") != (query == "") || slices.Contains(tools, "delete_issue") {
					t.Errorf("a developer at /mcp%s is shown %v", query, tools)
				}
				expect(t, c, "add_comment", comment, false, `"author":"developer"`)

				time.Sleep(tokenLife + time.Second)
				refreshes := tr.count("refresh")
				expect(t, c, "list_activity", `{}`, false, `"agent":"`+clientName+` (unverified)"`)
				if tr.count("refresh") == refreshes || tr.count("/oauth/register") != 1 || len(p.asked) != 1 {
					t.Errorf("want a refresh, and one registration and sign-in; got %v and %d sign-ins", tr.seen, len(p.asked))
				}

				p.visit(tr.URL + "/account")
				p.screenshot("apps")
				p.submit(".revoke")
				p.answer = []chromedp.CSS{"#deny"}
				if res, err := c.call("get_issue", `{"id":1}`); err == nil || !strings.Contains(err.Error(), "access_denied") || len(p.asked) < 2 {
					t.Errorf("once revoked, the client must ask again and be denied; got %v, %v after %d sign-ins", res, err, len(p.asked))
				}
			})
		})
	}
}

func TestReadOnlyApproval(t *testing.T) {
	eachSDK(t, func(t *testing.T, sdk string) {
		p := newPerson(t, app.Config{})
		p.answer = []chromedp.CSS{`[name=access][value=read]`, "#approve"}
		c := sdks[sdk](t, p.settings(""))
		if tools := toolNames(t, c); slices.Contains(tools, "add_comment") {
			t.Errorf("the client is shown %v", tools)
		}
		expect(t, c, "add_comment", comment, true, "read-only")
		expect(t, c, "list_activity", `{}`, false, `[]`)
		if len(p.asked) != 1 {
			t.Errorf("the user was asked %d times, want once", len(p.asked))
		}
	})
}

func TestStepUp(t *testing.T) {
	eachSDK(t, func(t *testing.T, sdk string) {
		p := newPerson(t, app.Config{})
		s := p.settings("")
		s.Scope = "mcp:read"
		c := sdks[sdk](t, s)
		expect(t, c, "list_activity", `{}`, false, `[]`)
		if sdk == "TypeScript 1" {
			// It answers insufficient_scope with a refresh, which cannot widen a
			// grant, and then gives up. docs/clients.md says so.
			if _, err := c.call("add_comment", comment); err == nil || !strings.Contains(err.Error(), "403") || p.tracker.count("refresh") != 1 {
				t.Errorf("want a refresh and then 403, got %v and %v", p.tracker.seen, err)
			}
			expect(t, c, "list_activity", `{}`, false, `[]`)
			return
		}
		expect(t, c, "add_comment", comment, false, `"author":"developer"`)
		const write = "Read and make changes"
		if len(p.asked) != 2 || strings.Contains(p.asked[0], write) || !strings.Contains(p.asked[1], write) {
			t.Errorf("want to be asked for reading and then for writing, got %q", p.asked)
		}
	})
}

func TestAKeyMadeInTheBrowser(t *testing.T) {
	p := newPerson(t, app.Config{})
	p.visit(p.tracker.URL + "/account")
	p.do(chromedp.SendKeys(chromedp.CSS("#name"), "Nightly <triage>"), chromedp.Click(chromedp.CSS(`[name=access][value=write]`)))
	p.submit("#create")
	p.screenshot("keys")
	c := sdks["TypeScript 2"](t, settings{Endpoint: p.tracker.URL + "/mcp", Key: get(p, chromedp.Text(chromedp.CSS("#new-key")))})
	expect(t, c, "add_comment", comment, false, `"author":"developer"`)

	for _, page := range [][3]string{
		{"issues", "/?q=checkout", "The checkout page"}, {"issue", "/issues/1", "Seen again today."},
		{"missing", "/nowhere", "Page not found"}, {"paged", "/?page=2", "Previous page"},
		{"activity", "/activity", "through the key Nightly <triage>"}, {"keys-later", "/account", "Nightly <triage>"},
	} {
		if text := p.visit(p.tracker.URL + page[1]); !strings.Contains(text, page[2]) {
			t.Errorf("want %q at %s, got %s", page[2], page[1], text)
		}
		p.screenshot(page[0])
	}
	p.submit(".revoke")
	if _, err := c.call("get_issue", `{"id":1}`); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("a revoked key gets %v", err)
	}
}
