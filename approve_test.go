package portico_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

// confirming describes a host whose one write needs confirming, and counts its runs.
func confirming(rule *toolcatalog.Confirmation) (c portico.Config, runs *int) {
	c, runs = config(""), new(0)
	c.Mux.HandleFunc(c.Catalog.Toolset("notes").HandleFunc("DELETE /api/notes", func(w http.ResponseWriter, _ *http.Request) {
		*runs++
		fmt.Fprint(w, "Cleared.")
	}, toolcatalog.Tool{Name: "clear_notes", Title: "Clear <all> notes", Description: "Deletes every note.", Output: ""}))
	c.Endpoint.ConfirmDestructive = rule
	return c, runs
}

func TestATestApprovesAndDeclinesInALine(t *testing.T) {
	for _, inBrowser := range []bool{false, true} {
		c, runs := confirming(&toolcatalog.Confirmation{InBrowser: inBrowser})
		c.Path, c.Endpoint.Limits.ConfirmWait = "/agents", time.Nanosecond
		server := start(t, c)
		withKey := mcptest.ConnectWithToken(t, server, "", newKey(t, server, owner))
		withKey.Browser = loggedIn
		for i, client := range []*mcptest.Client{mcptest.SignIn(t, server, "", loggedIn), withKey} {
			contains(t, client.CallError("clear_notes", nil), origin+"/agents/approve?request=")
			contains(t, client.Decline("clear_notes", nil), "Clear <all> notes")
			equal(t, *runs, i)
			var reply string
			client.Approve("clear_notes", nil, &reply)
			equal(t, reply, "Cleared.")
			equal(t, *runs, i+1)
		}
	}
}

func TestAConfirmationNeedsAStore(t *testing.T) {
	c, _ := confirming(&toolcatalog.Confirmation{})
	c.Store, c.OAuth, c.Keys, c.Auth = nil, nil, nil, []caller.Authenticator{caller.Bearer(nil)}
	_, err := portico.New(c)
	contains(t, fmt.Sprint(err), "clear_notes", "give portico.New a Store and Secrets")
}
