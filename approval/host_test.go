package approval_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portico/portico/approval"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

const (
	origin = "https://shop.example.com"
	secret = "0123456789abcdef0123456789abcdef"

	// What a client declares. An old one has no such member at all.
	oldClient  = ""
	plain      = `{}`
	withForms  = `{"elicitation":{}}`
	withLinks  = `{"elicitation":{"url":{}}}`
	withEither = `{"elicitation":{"form":{},"url":{}}}`

	yes = `{"action":"accept","content":{"approve":true}}`
)

type refund struct {
	Amount int64  `json:"amount"`
	Note   string `json:"note,omitempty"`
}

type refundInput struct {
	Order int `path:"order"`
	Body  refund
}

// A host is a shop whose refunds need confirming. A test changes it, and then starts it.
type host struct {
	*testing.T
	http.Handler
	refund  toolcatalog.Tool
	mux     *http.ServeMux
	catalog *toolcatalog.Catalog
	desk    approval.Config
	config  mcpapi.Config

	mu      sync.Mutex
	callers map[string]caller.Identity // by bearer token
	refunds []string
	audited []mcpapi.Call
}

func newHost(t *testing.T) *host {
	user := func(name, tenant string) caller.Identity {
		return caller.Identity{User: name, Tenant: tenant, CanWrite: true, Permissions: []string{"refund"}}
	}
	h := &host{T: t, mux: http.NewServeMux(), catalog: toolcatalog.New(), callers: map[string]caller.Identity{
		"user-1": user("user-1", ""), "user-2": user("user-2", ""), "namesake": user("user-1", "other"),
		"key":     {Kind: caller.APIKey, User: "user-1", Key: "k1", Label: "CI", CanWrite: true, Permissions: []string{"*"}},
		"service": {Kind: caller.APIKey, Key: "k2", CanWrite: true, Permissions: []string{"*"}},
		"app":     {Kind: caller.OAuth, User: "user-1", Client: "app", Session: "a", CanWrite: true, Permissions: []string{"*"}},
		"app too": {Kind: caller.OAuth, User: "user-1", Client: "app", Session: "b", CanWrite: true, Permissions: []string{"*"}},
		"visitor": {User: "user-3", CanWrite: true},
	}}
	h.refund = toolcatalog.Tool{
		Name: "refund", Title: "Refund an order", Description: "Pays money back.", Input: refundInput{},
		Output: toolcatalog.NoContent{}, Permissions: []string{"refund"}, Confirm: &toolcatalog.Confirmation{},
	}
	quiet := slog.New(slog.DiscardHandler)
	h.desk = approval.Config{
		PublicURL: origin, Secrets: secret, Store: memstore.New(), LoginURL: "/login", TenantFromLogin: true,
		Logger: quiet, SignedIn: func(r *http.Request) (caller.Identity, error) {
			if token := caller.BearerToken(r); token != "" { // as a careless host's does
				return h.identify(r.Context(), token)
			}
			id, _ := h.identify(r.Context(), r.Header.Get("Test-Login"))
			return caller.Identity{Kind: caller.Session, User: id.User, Tenant: id.Tenant}, nil
		},
	}
	h.config = mcpapi.Config{
		Name: "shop", PublicURL: origin, Catalog: h.catalog, API: h.mux, Logger: quiet,
		Auth: []caller.Authenticator{caller.Bearer(h.identify)}, Limits: mcpapi.Limits{ConfirmWait: time.Nanosecond},
		Audit: func(_ context.Context, call mcpapi.Call) { h.locked(func() { h.audited = append(h.audited, call) }) },
	}
	h.mux.HandleFunc("GET /orders/{order}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		fmt.Fprintf(w, `{"title":"Lamp\nof %s"}`, id.User)
	})
	return h
}

func (h *host) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

func (h *host) identify(_ context.Context, token string) (id caller.Identity, err error) {
	h.locked(func() { id = h.callers[token] })
	if id.User+id.Key == "" {
		return id, caller.Refuse("unknown token")
	}
	id.Kind = cmp.Or(id.Kind, caller.HostToken)
	return id, nil
}

func (h *host) start() *host {
	h.Helper()
	if err := h.build(); err != nil {
		h.Fatal(err)
	}
	return h
}

func (h *host) build() error {
	h.mux.HandleFunc(h.catalog.Toolset("orders").HandleFunc("POST /orders/{order}/refunds",
		func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			h.locked(func() { h.refunds = append(h.refunds, r.PathValue("order")+" "+string(body)) })
			w.WriteHeader(http.StatusNoContent)
		}, h.refund))
	desk, err := approval.New(h.desk)
	if err != nil {
		return err
	}
	h.config.Confirmer = desk
	server, err := mcpapi.New(h.config)
	if err != nil {
		return err
	}
	h.Cleanup(func() { _ = server.Close() })
	h.Handler = server.Wrap(desk)
	return nil
}

func (h *host) wantRefunds(want ...string) {
	h.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.refunds, want) {
		h.Fatalf("the refunds are %q, want %q", h.refunds, want)
	}
}

func (h *host) wantAudit(outcome mcpapi.Outcome, where mcpapi.Approval, by string) {
	h.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if got := h.audited[len(h.audited)-1]; got.Outcome != outcome || got.Approval != where || got.ApprovedBy != by {
		h.Fatalf("audited %+v, want %s, approved in %q by %q", got, outcome, where, by)
	}
}

// A call is one tools/call, which a test can repeat with changes.
type call struct {
	*host
	token, capabilities, tool, arguments, state, response string
}

const (
	refund50   = `{"order":7,"requestBody":{"amount":50}}`
	refunded50 = `7 {"amount":50}`
)

