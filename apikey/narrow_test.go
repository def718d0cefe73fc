package apikey_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
)

// send makes a request with a key over loopback. Headers come in pairs.
func send(
	t *testing.T, host *httptest.Server, token, route, body string, headers ...string,
) (status int, reply string) {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequestWithContext(t.Context(), method, host.URL+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Header.Set("X-API-Key", token)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Add(headers[i], headers[i+1])
	}
	response, err := host.Client().Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func serve(t *testing.T, m *apikey.Manager, api http.HandlerFunc) *httptest.Server {
	host := httptest.NewServer(m.Middleware(api))
	t.Cleanup(host.Close)
	return host
}

func TestALimitedKeyDoesNotReachAnAPIThatIgnoresPermissions(t *testing.T) {
	m := newManager(t, apikey.Config{})
	host := serve(t, m, func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		_, _ = io.WriteString(w, "deleted the account of "+id.User)
	})
	read := []string{"read"}
	for _, c := range []struct {
		spec   apikey.Spec
		status int
		want   string
	}{
		{apikey.Spec{}, 200, "deleted the account of root"},
		{apikey.Spec{Permissions: read}, 403, "limited to some permissions"},
		{apikey.Spec{Permissions: read, Service: true}, 403, "limited to some permissions"},
	} {
		token, _ := create(t, m, "root", c.spec)
		if status, reply := send(t, host, token, "DELETE /account", ""); status != c.status ||
			!strings.Contains(reply, c.want) {
			t.Errorf("%+v: got %d %s, want %d %s", c.spec, status, reply, c.status, c.want)
		}
	}
}

func TestAReadOnlyKeyCannotDisguiseAWrite(t *testing.T) {
	m := newManager(t, apikey.Config{})
	full, _ := create(t, m, "user-1", apikey.Spec{})
	readOnly, _ := create(t, m, "user-1", apikey.Spec{ReadOnly: true})
	host := serve(t, m, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, cmp.Or(r.Header.Get("X-HTTP-Method-Override"), r.FormValue("_method"), r.Method))
	})
	const form = "--b\r\nContent-Disposition: form-data; name=\"_method\"\r\n\r\nDELETE\r\n--b--\r\n"
	for _, c := range []struct {
		route, body string
		headers     []string
		status      int
	}{
		{"GET /", "", []string{"X-HTTP-Method-Override", "DELETE"}, 403},
		{"GET /", "", []string{"X-HTTP-Method-Override", "GET", "X-HTTP-Method-Override", "put"}, 403},
		{"OPTIONS /", "", []string{"X-HTTP-Method", "DELETE"}, 403},
		{"HEAD /", "", []string{"X-Method-Override", "POST"}, 403},
		{"GET /?_method=DELETE", "", nil, 403},
		{"GET /?_method=GET&%5Fmethod=delete", "", nil, 403},
		{"GET /", form, []string{"Content-Type", "Multipart/Form-Data; boundary=b"}, 403},
		{"GET /", "_method=DELETE", []string{"Content-Type", "application/x-www-form-urlencoded"}, 403},
		{"GET /", "", []string{"Connection", "Upgrade", "Upgrade", "WebSocket"}, 403},
		{"POST /", "", []string{"X-HTTP-Method-Override", "GET"}, 403},
		{"GET /?_method=get&payment_method=card", "", []string{"X-HTTP-Method-Override", "GET"}, 200},
		{"GET /", "", []string{"Content-Type", "application/x-www-form-urlencoded", "Upgrade", "h2c"}, 200},
		{"GET /", `{"query":"open"}`, []string{"Content-Type", "application/json"}, 200},
	} {
		if status, reply := send(t, host, readOnly, c.route, c.body, c.headers...); status != c.status {
			t.Errorf("%s %q: got %d %s, want %d", c.route, c.headers, status, reply, c.status)
		}
		if status, reply := send(t, host, full, c.route, c.body, c.headers...); status != 200 {
			t.Errorf("%s %q with a key that may write: got %d %s", c.route, c.headers, status, reply)
		}
	}
}

// A host that has its own idea of the current user calls whoever that is a session.
func TestAKeyCannotManageKeysUnderAnotherKind(t *testing.T) {
	m := newManager(t, apikey.Config{})
	token, key := create(t, m, "root", apikey.Spec{})
	host := serve(t, m, func(_ http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		ctx := caller.NewContext(r.Context(), caller.Identity{Kind: caller.Session, User: id.User})
		_, _, createErr := m.Create(ctx, apikey.Spec{Name: "more", Permissions: []string{caller.All}})
		_, listErr := m.List(ctx)
		for _, err := range []error{createErr, listErr, m.Revoke(ctx, key.ID)} {
			if apikey.HTTPStatus(err) != http.StatusForbidden {
				t.Errorf("got %v", err)
			}
		}
	})
	if status, reply := send(t, host, token, "POST /keys", ""); status != 200 {
		t.Errorf("the handler was not reached: %d %s", status, reply)
	}
}
