package oauthas_test

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"

	"github.com/portico/portico/caller"
)

// The steps of the flow, as a browser and a client take them.

func authorization(pairs ...string) url.Values {
	return with(with(nil, "response_type", "code", "client_id", appID, "redirect_uri", appReturn, "state", "xyz",
		"code_challenge", challenge, "code_challenge_method", "S256"), pairs...)
}

type browser struct {
	*host
	user    string
	cookies map[string]string
}

func (h *host) browser(user string) *browser { return &browser{h, user, map[string]string{}} }

func (b *browser) send(r *http.Request) reply {
	r.Header.Set("Test-User", b.user)
	for name, value := range b.cookies {
		r.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	got := b.do(r)
	for _, line := range got.Header().Values("Set-Cookie") {
		c := must(http.ParseSetCookie(line))
		b.cookies[c.Name] = c.Value
	}
	return got
}

func (b *browser) get(target string) reply { return b.send(b.request(http.MethodGet, target, nil)) }

func (b *browser) authorize(params url.Values) reply {
	return b.get(b.prefix() + "/authorize?" + params.Encode())
}

var csrfField = regexp.MustCompile(`name="csrf_token" value="([^"]+)"`)

// open shows the consent page, and returns its URL and a form that approves.
func (b *browser) open(params url.Values) (string, url.Values) {
	b.t.Helper()
	page := b.authorize(params).location().String()
	html := b.get(page).want(http.StatusOK, "csrf_token").Body.String()
	return page, with(nil, "csrf_token", csrfField.FindStringSubmatch(html)[1], "decision", "approve")
}

func (b *browser) submit(page string, form url.Values) reply {
	r := b.request(http.MethodPost, page, form)
	r.Header.Set("Origin", b.origin)
	return b.send(r)
}

// approve has user-1 approve, and returns the form that redeems the code.
func (h *host) approve(params url.Values, answers ...string) url.Values {
	h.t.Helper()
	b := h.browser("user-1")
	page, form := b.open(params)
	back := b.submit(page, with(form, answers...)).location().Query()
	check(h.t, "iss", back.Get("iss"), h.origin)
	check(h.t, "state", back.Get("state"), params.Get("state"))
	check(h.t, "state is returned", back.Has("state"), params.Has("state"))
	return with(nil, "grant_type", "authorization_code", "code", back.Get("code"), "code_verifier", verifier,
		"client_id", params.Get("client_id"), "redirect_uri", params.Get("redirect_uri"))
}

type tokens struct {
	Access    string `json:"access_token"`
	Refresh   string `json:"refresh_token"`
	Type      string `json:"token_type"`
	Scope     string `json:"scope"`
	ExpiresIn int    `json:"expires_in"`
}

func (r reply) tokens() tokens {
	r.t.Helper()
	return decode[tokens](r.want(http.StatusOK, "access_token", "refresh_token"))
}

func (h *host) token(form url.Values) reply { return h.post(h.prefix()+"/token", form) }

func (h *host) signIn(pairs ...string) tokens {
	h.t.Helper()
	return h.token(h.approve(authorization(pairs...))).tokens()
}

func refreshing(token string, pairs ...string) url.Values {
	return with(with(nil, "grant_type", "refresh_token", "refresh_token", token, "client_id", appID), pairs...)
}

func (h *host) refresh(token string, pairs ...string) reply {
	return h.token(refreshing(token, pairs...))
}

func (h *host) revoke(token string, pairs ...string) reply {
	return h.post("/oauth/revoke", with(with(nil, "token", token, "client_id", appID), pairs...))
}

func (h *host) register(metadata object) string {
	h.t.Helper()
	return decode[object](h.do(h.jsonRequest("/oauth/register",
		metadata)).want(http.StatusCreated))["client_id"].(string)
}

func (h *host) authenticate(token string) (caller.Identity, error) {
	r := h.request(http.MethodPost, "/mcp", nil)
	r.Header.Set("Authorization", "Bearer "+token)
	return h.Authenticate(r)
}

// An Authenticator's four answers.
const accepted, notMine, refused, failed = "accepted", "not mine", "refused", "failed"

func (h *host) wantToken(token, want string) {
	h.t.Helper()
	_, err := h.authenticate(token)
	_, isRefusal := errors.AsType[*caller.RefusedError](err)
	if !map[string]bool{accepted: err == nil, notMine: errors.Is(err, caller.ErrNotMine), refused: isRefusal,
		failed: err != nil && !isRefusal && !errors.Is(err, caller.ErrNotMine)}[want] {
		h.t.Fatalf("the access token should be %s, got %v", want, err)
	}
}

func (h *host) wantSessions(n int) {
	h.t.Helper()
	check(h.t, "live sessions", len(must(h.Sessions(h.t.Context(), "", "user-1"))), n)
}
