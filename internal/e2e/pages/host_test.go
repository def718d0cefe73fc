package pages_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"html/template"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/portico/portico/account"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/words"
)

const (
	// The document is pinned, and only its loopback redirect is ever followed.
	clientID = "https://assistant.example.com/client.json"
	document = `{"client_id":"` + clientID + `","client_name":"Example Assistant","redirect_uris":[
		"https://assistant.example.com/callback","https://relay.example.net/callback","http://127.0.0.1/callback"]}`
	// The example in RFC 7636, appendix B.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

// persian is a part of a translation, so that the rest falls back.
var persian = words.Set{
	"page.signed_in_as": "واردشده با", "page.switch": "تغییر حساب",
	"consent.heading":      "**{app}** می\u200cخواهد از حساب {product} شما استفاده کند",
	"consent.calls_itself": "خود را «{name}» می\u200cنامد.", "consent.destination": "مقصد دسترسی",
	"consent.access": "کارهای مجاز", "consent.write": "خواندن و تغییر", "consent.read": "فقط خواندن",
	"consent.approve": "تأیید", "consent.deny": "رد", "consent.ended.title": "این درخواست پایان یافته است",
	"account.title": "برنامه\u200cها و کلیدها", "account.apps": "برنامه\u200cهای متصل", "account.revoke": "لغو",
	"account.last_used": "آخرین استفاده", "account.copy": "کپی", "account.form_name": "نام",
}

// A flakyStore fails its reads while down is set.
type flakyStore struct {
	*memstore.Store
	down atomic.Bool
}

func (s *flakyStore) Request(ctx context.Context, id string) (oauthas.Request, error) {
	if s.down.Load() {
		return oauthas.Request{}, errors.New("connection refused")
	}
	return s.Store.Request(ctx, id)
}

func (s *flakyStore) Sessions(ctx context.Context, tenant, user string) ([]oauthas.Session, error) {
	if s.down.Load() {
		return nil, errors.New("connection refused")
	}
	return s.Store.Sessions(ctx, tenant, user)
}

// A host has a login, OAuth, keys and an account page, and a client that waits on loopback.
type host struct {
	tab
	url, callback string
	store         *flakyStore
	oauth         *oauthas.Server
	keys          *apikey.Manager
	client        *http.Client
	template      *template.Template
	posts         atomic.Int32 // to Portico's pages
	logins        atomic.Int32 // changing it expires every login
}

// start serves a host at a URL like http://127.0.0.1:port + path, and signs a tab in to it as user-1.
func start(t *testing.T, scheme, path string, changes ...func(*host)) *host {
	h := &host{tab: newTab(t), store: &flakyStore{Store: memstore.New()}}
	server := httptest.NewUnstartedServer(nil)
	h.url = scheme + "://" + server.Listener.Addr().String() + path
	for _, change := range changes {
		change(h)
	}
	pages := h.newPages()

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+path+"/login", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post"><input type="hidden" name="return_to" value="%s">
			<button id="user-1" name="user" value="user-1">1</button>
			<button id="user-2" name="user" value="user-2">2</button>
			<button id="banned" name="user" value="banned">3</button></form>`,
			html.EscapeString(r.FormValue("return_to")))
	})
	mux.HandleFunc("POST "+path+"/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: h.loginCookie(), Value: r.FormValue("user"), Path: path + "/"})
		http.Redirect(w, r, oauthas.ReturnURL(r.FormValue("return_to")), http.StatusSeeOther)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "/token") {
			h.posts.Add(1)
		}
		pages.ServeHTTP(w, r)
	})
	server.Config.Handler = mux
	if scheme == "https" {
		server.StartTLS()
	} else {
		server.Start()
	}
	client := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html>The client")
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		client.CloseClientConnections()
		client.Close()
	})
	h.client, h.callback = server.Client(), client.URL+"/callback"

	h.open(h.url + "/mcp/account")
	h.follow("#user-1")
	return h
}

func (h *host) loginCookie() string { return fmt.Sprint("login", h.logins.Load()) }

func (h *host) newPages() http.Handler {
	directory := caller.DirectoryFunc(func(_ context.Context, _, user string) (caller.Account, error) {
		permissions := []string{"issues:read", "issues:write", "activity:read"}
		return caller.Account{Active: true, Name: user + "@example.com", Permissions: permissions}, nil
	})
	signedIn := func(r *http.Request) (caller.Identity, error) {
		cookie, err := r.Cookie(h.loginCookie())
		if err != nil {
			return caller.Identity{}, caller.ErrNotMine
		}
		return caller.Identity{Kind: caller.Session, User: cookie.Value}, nil
	}
	secrets, log := strings.Repeat("s", 32), slog.New(slog.DiscardHandler)
	catalog := words.Catalog{Languages: map[string]words.Set{"fa": persian}}
	resolver, err := cimd.New(cimd.Config{Pinned: []json.RawMessage{[]byte(document)}})
	h.must(err)
	h.oauth, err = oauthas.New(oauthas.Config{
		Name: "Tracker", PublicURL: h.url, Secrets: secrets, Store: h.store, Directory: directory, SignedIn: signedIn,
		LoginURL: "/login", Resolver: resolver, Registration: true, Words: catalog, Logger: log,
		Clients: []cimd.Client{
			{ID: "cli", Name: "Acme CLI", RedirectURIs: []string{"http://127.0.0.1/callback"}},
		},
		ConsentTemplate: h.template,
		Allow: func(_ context.Context, g oauthas.Grant) error {
			if g.User == "banned" {
				return caller.Refuse("Your plan does not include apps.")
			}
			return nil
		},
	})
	h.must(err)
	h.keys, err = apikey.New(apikey.Config{Store: h.store, Secrets: secrets, Directory: directory})
	h.must(err)
	page, err := account.New(account.Config{
		Name: "Tracker", PublicURL: h.url, OAuth: h.oauth, Keys: h.keys, Directory: directory, SignedIn: signedIn,
		LoginURL: "/login", Words: catalog, Logger: log,
	})
	h.must(err)
	return h.oauth.Wrap(page)
}

// registered returns the id of a client that registered itself with the name.
func (h *host) registered(name string) string {
	body, err := json.Marshal(map[string]any{"n": name, "r": []string{"http://127.0.0.1/callback"}})
	h.must(err)
	return "reg_" + base64.RawURLEncoding.EncodeToString(body)
}

func (h *host) authorizeURL(client, redirect, scope string) string {
	return h.url + "/oauth/authorize?" + url.Values{
		"response_type": {"code"}, "client_id": {client}, "redirect_uri": {redirect}, "scope": {scope},
		"code_challenge": {challenge}, "code_challenge_method": {"S256"},
	}.Encode()
}

// ask opens a client's consent page.
func (h *host) ask(client string) { h.open(h.authorizeURL(client, h.callback, "")) }

// redeem is the client's part, once the browser has reached it. It returns the user and whether they gave write access.
func (h *host) redeem(client string) string {
	h.Helper()
	h.shows("The client")
	res, err := h.client.PostForm(h.url+"/oauth/token", url.Values{
		"grant_type": {"authorization_code"}, "client_id": {client}, "code_verifier": {verifier},
		"redirect_uri": {h.callback}, "code": {h.eval(`new URL(location).searchParams.get("code")`)},
	})
	h.must(err)
	defer res.Body.Close()
	var tokens struct {
		Access string `json:"access_token"`
	}
	h.must(json.NewDecoder(res.Body).Decode(&tokens))
	id, err := h.oauth.Authenticate(h.bearer(tokens.Access))
	h.must(err)
	return fmt.Sprint(id.User, " writes: ", id.CanWrite)
}

func (h *host) bearer(token string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, h.url+"/mcp", nil)
	r.Header.Set("Authorization", "Bearer "+token)
	return r
}

// connect approves a client and redeems its code.
func (h *host) connect(client string) {
	h.Helper()
	h.ask(client)
	h.follow("#approve")
	h.redeem(client)
}
