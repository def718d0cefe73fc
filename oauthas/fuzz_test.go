package oauthas_test

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/redirect"
	"github.com/portico/portico/oauthas"
)

func fuzzHost(f *testing.F) *host {
	return newHost(f, unlimited, func(c *oauthas.Config) { c.Logger = slog.New(slog.DiscardHandler) })
}

// in returns h for one run of a fuzz target.
func (h *host) in(t *testing.T) *host {
	run := *h
	run.t = t
	return &run
}

func (h *host) rawPost(path, contentType, body string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, h.origin+path, strings.NewReader(body))
	r.Header.Set("Content-Type", contentType)
	return r
}

// No query makes the server redirect anywhere but to its own consent page.
func FuzzAuthorize(f *testing.F) {
	h := fuzzHost(f)
	f.Add(authorization("resource", origin+"/mcp?x", "scope", "mcp:read").Encode())
	f.Add(authorization("client_id", h.register(object{"redirect_uris": loopbackCallbacks}),
		"redirect_uri", "http://localhost:1/callback").Encode())
	f.Add("client_id=reg_e30&state=%00&a;b=%zz")
	f.Fuzz(func(t *testing.T, query string) {
		b := h.in(t).browser("user-1")
		r := b.request(http.MethodGet, "/oauth/authorize", nil)
		r.URL.RawQuery = query
		got := b.send(r)
		if got.Code != http.StatusSeeOther {
			got.want(got.Code, "<main>")
			// 503 for a document that is not published
			check(t, "status", got.Code == 400 || got.Code == 413 || got.Code == 503, true)
			return
		}
		page := got.location().String()
		check(t, page, strings.HasPrefix(page, origin+"/oauth/consent?request="), true)
		token := csrfField.FindStringSubmatch(b.get(page).want(http.StatusOK).Body.String())[1]
		back := b.submit(page, with(nil, "csrf_token", token)).want(http.StatusSeeOther).Header().Get("Location")
		asked := r.URL.Query().Get("redirect_uri")
		check(t, back, strings.HasPrefix(back, asked) && redirect.Check(asked) == nil, true)
	})
}

// Without a secret, no request gets a token, ends a session or looks like an outage.
func FuzzTokenAndRevoke(f *testing.F) {
	h := fuzzHost(f)
	got := h.signIn()
	f.Add(refreshing(got.Refresh[:len(got.Refresh)-20]).Encode(), "")
	f.Add(with(nil, "token", got.Access[:len(got.Access)-20]).Encode(), "Basic YTo=")
	f.Add(with(nil, append(signed(appID, nil), "grant_type", "authorization_code", "code", "x")...).Encode(),
		"Basic JXo6")
	f.Fuzz(func(t *testing.T, body, header string) {
		h := h.in(t)
		for _, path := range []string{"/oauth/token", "/oauth/revoke"} {
			r := h.rawPost(path, "application/x-www-form-urlencoded", body)
			r.Header.Set("Authorization", header)
			if answer := h.do(r); path == "/oauth/token" || answer.Code != http.StatusOK {
				check(t, answer.Body.String(), answer.Code/100 == 4 && decode[object](answer)["error"] != nil, true)
			}
		}
		h.wantToken(got.Access, accepted)
	})
}

// An assertion is read only once the refresh token is genuine, so it has a target of its own.
func FuzzAssertion(f *testing.F) {
	h := fuzzHost(f)
	h.signingClient(appID, appReturn)
	assertion := signed(appID, nil)
	got := h.token(with(h.approve(authorization()), assertion...)).tokens()
	f.Add(assertion[3])
	f.Add("eyJhbGciOiJFZERTQSIsImtpZCI6N30.e30.AA")
	f.Fuzz(func(t *testing.T, text string) {
		answer := h.in(t).refresh(got.Refresh, assertion[0], assertion[1], assertion[2], text)
		check(t, answer.Body.String(), answer.Code/100, 4)
	})
}