func (h *host) call(capabilities string) call {
	return call{host: h, token: "user-1", capabilities: capabilities, tool: "refund", arguments: refund50}
}

type answer struct {
	call
	status int
	Error  struct {
		Code    int
		Message string
	}
	Result struct {
		ResultType, RequestState string
		IsError                  bool
		Content                  []struct{ Text string }
		InputRequests            map[string]struct {
			Params struct{ Mode, Message, URL string }
		}
	}
}

func (c call) send() answer {
	params := fmt.Sprintf(`"name":%q,"arguments":%s`, c.tool, c.arguments)
	if c.state != "" {
		params += fmt.Sprintf(`,"requestState":%q`, c.state)
	}
	if c.response != "" {
		params += `,"inputResponses":{"confirm":` + c.response + `}`
	}
	header := http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + c.token}}
	if c.capabilities != oldClient {
		params += `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
			`"io.modelcontextprotocol/clientCapabilities":` + c.capabilities + `}`
		header.Set("MCP-Protocol-Version", "2026-07-28")
		header.Set("Mcp-Method", "tools/call")
		header.Set("Mcp-Name", c.tool)
	}
	r := httptest.NewRequest(http.MethodPost, c.config.PublicURL+cmp.Or(c.config.Path, "/mcp"),
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{`+params+`}}`))
	r.Header = header
	w := httptest.NewRecorder()
	c.ServeHTTP(w, r)
	a := answer{call: c, status: w.Code}
	if err := json.Unmarshal(w.Body.Bytes(), &a); err != nil {
		c.Errorf("%v: %s", err, w.Body)
	}
	return a
}

// String is all the words of an answer, after its kind.
func (a answer) String() string {
	asked := a.Result.InputRequests["confirm"].Params
	switch {
	case a.Error.Code != 0:
		return fmt.Sprintf("error %d: %s", a.Error.Code, a.Error.Message)
	case a.Result.ResultType == "input_required":
		return asked.Mode + ": " + asked.Message + asked.URL
	case len(a.Result.Content) == 0:
		return fmt.Sprint("status ", a.status)
	case a.Result.IsError:
		return "refused: " + a.Result.Content[0].Text
	}
	return "done: " + a.Result.Content[0].Text
}

// want checks that the answer has each part, or lacks it if it starts with "!".
func (a answer) want(parts ...string) answer {
	a.Helper()
	contains(a.T, a.String(), parts...)
	return a
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, negated := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == negated {
			t.Fatalf("want %q in: %.3000s", part, text)
		}
	}
}

// reply returns the call that carries the user's response.
func (a answer) reply(response string) call {
	a.state, a.response = a.Result.RequestState, response
	return a.call
}

func (a answer) link() string {
	a.Helper()
	link := regexp.MustCompile(`https://\S+request=\w+`).FindString(a.String())
	if link == "" {
		a.Fatalf("no link in: %s", a)
	}
	return link
}

// A tab is a page in a browser.
type tab struct {
	*host
	link   string
	header http.Header
	status int
	html   string
}

func (h *host) open(login, link string) tab {
	return tab{host: h, link: link, header: http.Header{"Test-Login": {login}}}.load(http.MethodGet, nil)
}

func (t tab) load(method string, form url.Values) tab {
	r := httptest.NewRequest(method, t.link, strings.NewReader(form.Encode()))
	t.header = t.header.Clone()
	r.Header = t.header.Clone()
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	w := httptest.NewRecorder()
	t.ServeHTTP(w, r)
	if cookie, _, _ := strings.Cut(w.Header().Get("Set-Cookie"), ";"); cookie != "" {
		t.header.Set("Cookie", cookie)
	}
	if w.Header().Get("Location") == t.link {
		return t.load(http.MethodGet, nil)
	}
	_, t.html, _ = strings.Cut(w.Body.String(), "<body>")
	t.status, t.html = w.Code, w.Header().Get("Location")+t.html
	return t
}

// press sends the form, with headers in pairs of a name and a value.
func (t tab) press(decision string, headers ...string) tab {
	t.Helper()
	token := regexp.MustCompile(`name="csrf_token" value="([^"]+)"`).FindStringSubmatch(t.html)
	if token == nil {
		t.Fatalf("no form in: %s", t.html)
	}
	t.header = t.header.Clone()
	t.header.Set("Origin", origin)
	for pair := range slices.Chunk(headers, 2) {
		t.header.Set(pair[0], pair[1])
	}
	return t.load(http.MethodPost, url.Values{"csrf_token": {token[1]}, "decision": {decision}})
}

func (t tab) want(status int, parts ...string) tab {
	t.Helper()
	contains(t.T, fmt.Sprint("status ", t.status, " ", t.html), append(parts, fmt.Sprint("status ", status))...)
	return t
}

// flakyStore fails the methods that down names.
type flakyStore struct {
	approval.Store
	down string
}

var errDown = errors.New("the secret cause of an outage")

func (s *flakyStore) ApprovalOfCall(ctx context.Context, call string) (approval.Request, error) {
	r, err := s.Store.ApprovalOfCall(ctx, call)
	if s.down == "read" {
		return r, errDown
	}
	return r, err
}

func (s *flakyStore) CreateApproval(ctx context.Context, r approval.Request, replaces string, limit int) error {
	if s.down == "write" {
		return errDown
	}
	return s.Store.CreateApproval(ctx, r, replaces, limit)
}

func (s *flakyStore) ChangeApproval(ctx context.Context, id string, from, to approval.State) error {
	if s.down == "write" {
		return errDown
	}
	return s.Store.ChangeApproval(ctx, id, from, to)
}
