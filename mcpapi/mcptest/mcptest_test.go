package mcptest_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

const endpoint = "https://notes.example.com/mcp"

type note struct {
	ID    int64  `json:"id"`
	State string `json:"state" enum:"open,closed"`
}

type app struct {
	mux     *http.ServeMux
	catalog *toolcatalog.Catalog
	server  *portico.Server
	handler http.Handler
	reply   string // of GET /notes
}

var admin = caller.Identity{User: "admin", Permissions: []string{caller.All}, CanWrite: true}

func newApp(t *testing.T, extend ...func(*toolcatalog.Toolset)) *app {
	t.Helper()
	a := &app{mux: http.NewServeMux(), catalog: toolcatalog.New(), reply: `[{"id":9007199254740993,"state":"open"}]`}
	notes := a.catalog.Toolset("notes")
	a.mux.HandleFunc(notes.HandleFunc("GET /notes", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, a.reply) }, toolcatalog.Tool{
		Name: "list_notes", Description: "Lists notes.", Output: []note{},
		Input: struct {
			State string `query:"state"`
		}{},
	}))
	a.mux.HandleFunc(notes.HandleFunc("POST /notes", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }, toolcatalog.Tool{
		Name: "add_note", Description: "Adds a note.", Input: struct{ Body note }{}, Output: note{}, Permissions: []string{"notes:write"},
	}))
	a.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>") })
	for _, f := range extend {
		f(notes)
	}

	var err error
	key := caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
		if token != "key" {
			return caller.Identity{}, caller.ErrNotMine
		}
		return caller.Identity{Key: "k"}, nil
	})
	if a.server, err = portico.New(portico.Config{
		Name: "notes", PublicURL: "https://notes.example.com", Catalog: a.catalog, API: a.mux,
		Secrets: strings.Repeat("0123456789abcdef", 2), Store: memstore.New(), Logger: slog.New(slog.DiscardHandler),
		Auth: []caller.Authenticator{key}, OAuth: &oauthas.Config{}, LoginURL: "/login",
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true, Permissions: []string{caller.All}}, nil
		}),
		SignedIn: func(r *http.Request) (id caller.Identity, _ error) {
			if cookie, err := r.Cookie("user"); err == nil {
				id = caller.Identity{Kind: caller.Session, User: cookie.Value}
			}
			return id, nil
		},
	}); err != nil {
		t.Fatal(err)
	}
	a.handler = a.server.Wrap(a.mux)
	return a
}

func (*app) logIn(user string) []*http.Cookie { return []*http.Cookie{{Name: "user", Value: user}} }

// spy is a test whose failures are recorded.
type spy struct {
	testing.TB
	failures strings.Builder
}

func (s *spy) Error(args ...any)                 { fmt.Fprintln(&s.failures, args...) }
func (s *spy) Errorf(format string, args ...any) { s.Error(fmt.Sprintf(format, args...)) }
func (s *spy) Fatal(args ...any)                 { s.Error(args...); runtime.Goexit() }
func (s *spy) Fatalf(format string, args ...any) { s.Fatal(fmt.Sprintf(format, args...)) }

// fails checks that test fails with a message that has want in it.
func fails(t *testing.T, want string, test func(testing.TB)) {
	t.Helper()
	s := &spy{TB: t}
	var wg sync.WaitGroup
	wg.Go(func() { test(s) })
	wg.Wait()
	if got := s.failures.String(); !strings.Contains(got, want) {
		t.Errorf("want a failure with %q, got %q", want, got)
	}
}