// Only the token that was issued is accepted, and nothing else is an outage.
func FuzzAccessToken(f *testing.F) {
	h := fuzzHost(f)
	got := h.signIn()
	f.Add(got.Access)
	f.Add(got.Access + "=")
	f.Add("eyJ0eXAiOltdLCJhbGciOiJIUzI1NiJ9.bnVsbA.")
	f.Fuzz(func(t *testing.T, token string) {
		if strings.ContainsAny(token, "\r\n") {
			t.Skip("no header can hold this")
		}
		_, err := h.authenticate(token)
		genuine := strings.TrimSpace(token) == got.Access
		check(t, "accepted", err == nil, genuine)
		_, isRefusal := errors.AsType[*caller.RefusedError](err)
		check(t, "an answer other than an outage", genuine || isRefusal || errors.Is(err, caller.ErrNotMine), true)
	})
}

// A client that registered can use each URI that it was given.
func FuzzRegister(f *testing.F) {
	h := fuzzHost(f)
	f.Add(`{"client_name":"A\u202e","redirect_uris":["javascript:x","cursor://a/b?c&d","http://[::1]:1/"]}`)
	f.Add("\ufeff" + `{"redirect_uris":[null,"https://a.example/"]}`)
	f.Add(`{"redirect_uris":{}}`)
	f.Fuzz(func(t *testing.T, body string) {
		h := h.in(t)
		answer := h.do(h.rawPost("/oauth/register", "application/json", body))
		if answer.Code != http.StatusCreated {
			check(t, answer.Body.String(), answer.Code/100 == 4 && json.Valid(answer.Body.Bytes()), true)
			return
		}
		client := decode[object](answer)
		for _, uri := range client["redirect_uris"].([]any) {
			h.browser("").authorize(authorization("client_id", client["client_id"].(string),
				"redirect_uri", uri.(string))).location()
		}
	})
}

// Nothing but the page's own token answers a request.
func FuzzConsent(f *testing.F) {
	b := fuzzHost(f).browser("user-1")
	page, _ := b.open(authorization())
	handle := must(url.Parse(page)).Query().Get("request")
	f.Add("decision=approve&csrf_token=")
	f.Add(`{"csrfToken":"","readOnly":1}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, path := range []string{"/oauth/consent?request=" + handle,
			"/oauth/authorization-requests/" + handle + "/approve"} {
			check(t, "status", b.send(b.rawPost(path, "application/x-www-form-urlencoded", body)).Code/100, 4)
		}
	})
}

// Whatever ReturnURL lets through stays on the site, in a browser and through http.Redirect.
func FuzzReturnURL(f *testing.F) {
	for target, want := range map[string]bool{
		"/": true, "/a/b/": true, "/oauth/consent?request=a&b=//c#d": true, "/a%20b?next=../x": true,
		"": false, "a": false, "//evil.example": false, "///evil.example": false, `/\evil.example`: false,
		"/\t/evil.example": false, "https://evil.example": false,
		"/.//evil.example": false, "/a/..//evil.example": false, "/%2e//evil.example": false,
		`/a#/../\evil.example`: false, `/#\/../\x`: false, "javascript:alert(1)": false,
	} {
		check(f, target, oauthas.ReturnURL(target) == target, want)
		f.Add(target)
	}
	f.Fuzz(func(t *testing.T, target string) {
		safe := oauthas.ReturnURL(target)
		w := httptest.NewRecorder()
		http.Redirect(w, httptest.NewRequest(http.MethodPost, "/login", nil), safe, http.StatusSeeOther)
		for _, location := range []string{safe, w.Header().Get("Location")} {
			asBrowserReads := strings.NewReplacer(`\`, "/", "\t", "", "\n", "", "\r", "").Replace(location)
			check(t, location, strings.HasPrefix(asBrowserReads, "/") && !strings.HasPrefix(asBrowserReads, "//"), true)
		}
	})
}
