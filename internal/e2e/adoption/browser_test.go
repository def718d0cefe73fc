package adoption_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
)

const secrets = "x3Jq8vTn1LwZ5cKd9RfYh2UbMe7GsA4oPi6NtVy0XzE="

// start runs an app's WithSignIn on a new SQLite file.
func start(t *testing.T, withSignIn func(context.Context, *sql.DB, string) (http.Handler, func() error, error)) http.Handler {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "app.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	app, stop, err := withSignIn(t.Context(), db, secrets)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := stop(); err != nil {
			t.Error(err)
		}
	})
	return app
}

// A browser sends requests to one site of an app, in process.
type browser struct {
	t       *testing.T
	app     http.Handler
	site    string
	cookies []*http.Cookie
	header  http.Header
}

func visit(t *testing.T, app http.Handler, site string) *browser {
	return &browser{t: t, app: app, site: site, header: http.Header{"Content-Type": {"application/json"}}}
}

// expect sends a request such as "GET /path", which must get the status.
func (b *browser) expect(status int, request, body string) *httptest.ResponseRecorder {
	b.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, b.site+path, strings.NewReader(body))
	r.Header = b.header.Clone()
	for _, c := range b.cookies {
		r.AddCookie(c)
	}
	w := httptest.NewRecorder()
	b.app.ServeHTTP(w, r)
	if w.Code != status {
		b.t.Fatalf("%s%s: got %d %s, want %d", b.site, request, w.Code, w.Body, status)
	}
	return w
}

func (b *browser) logIn(user string) *browser {
	b.t.Helper()
	reply := b.expect(http.StatusOK, "POST /login?password=pw&user="+user, "").Result()
	defer reply.Body.Close()
	b.cookies = reply.Cookies()
	b.header.Set("X-CSRF-Token", reply.Header.Get("X-CSRF-Token"))
	return b
}

func (b *browser) bearer(token string) *browser {
	b.header.Set("Authorization", "Bearer "+token)
	return b
}

func (b *browser) createKey(path string, readOnly bool) string {
	b.t.Helper()
	b.header.Set("Content-Type", "application/json")
	reply := b.expect(http.StatusCreated, "POST "+path, fmt.Sprintf(`{"name":"script","permissions":["*"],"read_only":%t}`, readOnly))
	var made struct{ Token string }
	if err := json.Unmarshal(reply.Body.Bytes(), &made); err != nil {
		b.t.Fatal(err)
	}
	return made.Token
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want it to contain %q", got, want)
	}
}
