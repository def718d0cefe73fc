package account_test

import (
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portico/portico/account"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/words"
)

func TestRevokeActsOnceOnTheNamedSession(t *testing.T) {
	b := newHost(t).browser("user-1")
	first, second := b.connect("5001"), b.connect("5002")
	page := b.open().want(http.StatusOK, "USER-1", "Acme <CLI>", "127.0.0.1:5001", "127.0.0.1:5002")
	session := b.overview().Sessions[0]
	if session.Destination != "127.0.0.1:5002" { // both were opened in one millisecond
		first, second = second, first
	}
	page.want(http.StatusOK, session.ShortID)

	b.post(page, "revoke_session="+session.ID).want(http.StatusOK, "Revoked Acme <CLI>, "+session.ShortID)
	b.post(page, "revoke_session="+session.ID).want(http.StatusNotFound, "no longer connected")
	check(t, "which work", fmt.Sprint(b.accepts(first), b.accepts(second)), "true false")
}

func TestRevokeAndRemoveAKey(t *testing.T) {
	b := newHost(t).browser("user-1")
	token := b.newKey("CI {id} **<b>")
	page := b.open()
	id := page.field("revoke_key")
	other := b.newKey("Other")
	b.post(page, "revoke_key="+id).want(http.StatusOK, "Revoked the key CI {id} **<b>, ptk_..."+token[len(token)-4:])
	check(t, "which work", fmt.Sprint(b.accepts(token), b.accepts(other)), "false true")
	b.post(page, "remove_key="+b.open().field("remove_key")).want(http.StatusOK, "Removed the key CI")
	b.post(page, "remove_key="+id).want(http.StatusNotFound, "removed already")
	check(t, "keys", len(b.overview().Keys), 1)
}

func TestAnExpiredLoginSaysThatNothingWasDone(t *testing.T) {
	b := newHost(t).browser("user-1")
	token, page := b.connect("5001"), b.open()
	b.user = ""
	login := b.post(page, "revoke_session="+page.field("revoke_session")).want(http.StatusSeeOther)
	b.user = "user-1"
	back := must(url.Parse(login.Header().Get("Location"))).Query().Get("return_to")
	b.send("GET "+back, "").want(http.StatusOK, "Your login had expired, so nothing was done")
	check(t, "the session works", b.accepts(token), true)
}

func TestOneFormMakesOneKeyOnAnyReplica(t *testing.T) {
	a := newHost(t)
	b := a.browser("user-1")
	page := b.open()
	replicas := []*host{a, newReplica(t, a.store)}
	replies := make([]reply, 16)
	var wg sync.WaitGroup
	for i := range replies {
		tab := &browser{replicas[i%2], b.user, b.header, b.cookies}
		wg.Go(func() { replies[i] = tab.create(page, "name=CI&scope=all&days=30") })
	}
	wg.Wait()
	shown := 0
	for _, r := range replies {
		if strings.Contains(r.text(), "was created already") {
			continue
		}
		shown++
		check(t, "the key works", a.accepts(r.newKey()), true)
		check(t, "the next form is a new one", r.field("create_key") != page.field("create_key"), true)
	}
	check(t, "keys shown, and kept", fmt.Sprint(shown, len(b.overview().Keys)), "1 1")

	other := a.browser("user-2")
	other.post(other.open(), "name=CI&scope=all&days=30&create_key="+page.field("create_key")).newKey()
}

func TestAKeyIsWhatTheFormAsked(t *testing.T) {
	for fields, want := range map[string]string{
		"scope=all&access=write&days=never&permission=issues:read": "[*] false 0",
		"scope=some&access=read&days=7&permission=issues:write":    "[issues:write] true 7",
		"days=365&permission=issues:read&permission=issues:write":  "[issues:read issues:write] true 365",
	} {
		b := newHost(t).browser("user-1")
		token := b.create(b.open(), "name=CI&"+fields).newKey()
		key := b.overview().Keys[0]
		days := max(time.Until(key.ExpiresAt), 0).Round(24*time.Hour).Hours() / 24
		check(t, fields, fmt.Sprint(key.Permissions, key.ReadOnly, days), want)
		check(t, "the key is shown again", strings.Contains(b.open().Body.String(), token), false)
	}
}

