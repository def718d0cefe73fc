package portico_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/words"
)

func TestTheAccountPageIsMountedWhereThereIsALogin(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*portico.Config)
		path   string
		status int
	}{
		"both":         {func(*portico.Config) {}, "/mcp/account", http.StatusOK},
		"OAuth alone":  {func(c *portico.Config) { c.Keys = nil }, "/mcp/account", http.StatusOK},
		"keys alone":   {func(c *portico.Config) { c.OAuth = nil }, "/mcp/account", http.StatusOK},
		"another Path": {func(c *portico.Config) { c.Path = "/ai/" }, "/ai/account", http.StatusOK},
		"its own path": {func(c *portico.Config) { c.Account.Path = "/me" }, "/me", http.StatusOK},
		"no login": {func(c *portico.Config) { c.OAuth, c.SignedIn, c.LoginURL = nil, nil, "" },
			"/mcp/account", http.StatusNotFound},
		"turned off":     {func(c *portico.Config) { c.NoAccount = true }, "/mcp/account", http.StatusNotFound},
		"the host's own": {func(*portico.Config) {}, "/account", http.StatusNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			host := config("")
			c.change(&host)
			equal(t, send(start(t, host), http.MethodGet, c.path, "Cookie", "login=owner").Code, c.status)
		})
	}
}

func TestRevokeAllEndsSessionsAndKeysWithOrWithoutThePage(t *testing.T) {
	c := config("")
	c.NoAccount = true
	server := start(t, c)
	client, key := mcptest.SignIn(t, server, "", loggedIn), newKey(t, server, owner)
	equal(t, send(server, http.MethodGet, "/api/me", "X-API-Key", key).Code, http.StatusOK)
	equal(t, server.RevokeAll(t.Context(), "", "owner"), nil)
	contains(t, client.CallError("get_me", nil), "sign in again")
	equal(t, send(server, http.MethodGet, "/api/me", "X-API-Key", key).Code, http.StatusUnauthorized)
}

func TestEveryPageSpeaksTheOneCatalogue(t *testing.T) {
	c := config("")
	c.Words = words.Catalog{Languages: map[string]words.Set{"de": {}}}
	server := start(t, c)
	for _, path := range []string{"/mcp/account", "/oauth/consent", "/mcp/approve"} {
		page := send(server, http.MethodGet, path, "Cookie", "login=owner", "Accept-Language", "de")
		contains(t, page.Body.String(), `<html lang="de"`)
	}

	c.Words.Languages["de"]["nothing"] = "nichts"
	_, err := portico.New(c)
	equal(t, strings.Count(fmt.Sprint(err), `"nothing" is not the key of a word`), 1)
}

func TestAPageThatHidesAnotherIsAFault(t *testing.T) {
	for want, change := range map[string]func(*portico.Config){
		"Account.Path and Path are both /mcp":                  func(c *portico.Config) { c.Account.Path = "/mcp/" },
		"Account.Path and LoginURL are both /login":            func(c *portico.Config) { c.Account.Path = "/login" },
		"Approval.Path and Account.Path are both /mcp/account": func(c *portico.Config) { c.Approval.Path = "/mcp/account" },
	} {
		c := config("")
		c.LoginURL = "/login?next={return}"
		change(&c)
		_, err := portico.New(c)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestALimitedLoginGrantsNothing(t *testing.T) {
	c := config("")
	c.SignedIn = func(*http.Request) (caller.Identity, error) {
		return caller.Identity{Kind: caller.Session, User: "owner", Narrowed: true, Permissions: []string{"read"}}, nil
	}
	server := start(t, c)
	for _, path := range []string{"/oauth/consent", "/mcp/account", "/mcp/account/api", "/mcp/approve"} {
		page := send(server, http.MethodGet, path)
		equal(t, page.Code, http.StatusForbidden)
		contains(t, page.Body.String(), "limited")
	}
}
