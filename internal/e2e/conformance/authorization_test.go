//go:build linux

package conformance

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/internal/plainclient"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

// The two scenarios are the same for every protocol version.
func TestAuthorizationServer(t *testing.T) {
	port := daemon.Port(t)
	suiteOrigin := fmt.Sprintf("http://127.0.0.1:%d", port)
	site := httptest.NewUnstartedServer(nil)
	t.Cleanup(site.Close)
	var err error
	site.Config.Handler, err = oauthas.New(oauthas.Config{
		PublicURL: "http://" + site.Listener.Addr().String(), Secrets: rand.Text() + rand.Text(), Store: memstore.New(), LoginURL: "/login",
		Clients: []cimd.Client{{ID: "suite", Name: "Suite", RedirectURIs: []string{suiteOrigin + "/callback"}}},
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true}, nil
		}),
		SignedIn: func(*http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: "owner"}, nil
		},
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	check(t, err)
	site.Start()

	// The suite prints a URL for a person to open, and waits for the redirect.
	suite := startSuite(t, "authorization", "--url", site.URL, "--client-id", "suite", "--resource", site.URL+"/mcp", "--port", strconv.Itoa(port))
	suite.Await(func(output string) bool { return strings.Contains(output, "Callback server started") })
	browser := plainclient.Client{HTTP: site.Client(), Origin: site.URL}.Browser()
	callback, err := browser.Approve(t.Context(), regexp.MustCompile(`http\S+/oauth/authorize\?\S+`).FindString(suite.Output()))
	check(t, err)
	browser.Origin, browser.Header = suiteOrigin, http.Header{"Connection": {"close"}}
	_, err = browser.Get(t.Context(), callback.RequestURI())
	check(t, err)

	for _, scenario := range []string{"authorization-server-metadata-endpoint", "authorization-code-grant"} {
		t.Run(scenario, func(t *testing.T) { suite.judge(t, scenario) })
	}
}