func TestFormErrorsAreInTheForm(t *testing.T) {
	const name, permissions, days = "Give the key a name", "Choose at least one", "Choose when the key expires"
	b := newHost(t).browser("user-1")
	page := b.open()
	for fields, want := range map[string][]string{
		"name=+&scope=some&days=0":                          {name, permissions, days},
		"name=a%00%ff&scope=all&days=7":                     {name},
		"name=CI&permission=*&days=7":                       {permissions},
		"name=CI&permission=issues:delete&days=7":           {permissions},
		"name=CI&scope=all":                                 {days},
		"name=CI&scope=all&days=-1":                         {days},
		"scope=all&days=7&name=" + strings.Repeat("é", 101): {name},
	} {
		r := b.create(page, fields).want(http.StatusBadRequest, want...)
		check(t, "errors for "+fields, strings.Count(r.Body.String(), `class="error"`), len(want))
	}
	r := b.create(page, "name=%22Kept&scope=some&access=write&days=30").want(http.StatusBadRequest)
	check(t, "the name", r.field("name"), "&#34;Kept")
	r.find(`(?s)(value="30" selected.*value="write" checked.*value="some" checked)`)
	check(t, "keys", len(b.overview().Keys), 0)

	for i := range 1000 {
		record := apikey.Record{Key: apikey.Key{ID: fmt.Sprint(i), Owner: "user-1"}}
		check(t, "saving", b.store.CreateKey(t.Context(), record), nil)
	}
	b.create(page, "name=CI&scope=all&days=7").want(http.StatusBadRequest, "Remove one")
}

func TestOfferedPermissions(t *testing.T) {
	h := newHost(t, func(c *account.Config) { c.Permissions = []string{"issues:read", "admin"} })
	check(t, "to a user", fmt.Sprint(h.browser("user-1").overview().Permissions), "[issues:read]")
	check(t, "to root", fmt.Sprint(h.browser("root").overview().Permissions), "[admin issues:read]")
}

func TestAnOutageLosesNoNewKey(t *testing.T) {
	b := newHost(t).browser("user-1")
	b.store.fragile = true
	check(t, "the key works", b.accepts(b.newKey("CI")), true)
	r := b.send("GET "+pagePath, "").want(http.StatusServiceUnavailable, "Temporarily unavailable", "Try again")
	check(t, "Retry-After", r.Header().Get("Retry-After"), "5")
	b.send("GET "+pagePath+"/api", "").want(http.StatusServiceUnavailable)
}

func TestOnlyTheOwnersBrowserActs(t *testing.T) {
	h := newHost(t, func(c *account.Config) { c.TenantFromLogin = true })
	b := h.browser("user-1@a")
	session, key, page := b.connect("5001"), b.newKey("CI"), b.open()
	forms := []string{"revoke_session=" + page.field("revoke_session"), "revoke_key=" + page.field("revoke_key")}
	for _, form := range forms {
		b.send("POST "+pagePath, form).want(http.StatusForbidden)
		b.send("GET "+pagePath+"?csrf_token="+page.field("csrf_token")+"&"+form, "").want(http.StatusOK)
		h.browser(b.user).post(page, form).want(http.StatusForbidden, "Nothing was done")
		fromElsewhere := &browser{h, b.user, http.Header{"Origin": {"https://other.example.com"}}, b.cookies}
		fromElsewhere.post(page, form).want(http.StatusForbidden)
		for _, user := range []string{"user-2@a", "root@a", "user-1@b"} {
			other := &browser{h, user, b.header, b.cookies}
			other.post(page, form).want(http.StatusForbidden, "The account has changed")
			other.post(other.open(), form).want(http.StatusNotFound)
		}
	}
	check(t, "both work", h.accepts(session) && h.accepts(key), true)
	h.browser("disabled").send("GET "+pagePath, "").want(http.StatusForbidden, "not active", "Switch account")

	for _, path := range []string{"", "/api", "/api/sessions", "/api/keys"} {
		for _, kind := range []caller.Kind{caller.APIKey, caller.OAuth, caller.Session} {
			ctx := caller.NewContext(t.Context(), caller.Identity{Kind: kind, User: "user-1"})
			if kind == caller.Session {
				ctx = inproc.MarkToolCall(ctx, false)
			}
			r, w := httptest.NewRequestWithContext(ctx, http.MethodGet, pagePath+path, nil), httptest.NewRecorder()
			r.Header.Set("Test-User", "user-1")
			h.ServeHTTP(w, r)
			reply{t, w}.want(http.StatusForbidden, "with a browser")
		}
	}
}

