package account_test

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/portico/portico/account"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

const (
	origin   = "https://api.example.com"
	pagePath = "/mcp/account"
	// The example in RFC 7636, appendix B.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

var errDown = errors.New("secret detail of an outage")

// A flakyStore cannot list keys while down is set, and goes down after saving one if fragile is.
type flakyStore struct {
	*memstore.Store
	down, fragile bool
}

func (s *flakyStore) ListKeys(ctx context.Context, tenant, owner string) ([]apikey.Record, error) {
	if s.down {
		return nil, errDown
	}
	return s.Store.ListKeys(ctx, tenant, owner)
}

func (s *flakyStore) CreateKey(ctx context.Context, r apikey.Record) error {
	if s.fragile {
		s.down = true
	}
	return s.Store.CreateKey(ctx, r)
}

// A host is one replica.
type host struct {
	t *testing.T
	*account.Server
	store   *flakyStore
	config  account.Config
	handler http.Handler
}

func directory(_ context.Context, _, user string) (caller.Account, error) {
	permissions := []string{"issues:read", "issues:write"}
	if user == "root" {
		permissions = []string{caller.All}
	}
	return caller.Account{Active: user != "disabled", Name: strings.ToUpper(user), Permissions: permissions}, nil
}

func signedIn(r *http.Request) (caller.Identity, error) {
	user, tenant, _ := strings.Cut(r.Header.Get("Test-User"), "@")
	return caller.Identity{Kind: caller.Session, User: user, Tenant: tenant}, nil
}

func newHost(t *testing.T, changes ...func(*account.Config)) *host {
	return newReplica(t, &flakyStore{Store: memstore.New()}, changes...)
}

// newReplica applies the changes twice: for the settings that the parts share, and once it has made the parts.
func newReplica(t *testing.T, store *flakyStore, changes ...func(*account.Config)) *host {
	c := account.Config{
		Name: "My Tracker", PublicURL: origin, Directory: caller.DirectoryFunc(directory), SignedIn: signedIn,
		LoginURL: "/login", Logger: slog.New(slog.DiscardHandler),
	}
	for _, change := range changes {
		change(&c)
	}
	secrets := strings.Repeat("s", 32)
	oauth := must(oauthas.New(oauthas.Config{
		PublicURL: c.PublicURL, Secrets: secrets, Store: store, Directory: c.Directory, SignedIn: signedIn,
		LoginURL: "/login", Logger: c.Logger, TenantFromLogin: c.TenantFromLogin, Registration: true,
		Clients: []cimd.Client{{ID: "cli", Name: "Acme <CLI>", RedirectURIs: []string{"http://127.0.0.1/back"}}},
	}))
	keys := must(apikey.New(apikey.Config{
		Store: store, Secrets: secrets, Directory: c.Directory, TenantFromKey: c.TenantFromLogin,
	}))
	t.Cleanup(func() { oauth.Close(); keys.Close() })
	c.OAuth, c.Keys = oauth, keys
	for _, change := range changes {
		change(&c)
	}
	server := must(account.New(c))
	return &host{t: t, Server: server, store: store, config: c, handler: oauth.Wrap(server)}
}

func (h *host) RevokeAll(ctx context.Context, tenant, user string) error {
	return account.RevokeAll(ctx, h.config.OAuth, h.config.Keys, tenant, user)
}

// accepts reports whether a key or an access token works.
func (h *host) accepts(token string) bool {
	r := httptest.NewRequest(http.MethodPost, h.config.PublicURL+"/mcp", nil)
	r.Header.Set("Authorization", "Bearer "+token)
	var authenticator caller.Authenticator = h.config.OAuth
	if strings.HasPrefix(token, apikey.Prefix) {
		authenticator = h.config.Keys
	}
	_, err := authenticator.Authenticate(r)
	return err == nil
}

type browser struct {
	*host
	user    string
	header  http.Header
	cookies map[string]string
}

func (h *host) browser(user string) *browser {
	return &browser{h, user, http.Header{"Origin": {origin}}, map[string]string{}}
}

type reply struct {
	t *testing.T
	*httptest.ResponseRecorder
}

// send makes a request like "GET /mcp/account". A body that starts with a brace is JSON, and any other is a form.
func (b *browser) send(request, body string) reply {
	method, target, _ := strings.Cut(request, " ")
	if strings.HasPrefix(target, "/") {
		target = b.config.PublicURL + target
	}
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/json")
	}
	r.Header.Set("Test-User", b.user)
	maps.Copy(r.Header, b.header)
	for name, value := range b.cookies {
		r.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	b.handler.ServeHTTP(w, r)
	for _, line := range w.Header().Values("Set-Cookie") {
		if c := must(http.ParseSetCookie(line)); b.cookies[c.Name] != c.Value {
			b.cookies[c.Name] = c.Value
		}
	}
	return reply{b.t, w}
}

func (b *browser) open() reply {
	b.t.Helper()
	return b.send("GET "+pagePath, "").want(http.StatusOK)
}

// post sends a form from the page, as it was when it was shown.
func (b *browser) post(page reply, fields string) reply {
	b.t.Helper()
	return b.send("POST "+pagePath, "csrf_token="+page.field("csrf_token")+"&"+fields)
}

func (b *browser) create(page reply, fields string) reply {
	b.t.Helper()
	return b.post(page, "create_key="+page.field("create_key")+"&"+fields)
}

func (b *browser) newKey(name string) string {
	b.t.Helper()
	return b.create(b.open(), "scope=all&days=never&name="+url.QueryEscape(name)).newKey()
}

// connect signs the pre-registered client in, from a port, and returns its access token.
func (b *browser) connect(port string) string {
	b.t.Helper()
	const client = "client_id=cli&redirect_uri=http://127.0.0.1:"
	consent := b.send("GET /oauth/authorize?response_type=code&code_challenge_method=S256&code_challenge="+challenge+
		"&"+client+port+"/back", "").Header().Get("Location")
	back := b.send("POST "+consent, "decision=approve&csrf_token="+b.send("GET "+consent, "").field("csrf_token"))
	code := must(url.Parse(back.Header().Get("Location"))).Query().Get("code")
	tokens := b.send("POST /oauth/token",
		"grant_type=authorization_code&code="+code+"&code_verifier="+verifier+"&"+client+port+"/back")
	return decode[struct {
		Access string `json:"access_token"`
	}](tokens.want(http.StatusOK)).Access
}

func (b *browser) overview() account.Overview {
	b.t.Helper()
	return decode[account.Overview](b.send("GET "+pagePath+"/api", "").want(http.StatusOK))
}

var markup = regexp.MustCompile(`(?s)<style.*?</style>|<script.*?</script>|<[^>]*>`)

// text is what a reader sees.
func (r reply) text() string {
	return html.UnescapeString(markup.ReplaceAllString(r.Body.String(), ""))
}

func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	for _, text := range append(texts, "") {
		if r.Code != status || !strings.Contains(r.text(), text) || strings.Contains(r.text(), errDown.Error()) {
			r.t.Fatalf("want %d with %q, got %d: %s", status, text, r.Code, strings.Join(strings.Fields(r.text()), " "))
		}
	}
	return r
}

func (r reply) find(pattern string) string {
	r.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(r.Body.String())
	if match == nil {
		r.t.Fatalf("no %s in %d %s", pattern, r.Code, strings.Join(strings.Fields(r.text()), " "))
	}
	return match[1]
}

func (r reply) field(name string) string {
	r.t.Helper()
	return r.find(`name="` + name + `" value="([^"]*)"`)
}

func (r reply) newKey() string {
	r.t.Helper()
	return r.find(`id="new-key"[^>]*>([^<]+)`)
}

func decode[T any](r reply) (v T) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body.Bytes(), &v); err != nil {
		r.t.Fatalf("%v: %s", err, r.Body)
	}
	return v
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
