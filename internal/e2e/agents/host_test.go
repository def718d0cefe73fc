//go:build linux

package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

const (
	user       = "user-1"
	issueCount = 654
	// exportTime is longer than the minute after which three of the agents give up on a silent call.
	exportTime = 75 * time.Second
)

type issue struct {
	ID    int    `json:"id"`
	Title string `json:"title"`
}

type listInput struct {
	Limit int `query:"limit" doc:"How many issues to return." minimum:"1" maximum:"987" default:"700"`
}

type newIssue struct {
	Title string `json:"title" doc:"What is wrong."`
}

type issueRef struct {
	ID int `path:"id" doc:"The issue's number."`
}

func title(id int) string {
	return fmt.Sprintf("Report %d stops half way when the \"export\" of a large café's orders is run on the last day "+
		"of the month", id)
}

// A host is a small issue tracker behind Portico.
type host struct {
	*portico.Server
	url string

	mu sync.Mutex
	// events has a line for each write that ran and each token that was asked for.
	events []string
}

func newHost(t *testing.T, oauth oauthas.Config) *host {
	listener := httptest.NewUnstartedServer(nil)
	h := &host{url: "http://" + listener.Listener.Addr().String()}
	mux, catalog := h.api()
	oauth.Registration, oauth.Resolver = true, pinnedClients(t)
	var err error
	h.Server, err = portico.New(portico.Config{
		Name: "Tracker", PublicURL: h.url, Catalog: catalog, API: mux,
		Store: memstore.New(), Secrets: strings.Repeat("made-up.", 4), OAuth: &oauth, Keys: &apikey.Config{},
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true, Permissions: []string{caller.All}}, nil
		}),
		SignedIn: func(r *http.Request) (caller.Identity, error) {
			if logins := r.CookiesNamed("login"); len(logins) > 0 {
				return caller.Identity{Kind: caller.Session, User: logins[0].Value}, nil
			}
			return caller.Identity{}, nil
		},
		LoginURL: "/login",
		Endpoint: mcpapi.Config{Limits: mcpapi.Limits{ConfirmWait: time.Second}},
		Logger:   slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	must(t, err)
	listener.Config.Handler = h
	listener.Start()
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
		must(t, h.Close())
	})
	return h
}

// pinnedClients stands in for the makers' metadata documents, which cannot be fetched here.
func pinnedClients(t *testing.T) *cimd.Resolver {
	var documents []json.RawMessage
	for _, id := range []string{
		"https://claude.ai/oauth/claude-code-client-metadata",
		"https://chatgpt.com/oauth/codex/client.json",
	} {
		documents = append(documents, json.RawMessage(encode(object{
			"client_id": id, "client_name": "An agent", "token_endpoint_auth_method": "none",
			"redirect_uris": []string{"http://localhost/callback", "http://127.0.0.1/callback"},
		})))
	}
	resolver, err := cimd.New(cimd.Config{Pinned: documents, Policy: func(id *url.URL) bool {
		return slices.ContainsFunc(documents, func(d json.RawMessage) bool {
			return strings.Contains(string(d), encode(id.String()))
		})
	}})
	must(t, err)
	return resolver
}

