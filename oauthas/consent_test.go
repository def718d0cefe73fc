package oauthas_test

import (
	"context"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/oauthas"
)

func TestConsentPageSaysWhoAndWhere(t *testing.T) {
	h := newHost(t, func(c *oauthas.Config) {
		c.Clients = []cimd.Client{{ID: "cli", Name: "Acme CLI", RedirectURIs: []string{appReturn}}}
	})
	const elsewhere, loopback, app = "https://other.example.net/cb", "http://localhost:9/cb",
		"myapp://api.example.com/cb"
	h.publish(appID, object{"client_name": "<i>Ex\u202eam\u200bple</i>",
		"redirect_uris": []string{appReturn, elsewhere, loopback, app}})
	registered := h.register(object{"client_name": "Trusted", "redirect_uris": []string{appReturn, loopback}})
	for _, c := range []struct {
		client, redirect string
		warnings         int
		texts            []string
	}{
		{appID, appReturn, 0, []string{"<h1><b><bdi>app.example.org<", "&lt;i&gt;Example&lt;/i&gt;",
			"USER-1", "Read and make changes", `value="approve" disabled`}},
		{appID, elsewhere, 1, []string{"<b><bdi>other.example.net</bdi></b>, which is a different site"}},
		{appID, loopback, 1, []string{"program on this device", "localhost:9"}},
		{appID, app, 0, []string{">myapp://</bdi></dd>"}},
		{registered, appReturn, 1, []string{"<h1><b>An unverified app", ">app.example.org</bdi></dd>"}},
		{registered, loopback, 1, []string{"registered itself", "any program on this device"}},
		{"cli", appReturn, 0, []string{"<h1><b><bdi>Acme CLI<"}},
	} {
		b := h.browser("user-1")
		page := b.get(b.authorize(authorization("client_id", c.client, "redirect_uri",
			c.redirect)).location().String()).want(http.StatusOK, c.texts...)
		check(t, "warnings for "+c.redirect, strings.Count(page.Body.String(), `class="warning"><svg`), c.warnings)
		check(t, "the request's parameters are on the page", strings.Contains(page.Body.String(), challenge), false)
		policy := page.Header().Get("Content-Security-Policy")
		check(t, policy, strings.Contains(policy, "frame-ancestors 'none'") &&
			!strings.Contains(policy, "form-action"), true)
		check(t, "X-Frame-Options", page.Header().Get("X-Frame-Options"), "DENY")
	}
}

func TestDenial(t *testing.T) {
	h := newHost(t)
	h.publish(appID, object{"redirect_uris": []string{appReturn + "?z=%2f&a"}})
	b := h.browser("user-1")
	page, form := b.open(authorization("redirect_uri", appReturn+"?z=%2f&a", "state", "a b&c"))
	check(t, "location", b.submit(page, with(form, "decision", "deny")).location().String(),
		appReturn+"?z=%2f&a&error=access_denied&iss=https%3A%2F%2Fapi.example.com&state=a%20b%26c")
	b.submit(page, form).want(http.StatusNotFound, "answered already")
}

func TestSignedOutVisitorLogsInAndReturns(t *testing.T) {
	for login, want := range map[string]string{
		"/login":                      origin + "/login?return_to=%2Foauth%2Fconsent%3Frequest%3D",
		"/in?next={return}":           origin + "/in?next=%2Foauth%2Fconsent%3Frequest%3D",
		"https://id.example.com/?a=1": "https://id.example.com/?a=1&return_to=https%3A%2F%2Fapi.example.com%2Foauth%2Fconsent%3Frequest%3D",
	} {
		b := newHost(t, func(c *oauthas.Config) { c.LoginURL = login }).browser("")
		page := b.authorize(authorization()).location()
		check(t, "login page", b.get(page.String()).location().String(), want+page.Query().Get("request"))
		b.user = "user-1"
		b.get(oauthas.ReturnURL(page.RequestURI())).want(http.StatusOK, "Approve")
	}
}

func TestAnAuthenticatorCanSayWhoIsSignedIn(t *testing.T) {
	for _, nobody := range []error{caller.ErrNotMine, caller.Refuse("the cookie has expired")} {
		b := newHost(t, func(c *oauthas.Config) {
			c.SignedIn = func(*http.Request) (caller.Identity, error) { return caller.Identity{}, nobody }
		}).browser("")
		check(t, "page", b.get(b.authorize(authorization()).location().String()).location().Path, "/login")
	}
}

func TestConsentRefusesForgedPosts(t *testing.T) {
	b := newHost(t).browser("user-1")
	page, form := b.open(authorization())
	_, otherForm := b.open(authorization())
	b.submit(page, with(form, "csrf_token", "")).want(http.StatusForbidden)
	b.submit(page, otherForm).want(http.StatusForbidden)
	for _, header := range [][2]string{{"Origin", "https://evil.example.com"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "same-site"}} {
		r := b.request(http.MethodPost, page, form)
		r.Header.Set(header[0], header[1])
		b.send(r).want(http.StatusForbidden)
	}
	b.get(page + "&" + form.Encode()).want(http.StatusOK)
	b.submit(page, form).location()
}

