//go:build linux

package subpath

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

const callback = "http://127.0.0.1/callback" // the code is read from the redirect, so nothing is sent here

// newReader returns a host whose login cookie has the path /reader. Its API strips base.
func newReader(t *testing.T, origin, base string) http.Handler {
	mux, cat := http.NewServeMux(), toolcatalog.New()
	mux.HandleFunc("GET /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "login", Value: "owner", Path: "/reader"})
		http.Redirect(w, r, oauthas.ReturnURL(r.FormValue("return_to")), http.StatusSeeOther)
	})
	mux.HandleFunc(cat.Toolset("me").HandleFunc("GET /api/me", func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		fmt.Fprint(w, id.User, " at ", r.RequestURI)
	}, toolcatalog.Tool{Name: "get_me", Description: "Says who is calling.", Output: ""}))
	srv, err := portico.New(portico.Config{
		Name: "Reader", PublicURL: origin + "/reader", Catalog: cat, API: http.StripPrefix(base, mux), Mux: mux,
		Store: memstore.New(), Secrets: "0123456789abcdef0123456789abcdef", Logger: slog.New(slog.DiscardHandler),
		OAuth: &oauthas.Config{Registration: true}, LoginURL: "/login",
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true}, nil
		}),
		SignedIn: func(r *http.Request) (id caller.Identity, _ error) {
			if cookie, err := r.Cookie("login"); err == nil {
				id = caller.Identity{Kind: caller.Session, User: cookie.Value}
			}
			return id, nil
		},
	})
	check(t, err)
	t.Cleanup(func() { srv.Close() })
	return srv
}

// startNginx runs the block in docs/setup.md, and answers 404 for every other path.
func startNginx(t *testing.T, address, upstream string, strips bool) {
	page, err := os.ReadFile("../../../docs/setup.md")
	check(t, err)
	locations, dir := first(t, "(?s)```nginx\n(.*?)```", string(page)), t.TempDir()
	if strips {
		locations = strings.Replace(locations, "http://app;", "http://app/;", 1)
	}
	config := "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\nhttp {\naccess_log off;\n"
	for _, module := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += fmt.Sprintf("%s_temp_path %s;\n", module, dir)
	}
	config += fmt.Sprintf("upstream app { server %s; }\nserver {\nlisten %s;\nlocation / { return 404; }\n%s}\n}\n",
		upstream, address, locations)
	file := filepath.Join(dir, "nginx.conf")
	check(t, os.WriteFile(file, []byte(config), 0o600))
	nginx := exec.Command(daemon.Find(t, "nginx", "/usr/sbin/nginx"), "-p", dir, "-c", file, "-e", "stderr")
	daemon.Start(t, nginx, syscall.SIGKILL).Await(func(string) bool {
		res, err := http.Get("http://" + address)
		return err == nil && res.Body.Close() == nil
	})
}

// approve follows the redirects through the login to the consent page, and submits its form.
func approve(t *testing.T, origin, authorizeURL string) (*auth.AuthorizationResult, error) {
	jar, _ := cookiejar.New(nil) // never fails
	browser := http.Client{Jar: jar, CheckRedirect: func(r *http.Request, via []*http.Request) error {
		if strings.HasPrefix(r.URL.String(), callback) {
			return http.ErrUseLastResponse
		}
		if len(via) > 5 {
			return errors.New("sign-in loops")
		}
		return nil
	}}
	res, err := browser.Get(authorizeURL)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	page, _ := io.ReadAll(res.Body)
	answer, err := browser.PostForm(origin+first(t, `<form[^>]* action="([^"]+)"`, string(page)), url.Values{
		"csrf_token": {first(t, `name="csrf_token" value="([^"]+)"`, string(page))}, "decision": {"approve"},
	})
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	back, err := answer.Location()
	if err != nil {
		return nil, fmt.Errorf("approving got %s: %w", answer.Status, err)
	}
	query := back.Query()
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}

func TestTheSDKSignsInUnderASubPathThroughNginx(t *testing.T) {
	for name, base := range map[string]string{"kept": "/reader", "stripped": ""} {
		t.Run(name, func(t *testing.T) {
			address := fmt.Sprint("127.0.0.1:", daemon.Port(t))
			origin := "http://" + address
			app := httptest.NewServer(newReader(t, origin, base))
			defer app.Close()
			startNginx(t, address, app.Listener.Addr().String(), base == "")

			oauth, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
				RedirectURL: callback,
				DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
					Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "SDK", RedirectURIs: []string{callback}},
				},
				AuthorizationCodeFetcher: func(
					_ context.Context, a *auth.AuthorizationArgs,
				) (*auth.AuthorizationResult, error) {
					return approve(t, origin, a.URL)
				},
			})
			check(t, err)
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "0"}, nil).Connect(t.Context(),
				&mcp.StreamableClientTransport{Endpoint: origin + "/reader/mcp?toolsets=me", OAuthHandler: oauth}, nil)
			check(t, err)
			defer session.Close()
			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "get_me"})
			check(t, err)
			if got, want := result.Content[0].(*mcp.TextContent).Text, "owner at "+base+"/api/me"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func first(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("nothing matches %s in: %.2000s", pattern, text)
	}
	return match[1]
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