func (h *host) api() (*http.ServeMux, *toolcatalog.Catalog) {
	mux, catalog := http.NewServeMux(), toolcatalog.New()
	add := func(pattern string, tool toolcatalog.Tool, answer func(*http.Request) (status int, body any)) {
		mux.HandleFunc(catalog.Toolset("issues").HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			status, body := answer(r)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			fmt.Fprint(w, encode(body))
		}, tool))
	}
	add("GET /issues", toolcatalog.Tool{
		Name: "list_issues", Description: "Lists the open issues.", Input: listInput{}, Output: []issue{},
	}, func(*http.Request) (int, any) {
		var issues []issue
		for id := 1; id <= issueCount; id++ {
			issues = append(issues, issue{id, title(id)})
		}
		return http.StatusOK, issues
	})
	add("POST /issues", toolcatalog.Tool{
		Name: "create_issue", Description: "Files a new issue.", Body: newIssue{}, Output: issue{},
		Destructive: new(false),
	}, func(r *http.Request) (int, any) {
		var in newIssue
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil || in.Title == title(1) {
			return http.StatusConflict, object{"error": "issue 1 already has that title"}
		}
		id, _ := caller.FromContext(r.Context())
		h.record(id.User + " filed " + in.Title)
		return http.StatusCreated, issue{issueCount + 1, in.Title}
	})
	add("DELETE /issues/{id}", toolcatalog.Tool{
		Name: "delete_issue", Description: "Deletes an issue for good.", Input: issueRef{}, Output: issue{},
		Confirm: &toolcatalog.Confirmation{},
	}, h.deleteIssue)
	add("DELETE /archive/{id}", toolcatalog.Tool{
		Name: "purge_issue", Description: "Removes an issue from the archive.", Input: issueRef{}, Output: issue{},
		Confirm: &toolcatalog.Confirmation{InBrowser: true},
	}, h.deleteIssue)
	add("GET /export", toolcatalog.Tool{
		Name: "export_issues", Description: "Exports every issue, slowly.", Output: issue{}, Timeout: 10 * time.Minute,
	}, func(r *http.Request) (int, any) {
		h.record("export")
		select {
		case <-time.After(exportTime):
			return http.StatusOK, issue{0, "The export is ready"}
		case <-r.Context().Done():
			return http.StatusServiceUnavailable, nil
		}
	})
	return mux, catalog
}

func (h *host) deleteIssue(r *http.Request) (int, any) {
	h.record("deleted " + r.PathValue("id"))
	return http.StatusOK, issue{0, "The issue is gone"}
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/oauth/token" {
		body, _ := io.ReadAll(r.Body) // a body that is cut short is refused below
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		form, _ := url.ParseQuery(string(body))
		h.record(form.Get("grant_type"))
	}
	h.Server.ServeHTTP(w, r)
}

func (h *host) record(event string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, event)
}

// want fails the test unless n of the events begin with prefix.
func (h *host) want(t *testing.T, n int, prefix string) {
	t.Helper()
	if got := h.count(prefix); got != n {
		t.Errorf("the host saw %q %d times, want %d", prefix, got, n)
	}
}

// count returns how many of the events begin with prefix.
func (h *host) count(prefix string) (n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, event := range h.events {
		if strings.HasPrefix(event, prefix) {
			n++
		}
	}
	return n
}

func (h *host) newKey(t *testing.T) string {
	owner := caller.NewContext(t.Context(), caller.Identity{Kind: caller.Session, User: user})
	key, _, err := h.Keys().Create(owner, apikey.Spec{Name: "Agent", Permissions: []string{caller.All}})
	must(t, err)
	return key
}

var csrfField = regexp.MustCompile(`name="csrf_token" value="([^"]+)"`)

// approve opens a link as the user's browser would, presses Approve and follows the redirects. The consent
// page and the approval page have the same form.
func (h *host) approve(t *testing.T, link string) {
	t.Helper()
	if !strings.HasPrefix(link, h.url+"/") {
		t.Fatalf("the link %q is not to the host", link)
	}
	site, err := url.Parse(h.url)
	must(t, err)
	jar, err := cookiejar.New(nil)
	must(t, err)
	jar.SetCookies(site, []*http.Cookie{{Name: "login", Value: user}})
	browser := http.Client{Jar: jar}

	res, err := browser.Get(link)
	must(t, err)
	defer res.Body.Close()
	page, err := io.ReadAll(res.Body)
	must(t, err)
	token := csrfField.FindSubmatch(page)
	if token == nil {
		t.Fatalf("%s answered %s, with no form: %s", link, res.Status, page)
	}
	form := url.Values{"csrf_token": {string(token[1])}, "decision": {"approve"}, "access": {"write"}}
	res, err = browser.PostForm(res.Request.URL.String(), form)
	must(t, err)
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		t.Fatalf("approving ended at %s with %s", res.Request.URL, res.Status)
	}
}