func TestTabsOpenedAtOnceBothWork(t *testing.T) {
	h := newHost(t)
	a, b := h.browser("user-1"), h.browser("user-1")
	first := a.authorize(authorization())
	cookie := must(http.ParseSetCookie(first.Header().Get("Set-Cookie")))
	check(t, cookie.String(), strings.HasPrefix(cookie.Name, "__Host-") && cookie.Secure &&
		cookie.HttpOnly && cookie.SameSite == http.SameSiteLaxMode, true)
	second := b.authorize(authorization())
	maps.Copy(a.cookies, b.cookies)
	for _, r := range []reply{first, second, a.authorize(authorization())} {
		a.get(r.location().String()).want(http.StatusOK)
	}
	check(t, "cookies", len(a.cookies), 2)
}

func TestOnlyABrowserLoginApproves(t *testing.T) {
	id := caller.Identity{Kind: caller.Session, User: "user-1"}
	b := newHost(t, func(c *oauthas.Config) {
		c.SignedIn = func(*http.Request) (caller.Identity, error) { return id, nil }
	}).browser("")
	page, form := b.open(authorization())
	for _, ctx := range []context.Context{
		inproc.MarkToolCall(caller.NewContext(t.Context(), id), false),
		caller.NewContext(t.Context(), caller.Identity{Kind: caller.APIKey, User: "user-1"}),
		caller.NewContext(t.Context(), caller.Identity{Kind: caller.OAuth, User: "user-1"}),
	} {
		b.send(b.request(http.MethodPost, page, form).WithContext(ctx)).want(http.StatusForbidden, "with a browser")
	}
	r := b.request(http.MethodPost, page, form)
	check(t, "delegating", must(oauthas.NewDelegate(hostTokens))(r, id), nil)
	b.send(r).want(http.StatusForbidden, "with a browser")
	for _, id.Kind = range []caller.Kind{caller.APIKey, caller.OAuth, caller.HostToken} {
		b.submit(page, form).want(http.StatusForbidden, "with a browser")
	}
	id.Kind = ""
	b.submit(page, form).want(http.StatusServiceUnavailable)
	check(t, "the fix is logged", strings.Contains(b.log.String(), "set Kind to caller.Session"), true)
	id.Kind = caller.Session
	b.submit(page, form).location()
}

func TestConsentAPI(t *testing.T) {
	const frontEnd = "https://www.example.com"
	h := newHost(t, func(c *oauthas.Config) { c.LoginURL, c.ConsentURL = "", frontEnd+"/connect" })
	b := h.browser("")
	begin := func() string {
		page := b.authorize(authorization()).location()
		check(t, "page", page.Host+page.Path, "www.example.com/connect")
		return "/oauth/authorization-requests/" + page.Query().Get("request")
	}
	answer := func(path, from string, body object) reply {
		r := h.jsonRequest(path, body)
		r.Header.Set("Origin", from)
		return b.send(r)
	}
	request := begin()
	b.get(request).want(http.StatusUnauthorized, "login_required")
	b.user = "user-1"
	c := decode[oauthas.Consent](b.get(request).want(http.StatusOK, `"redirectHostDiffers":false`))
	check(t, "consent", fmt.Sprintln(c.ClientHost, c.ClientName, c.UserName, c.Scopes),
		"app.example.org Example App USER-1 [mcp:read mcp:write]\n")

	body := object{"csrfToken": c.CSRFToken, "readOnly": true}
	answer(request+"/approve", frontEnd, object{}).want(http.StatusForbidden)
	check(t, "CORS for a stranger", answer(request+"/approve", "https://evil.example.com",
		body).want(http.StatusForbidden).Header().Get("Access-Control-Allow-Origin"), "")
	for limit, want := range map[string]string{
		`"readOnly":true,"READONLY":false`: "READONLY", `"readOnly":true,"readOnly":false`: "twice",
		`"read_only":true`: "read_only", `"readOnly":"true"`: "readOnly has the wrong type",
	} {
		r := h.jsonRequest(request+"/approve", json.RawMessage(`{"csrfToken":"`+c.CSRFToken+`",`+limit+`}`))
		r.Header.Set("Origin", frontEnd)
		b.send(r).want(http.StatusBadRequest, want)
	}
	r := answer(request+"/approve", frontEnd, body).want(http.StatusOK)
	check(t, "CORS", r.Header().Get("Access-Control-Allow-Origin")+" "+
		r.Header().Get("Access-Control-Allow-Credentials"), frontEnd+" true")
	code := h.request(http.MethodGet, decode[map[string]string](r)["redirectUrl"], nil).FormValue("code")
	check(t, "scope", h.token(with(nil, "grant_type", "authorization_code", "client_id", appID,
		"code", code, "code_verifier", verifier)).tokens().Scope, "mcp:read")
	answer(request+"/deny", frontEnd, body).want(http.StatusNotFound, "request_expired")

	request = begin()
	answer(request+"/deny", frontEnd,
		object{"csrfToken": decode[oauthas.Consent](b.get(request)).CSRFToken}).want(http.StatusOK,
		"error=access_denied")
	b.get("/oauth/consent").want(http.StatusNotFound, "404 page not found")
}

func TestOwnTemplates(t *testing.T) {
	h := newHost(t, func(c *oauthas.Config) {
		c.Name = "Tracker"
		c.ConsentTemplate = template.Must(template.New("").Parse(
			`<input name="csrf_token" value="{{.CSRFToken}}">{{.Script}}`))
		c.ErrorTemplate = template.Must(template.New("").Parse(`{{.Product}} says {{.Code}}`))
	})
	h.signIn()
	h.browser("").authorize(nil).want(http.StatusBadRequest, "Tracker says invalid_request")
}
