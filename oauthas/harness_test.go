package oauthas_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

const (
	origin    = "https://api.example.com"
	secret    = "0123456789abcdef0123456789abcdef"
	appID     = "https://app.example.org/client.json"
	appReturn = "https://app.example.org/callback"
	// The example in RFC 7636, appendix B.
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
)

var errDown = errors.New("secret detail of an outage")

// A host is a server and the world around it. Its web is a table, so nothing is dialled.
type host struct {
	t      testing.TB
	origin string
	config oauthas.Config
	*oauthas.Server
	*world
}

type world struct {
	mu           sync.Mutex
	web          map[string]string // a missing URL answers 503
	fetches      int
	log          bytes.Buffer
	disabled     string
	directoryErr error
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fetches++
	body, ok := w.web[r.URL.String()]
	status := map[bool]int{true: http.StatusOK, false: http.StatusServiceUnavailable}[ok]
	return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(strings.NewReader(body)), Request: r}, nil
}

func (w *world) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

func (w *world) Lookup(_ context.Context, _, user string) (caller.Account, error) {
	return caller.Account{Active: user != w.disabled, Name: strings.ToUpper(user),
		Permissions: []string{"issues:read"}}, w.directoryErr
}

type object = map[string]any

func (w *world) publish(id string, document object) {
	document["client_id"] = id
	w.web[id] = string(must(json.Marshal(document)))
}

func newHost(t testing.TB, changes ...func(*oauthas.Config)) *host {
	w := &world{web: map[string]string{}}
	w.publish(appID, object{"client_name": "Example App", "redirect_uris": []string{appReturn}})
	h := &host{t: t, origin: origin, world: w, config: oauthas.Config{
		PublicURL: origin, Secrets: secret, Store: memstore.New(), Directory: w, LoginURL: "/login", Registration: true,
		Logger: slog.New(slog.NewTextHandler(w, nil)),
		SignedIn: func(r *http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: r.Header.Get("Test-User")}, nil
		},
	}}
	return h.replica(changes...)
}

// replica returns another server that shares only what the Config holds.
func (h *host) replica(changes ...func(*oauthas.Config)) *host {
	h.t.Helper()
	other := *h
	other.config.Resolver = must(cimd.New(cimd.Config{Transport: h.world, Logger: h.config.Logger}))
	for _, change := range changes {
		change(&other.config)
	}
	var err error
	other.Server, err = oauthas.New(other.config)
	if err != nil {
		h.t.Fatal(err)
	}
	return &other
}

func unlimited(c *oauthas.Config) {
	c.Limits = oauthas.Limits{Authorize: 1e9, Failures: 1e9, Refreshes: 1e9}
}

type reply struct {
	t testing.TB
	*httptest.ResponseRecorder
}

func (h *host) request(method, target string, form url.Values) *http.Request {
	if strings.HasPrefix(target, "/") {
		target = h.origin + target
	}
	r := httptest.NewRequest(method, target, strings.NewReader(form.Encode()))
	if form != nil {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return r
}

func (h *host) jsonRequest(path string, body any) *http.Request {
	r := httptest.NewRequest(http.MethodPost, h.origin+path, bytes.NewReader(must(json.Marshal(body))))
	r.Header.Set("Content-Type", "application/json")
	return r
}

func (h *host) do(r *http.Request) reply {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return reply{h.t, w}
}

func (h *host) post(path string, form url.Values) reply {
	return h.do(h.request(http.MethodPost, path, form))
}

// want checks the status, and that the body has each of the texts.
func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	_, body, isPage := strings.Cut(r.Body.String(), "<body>")
	if !isPage {
		body = r.Body.String()
	}
	for _, text := range append(texts, "") {
		if r.Code != status || !strings.Contains(body, text) {
			r.t.Fatalf("want %d with %q, got %d %s %s", status, text, r.Code, r.Header().Get("Location"), body)
		}
	}
	if status >= 400 && (r.Header().Get("Location") != "" || strings.Contains(body, errDown.Error())) {
		r.t.Fatalf("an error redirects or leaks: %v %s", r.Header(), body)
	}
	return r
}

func (r reply) location() *url.URL {
	r.t.Helper()
	return must(url.Parse(r.want(http.StatusSeeOther).Header().Get("Location")))
}

func decode[T any](r reply) (v T) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body.Bytes(), &v); err != nil {
		r.t.Fatalf("%v: %s", err, r.Body)
	}
	return v
}

// with returns v with each name set to the value after it, or removed if that is "".
func with(v url.Values, pairs ...string) url.Values {
	out := must(url.ParseQuery(v.Encode()))
	for i := 0; i < len(pairs); i += 2 {
		out.Set(pairs[i], pairs[i+1])
		if pairs[i+1] == "" {
			out.Del(pairs[i])
		}
	}
	return out
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (h *host) prefix() string { return cmp.Or(h.config.Prefix, "/oauth") }