func TestCalls(t *testing.T) {
	type sum struct {
		Result int `json:"result"`
	}
	a := newApp(t, func(ts *toolcatalog.Toolset) {
		toolcatalog.AddFunc(ts, func(context.Context, struct{}) (sum, error) { return sum{3}, nil }, toolcatalog.Tool{Name: "sum", Description: "Adds."})
	})
	c := mcptest.Connect(t, a.server, "/mcp", admin)
	var got struct {
		List []note
		One  note
		Sum  sum
		Text string
	}
	c.Call("list_notes", nil, &got.List)
	c.Call("add_note", map[string]note{"requestBody": {1, "closed"}}, &got.One)
	c.Call("sum", "{}", &got.Sum)
	c.Call("sum", nil, &got.Text)
	if diff := cmp.Diff(`{[{9007199254740993 open}] {1 closed} {3} {"result":3}}`, fmt.Sprint(got)); diff != "" {
		t.Error(diff)
	}
	if refusal := mcptest.Connect(t, a.handler, "/mcp?readonly=true", admin).CallError("sum", nil); !strings.Contains(refusal, "read-only") {
		t.Error(refusal)
	}
	if diff := cmp.Diff([]string{"list_notes"}, mcptest.ConnectWithToken(t, a.handler, "/mcp", "key").Tools()); diff != "" {
		t.Error(diff)
	}
	fails(t, "requestBody", func(t testing.TB) { mcptest.Connect(t, a.server, "/mcp", admin).Call("add_note", nil, nil) })
	fails(t, "sum succeeded", func(t testing.TB) { mcptest.Connect(t, a.server, "/mcp", admin).CallError("sum", nil) })
	fails(t, "not JSON", func(t testing.TB) { mcptest.Connect(t, a.server, "/mcp", admin).CallError("sum", "{") })
	fails(t, "the token is not recognised", func(t testing.TB) { mcptest.ConnectWithToken(t, a.server, "/mcp", "wrong") })
}

func TestCheckReadsFindsDrift(t *testing.T) {
	a := newApp(t)
	mcptest.Connect(t, a.server, "/mcp", admin).CheckReads(a.catalog)
	for a.reply = range map[string]bool{
		`[{"id":1,"state":"archived"}]`: true, `[{"id":1}]`: true, `[{"id":"1","state":"open"}]`: true, `[`: true,
	} {
		fails(t, "list_notes: ", func(t testing.TB) { mcptest.Connect(t, a.server, "/mcp", admin).CheckReads(a.catalog) })
	}
}