func TestJSONAPI(t *testing.T) {
	const api = pagePath + "/api"
	h := newHost(t)
	b := h.browser("user-1")
	h.browser("").send("GET "+api, "").want(http.StatusUnauthorized)
	b.send("GET "+api, "").want(http.StatusOK, `"sessions":[]`, `"keys":[]`, `"endpoint":"`+origin+`/mcp"`)

	const spec = `{"name":"CI","permissions":["*"],"request_id":"once"}`
	key := decode[struct{ Token string }](b.send("POST "+api+"/keys", spec).want(http.StatusCreated)).Token
	b.send("POST "+api+"/keys", spec).want(http.StatusConflict, "already")
	session, o := b.connect("5001"), b.overview()
	elsewhere := &browser{h, b.user, http.Header{"Origin": {"https://other.example.com"}}, b.cookies}
	tokens := map[string]string{"/sessions?id=" + o.Sessions[0].ID: session, "/keys?id=" + o.Keys[0].ID: key}
	for path, token := range tokens {
		elsewhere.send("DELETE "+api+path, "").want(http.StatusForbidden)
		h.browser("user-2").send("DELETE "+api+path, "").want(http.StatusNotFound)
		b.send("PUT "+api+path, "").want(http.StatusMethodNotAllowed)
		check(t, "it works before", h.accepts(token), true)
		b.send("DELETE "+api+path, "").want(http.StatusNoContent)
		check(t, "it works after", h.accepts(token), false)
	}
}

func TestRevokeAll(t *testing.T) {
	h := newHost(t, func(c *account.Config) { c.TenantFromLogin = true })
	var tokens []string
	for _, user := range []string{"user-1@a", "user-1@a", "user-2@a", "user-1@b"} {
		b := h.browser(user)
		tokens = append(tokens, b.connect("5001"), b.newKey("CI"))
	}
	working := func() (list string) {
		for _, token := range tokens {
			list += map[bool]string{true: "+", false: "-"}[h.accepts(token)]
		}
		return list
	}
	check(t, "no user is refused", h.RevokeAll(t.Context(), "a", "") != nil, true)
	check(t, "a tool call is refused", h.RevokeAll(inproc.MarkToolCall(t.Context(), false), "a", "user-1") != nil, true)
	check(t, "after the refusals", working(), "++++++++")
	h.store.down = true
	check(t, "an outage is reported", h.RevokeAll(t.Context(), "a", "user-1") != nil, true)
	check(t, "after the outage of keys", working(), "-+-+++++")
	h.store.down = false
	check(t, "RevokeAll", h.RevokeAll(t.Context(), "a", "user-1"), nil)
	check(t, "afterwards", working(), "----++++")
}

func TestOAuthAloneAndKeysAlone(t *testing.T) {
	b := newHost(t, func(c *account.Config) { c.Keys = nil }).browser("user-1")
	b.open().want(http.StatusOK, "No app is connected", "claude.ai")
	b.connect("5001")
	page := b.open()
	check(t, "keys are mentioned", strings.Contains(page.text(), "key"), false)
	b.post(page, "create_key=x&name=CI&scope=all&days=7").want(http.StatusBadRequest)
	b.send("GET "+pagePath+"/api/keys", "").want(http.StatusNotFound)
	check(t, "RevokeAll", b.RevokeAll(t.Context(), "", "user-1"), nil)

	b = newHost(t, func(c *account.Config) { c.OAuth, c.MCPPath = nil, "/ai" }).browser("user-1")
	page = b.open().want(http.StatusOK, origin+`/ai --header "X-API-Key: YOUR_KEY"`)
	check(t, "apps are listed", strings.Contains(page.text(), "Connected apps"), false)
	b.post(page, "revoke_session=x").want(http.StatusBadRequest)
	key := b.newKey("CI")
	check(t, "RevokeAll", b.RevokeAll(t.Context(), "", "user-1"), nil)
	check(t, "the key works", b.accepts(key), false)
}

