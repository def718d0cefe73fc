package apikey_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
)

func TestHandler(t *testing.T) {
	m := newManager(t, apikey.Config{})
	handler := m.Handler(func(r *http.Request) (caller.Identity, error) {
		if user := r.Header.Get("User"); user != "outage" {
			return caller.Identity{Kind: caller.Session, User: user}, nil
		}
		return caller.Identity{}, errDown
	})
	send := func(status int, want, user, method, target, body string, change ...func(*http.Request)) string {
		t.Helper()
		r := httptest.NewRequest(method, target, strings.NewReader(body))
		r.Header = http.Header{"User": {user}, "Content-Type": {"application/json"}}
		for _, f := range change {
			f(r)
		}
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		if w.Code != status || !strings.Contains(w.Body.String(), want) ||
			strings.Contains(w.Body.String(), errDown.Error()) {
			t.Errorf("%s %s %s: got %d %s, want %d %s", method, target, body, w.Code, w.Body, status, want)
		}
		return w.Body.String()
	}
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}

	const spec = `{"name":"CI","permissions":["read"],"read_only":true,"expires_at":"2999-01-01T00:00:00Z"}`
	send(200, `{"keys":[]}`, "user-1", "GET", "/", "")
	var made struct {
		Token string
		Key   apikey.Key
	}
	if err := json.Unmarshal([]byte(send(201, `"read_only":true`, "user-1", "POST", "/", spec)), &made); err != nil ||
		made.Key.ExpiresAt.Year() != 2999 {
		t.Fatalf("made %+v: %v", made, err)
	}

	send(401, "nobody", "", "POST", "/", spec)
	send(503, "try again", "outage", "POST", "/", spec)
	send(400, "readonly", "user-1", "POST", "/", `{"name":"CI","permissions":["read"],"readonly":true}`)
	for body, want := range map[string]string{
		`{"name":"CI","permissions":["read"],"read_only":true,"READ_ONLY":false}`: "READ_ONLY",
		`{"name":"CI","permissions":["read"],"read_only":true,"read_only":false}`: "duplicate",
		`{"name":"CI","permissions":["read"]} {"read_only":true}`:                 "after top-level value",
	} {
		send(400, want, "user-1", "POST", "/", body)
	}
	send(403, "write", "user-2", "POST", "/", `{"name":"CI","permissions":["write"]}`)
	send(400, "application/json", "user-1", "POST", "/", spec, header("Content-Type", "text/plain"))
	send(403, "", "user-1", "POST", "/", spec, header("Sec-Fetch-Site", "same-site"))
	send(403, "", "user-1", "POST", "/", spec, header("X-API-Key", made.Token))
	send(403, "browser", "user-1", "POST", "/", spec, func(r *http.Request) {
		*r = *r.WithContext(inproc.MarkToolCall(r.Context(), false))
	})
	send(405, "", "user-1", "PUT", "/", spec)
	send(404, "", "user-2", "DELETE", "/?id="+made.Key.ID, "")

	if got := verdict(m, request(made.Token)); got != accepted {
		t.Errorf("before it is revoked: %s", got)
	}
	send(204, "", "user-1", "DELETE", "/?id="+made.Key.ID, "")
	if list := send(200, `"status":"revoked"`, "user-1", "GET", "/", ""); strings.Count(list, `"id"`) != 1 ||
		strings.Contains(list, made.Token) {
		t.Errorf("the list is %s", list)
	}
	if verdict(m, request(made.Token)) == accepted {
		t.Error("a revoked key is accepted")
	}

	for range 999 {
		create(t, m, "user-1", apikey.Spec{})
	}
	send(400, "delete some", "user-1", "POST", "/", spec)
	send(404, "", "user-2", "DELETE", "/?forget=true&id="+made.Key.ID, "")
	send(204, "", "user-1", "DELETE", "/?forget=true&id="+made.Key.ID, "")
	send(201, "", "user-1", "POST", "/", "\ufeff"+spec)
}