func TestCheckReadsFindsUndeclaredMembersThatAreKept(t *testing.T) {
	a := newApp(t)
	a.reply = `[{"id":1,"state":"open","password":""}]`
	mcptest.Connect(t, a.server, "/mcp", admin).CheckReads(a.catalog)

	server, err := mcpapi.New(mcpapi.Config{
		Name: "notes", PublicURL: "http://localhost", NoAuth: true, Catalog: a.catalog, API: a.mux, KeepUndeclared: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	fails(t, "password", func(t testing.TB) { mcptest.Connect(t, server, "", admin).CheckReads(a.catalog) })
}

func TestSnapshot(t *testing.T) {
	file := filepath.Join(t.TempDir(), "testdata", "tools.json")
	small := newApp(t)
	large := newApp(t, func(ts *toolcatalog.Toolset) {
		ts.Describe("GET /tags", toolcatalog.Tool{Name: "list_tags", Description: "Lists tags."})
	})
	t.Setenv("PORTICO_UPDATE", "")
	fails(t, "PORTICO_UPDATE=1", func(t testing.TB) { mcptest.Snapshot(t, large.server, file) })
	t.Setenv("PORTICO_UPDATE", "1")
	mcptest.Snapshot(t, large.server, file)
	t.Setenv("PORTICO_UPDATE", "")
	mcptest.Snapshot(t, large.server, file)
	fails(t, "list_tags: the tool was removed", func(t testing.TB) { mcptest.Snapshot(t, small.server, file) })
	mcptest.Lint(t, large.server)
}

func TestCheckRoutes(t *testing.T) {
	a := newApp(t)
	mcptest.CheckRoutes(t, a.catalog, a.mux)
	outer := http.NewServeMux()
	outer.Handle("/", a.mux)
	mcptest.CheckRoutes(t, a.catalog, outer)
	fails(t, "cannot be read", func(t testing.TB) { mcptest.CheckRoutes(t, a.catalog, a.handler) })

	a.catalog.Toolset("notes").Describe("GET /tags", toolcatalog.Tool{Name: "list_tags", Description: "Lists tags."})
	fails(t, "no route GET /tags", func(t testing.TB) { mcptest.CheckRoutes(t, a.catalog, a.mux) })
	fails(t, "no route POST /notes", func(t testing.TB) { mcptest.CheckRoutes(t, a.catalog, http.NewServeMux()) })
}

func TestSignInSendsOnlyTheCookiesThatABrowserWould(t *testing.T) {
	a := newApp(t)
	for _, cookie := range []http.Cookie{{Path: "/reader"}, {Domain: "other.example.com"}, {MaxAge: -1}} {
		cookie.Name, cookie.Value = "user", "user-1"
		fails(t, "Path and Domain", func(t testing.TB) {
			mcptest.SignIn(t, a.server, "", mcptest.Browser{Cookies: []*http.Cookie{&cookie}})
		})
	}
}

func TestCheckNeedsOnlyTheServer(t *testing.T) {
	a := newApp(t)
	mcptest.Check(t, a.server, admin)
	a.reply = `[{"id":1,"state":"lost"}]`
	fails(t, "list_notes", func(t testing.TB) { mcptest.Check(t, a.server, admin) })
}

type tidier struct{}

func (tidier) tidy(ctx context.Context, _ struct{}) (string, error) { return "", purge(ctx) }

func purge(ctx context.Context) error { return toolcatalog.Call(ctx, "DELETE /trash", nil, nil) }

func TestCheckRoutesReadsThePatternsOfCall(t *testing.T) {
	cat, mux := toolcatalog.New(), http.NewServeMux()
	mux.Handle("/", http.NotFoundHandler())
	toolcatalog.AddFunc(cat.Toolset("s"), tidier{}.tidy, toolcatalog.Tool{Name: "tidy", Description: "Tidies."})
	toolcatalog.AddFunc(cat.Toolset("s"), func(ctx context.Context, _ struct{}) (string, error) {
		return "", toolcatalog.Call(ctx, "GET /status", nil, nil)
	}, toolcatalog.Tool{Name: "ping", Description: "Pings."})
	check := func(t testing.TB) { mcptest.CheckRoutes(t, cat, mux) }

	fails(t, `"ping": the router has no route GET /status`, check)
	mux.Handle("GET /status", http.NotFoundHandler())
	fails(t, `"tidy": the router has no route DELETE /trash`, check)
	mux.Handle("DELETE /trash", http.NotFoundHandler())
	check(t)
}

func TestSignIn(t *testing.T) {
	a := newApp(t)
	full := mcptest.SignIn(t, a.handler, endpoint+"?toolsets=notes", mcptest.Browser{Cookies: a.logIn("user-1")})
	limited := mcptest.SignIn(t, a.handler, endpoint, mcptest.Browser{Cookies: a.logIn("user-2"), ReadOnly: true})
	if diff := cmp.Diff([][]string{{"add_note", "list_notes"}, {"list_notes"}}, [][]string{full.Tools(), limited.Tools()}); diff != "" {
		t.Error(diff)
	}
	if err := a.server.OAuth().RevokeAll(t.Context(), "", "user-1"); err != nil {
		t.Fatal(err)
	}
	if refusal := full.CallError("list_notes", nil); !strings.Contains(refusal, "sign in again") {
		t.Error(refusal)
	}
	mcptest.ConnectWithToken(t, a.handler, endpoint, limited.AccessToken()).Call("list_notes", nil, nil)
	fails(t, "nobody is signed in", func(t testing.TB) { mcptest.SignIn(t, a.handler, endpoint, mcptest.Browser{}) })
}