func TestSettingsAreReadyToPaste(t *testing.T) {
	b := newHost(t).browser("user-1")
	for _, setup := range b.overview().Setups {
		check(t, setup.Client+" has the URL and no key",
			strings.Contains(setup.Text, origin+"/mcp") && !strings.Contains(setup.Text, "Key"), true)
		check(t, setup.Client+" is JSON", json.Valid([]byte(setup.Text)), setup.Text[0] == '{')
	}
	page := b.create(b.open(), "name=CI&scope=all&days=7")
	key := page.newKey()
	page.want(http.StatusOK,
		`claude mcp add --scope user --transport http my-tracker `+origin+`/mcp --header "X-API-Key: `+key+`"`,
		"[mcp_servers.my-tracker]\nurl = \""+origin+"/mcp\"\nhttp_headers = { \"X-API-Key\" = \""+key+"\" }",
		`"X-API-Key": "`+key+`"`, `"X-API-Key:`+key+`"`)
}

func TestUnderAPath(t *testing.T) {
	h := newHost(t, func(c *account.Config) { c.PublicURL = origin + "/reader" })
	check(t, "login", h.browser("").send("GET "+pagePath, "").Header().Get("Location"),
		origin+"/reader/login?return_to=%2Freader%2Fmcp%2Faccount")
	b := h.browser("user-1")
	page := b.send("GET "+origin+pagePath, "").want(http.StatusOK, origin+"/reader/mcp") // a proxy stripped the path
	check(t, "action", page.find(`action="([^"]+)"`), "/reader"+pagePath)
	check(t, "home", page.find(`<a href="([^"]+)"`), origin+"/reader/")
	b.create(page, "name=CI&scope=all&days=7").newKey()
}

func TestOwnTemplateAndWords(t *testing.T) {
	b := newHost(t, func(c *account.Config) {
		c.Words = words.Catalog{Languages: map[string]words.Set{"he": {"account.revoke": "ביטול"}}}
		c.Template = template.Must(template.New("").Parse(`{{.Lang}} {{.Dir}} {{.T "account.revoke"}} {{.UserName}}`))
	}).browser("user-1")
	b.header.Set("Accept-Language", "he-IL,en;q=0.5")
	page := b.open().want(http.StatusOK, "he rtl ביטול USER-1")
	check(t, "X-Frame-Options", page.Header().Get("X-Frame-Options"), "DENY")
	check(t, "Cache-Control", page.Header().Get("Cache-Control"), "no-store")
}

func TestMistakesSurfaceTogether(t *testing.T) {
	_, err := account.New(account.Config{
		Path: "account", HomeURL: "javascript:x", MCPPath: "/a?b",
		Template: template.Must(template.New("").Parse(`{{range .Keys}}{{.Secret}}{{end}}`)),
	})
	for _, want := range []string{"PublicURL", "OAuth and Keys", "Directory", "SignedIn", "LoginURL", `Path "account"`,
		"HomeURL", "MCPPath", "Template must take an account.Page"} {
		check(t, fmt.Sprint(err, " names ", want), strings.Contains(fmt.Sprint(err), want), true)
	}
	c := newHost(t).config
	c.PublicURL = "https://other.example.com"
	_, err = account.New(c)
	check(t, "another URL than OAuth's", strings.Contains(fmt.Sprint(err), "the same PublicURL"), true)
}

// A service key would be missing from the page, and would outlast RevokeAll.
func TestAnAdministratorManagesOnlyTheirOwnKeysHere(t *testing.T) {
	const keys = pagePath + "/api/keys"
	h := newHost(t)
	user, root := h.browser("user-1"), h.browser("root")
	root.send("POST "+keys, `{"name":"Hidden","permissions":["*"],"service":true}`).
		want(http.StatusForbidden, "service key")
	key, id := user.newKey("CI"), user.overview().Keys[0].ID
	root.send("DELETE "+keys+"?id="+id, "").want(http.StatusNotFound)
	root.send("DELETE "+keys+"?forget=true&id="+id, "").want(http.StatusNotFound)
	check(t, "the key works", h.accepts(key), true)
}

func TestRevokeAllRefusesATenantOnAHostWithNone(t *testing.T) {
	h := newHost(t)
	for name, err := range map[string]error{
		"sessions": account.RevokeAll(t.Context(), h.config.OAuth, nil, "acme", "user-1"),
		"keys":     account.RevokeAll(t.Context(), nil, h.config.Keys, "acme", "user-1"),
	} {
		check(t, name+" are refused", err != nil && strings.Contains(err.Error(), "no tenants"), true)
	}
}
