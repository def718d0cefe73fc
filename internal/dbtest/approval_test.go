package dbtest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico"
	"github.com/portico/portico/approval"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/store/storetest"
	"github.com/portico/portico/toolcatalog"
)

func TestApprovals(t *testing.T) {
	eachDatabase(t, func(t *testing.T, open func(*testing.T) *sqlstore.Store) {
		storetest.Approvals(t, func(t *testing.T) approval.Store { return open(t) })
	})
}

func TestRacingRepeatsOfAnApprovedCallRunItOnce(t *testing.T) {
	forDatabases(t, func(t *testing.T, d database) {
		for _, inBrowser := range []bool{false, true} {
			source := d.source(t)
			var runs atomic.Int32
			var replicas [2]*portico.Server
			var clients [2]*mcptest.Client
			for i := range replicas {
				replicas[i] = newShop(t, d.store(t, source), &runs)
				clients[i] = mcptest.Connect(t, replicas[i], "", caller.Identity{User: "user-1", CanWrite: true})
			}
			repeat := mcp.CallToolParams{Name: "refund"}
			if inBrowser {
				approveOnPage(replicas[1], clients[0].CallError("refund", nil))
			} else {
				repeat = answerInClient(t, clients[0])
			}

			var succeeded atomic.Int32
			var racers sync.WaitGroup
			start := make(chan struct{})
			for i := range 64 {
				racers.Go(func() {
					params := repeat
					params.Meta = maps.Clone(repeat.Meta)
					<-start
					res, err := clients[i%2].Session.CallTool(t.Context(), &params)
					if err != nil || strings.Contains(res.Content[0].(*mcp.TextContent).Text, "could not be made") {
						t.Errorf("a racer met a fault: %v", err)
					} else if !res.IsError {
						succeeded.Add(1)
					}
				})
			}
			close(start)
			racers.Wait()
			if runs.Load() != 1 || succeeded.Load() != 1 {
				t.Errorf("in the browser %t: %d runs and %d successes", inBrowser, runs.Load(), succeeded.Load())
			}
		}
	})
}

func newShop(t *testing.T, store *sqlstore.Store, runs *atomic.Int32) *portico.Server {
	catalog := toolcatalog.New()
	toolcatalog.AddFunc(catalog.Toolset("orders"), func(context.Context, struct{}) (string, error) {
		return fmt.Sprint("Refund ", runs.Add(1)), nil
	}, toolcatalog.Tool{Name: "refund", Description: "Pays money back.", Confirm: &toolcatalog.Confirmation{}})
	server, err := portico.New(portico.Config{
		Name: "Shop", PublicURL: "https://shop.example.com", Catalog: catalog, Store: store,
		Secrets: "0123456789abcdef0123456789abcdef", Auth: []caller.Authenticator{caller.Bearer(nil)},
		SignedIn: func(*http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: "user-1"}, nil
		},
		Endpoint: mcpapi.Config{Limits: mcpapi.Limits{ConfirmWait: time.Nanosecond}},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

func approveOnPage(server http.Handler, told string) {
	link := regexp.MustCompile(`https://\S+`).FindString(told)
	page := httptest.NewRecorder()
	server.ServeHTTP(page, httptest.NewRequest(http.MethodGet, link, nil))
	token := regexp.MustCompile(`name="csrf_token" value="([^"]+)"`).FindStringSubmatch(page.Body.String())[1]
	form := httptest.NewRequest(http.MethodPost, link, strings.NewReader("decision=approve&csrf_token="+token))
	form.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	form.Header.Set("Cookie", page.Header().Get("Set-Cookie"))
	server.ServeHTTP(httptest.NewRecorder(), form)
}

// answerInClient returns the call that carries a person's yes.
func answerInClient(t *testing.T, c *mcptest.Client) mcp.CallToolParams {
	params := mcp.CallToolParams{Name: "refund", Meta: mcp.Meta{
		mcp.MetaKeyClientCapabilities: &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{}},
	}}
	asked, err := c.Session.CallTool(t.Context(), &params)
	if err != nil {
		t.Fatal(err)
	}
	yes := &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}
	params.RequestState, params.InputResponses = asked.RequestState, mcp.InputResponseMap{"confirm": yes}
	return params
}
