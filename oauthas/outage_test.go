package oauthas_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

// flakyStore fails the method that down names, and notes what it is given.
type flakyStore struct {
	oauthas.Store
	down string
	seen strings.Builder
}

func newFlakyHost(t *testing.T) (*host, *flakyStore) {
	store := &flakyStore{Store: memstore.New()}
	return newHost(t, func(c *oauthas.Config) { c.Store = store }), store
}

func (s *flakyStore) unless(method string, f func() error, args ...any) error {
	s.seen.Write(must(json.Marshal(args)))
	if s.down == method {
		return errDown
	}
	return f()
}

func (s *flakyStore) CreateRequest(ctx context.Context, r oauthas.Request) error {
	return s.unless("CreateRequest", func() error { return s.Store.CreateRequest(ctx, r) }, r)
}

func (s *flakyStore) Request(ctx context.Context, id string) (v oauthas.Request, err error) {
	err = s.unless("Request", func() error { v, err = s.Store.Request(ctx, id); return err }, id)
	return v, err
}

func (s *flakyStore) AnswerRequest(ctx context.Context, id string, c *oauthas.Code) error {
	return s.unless("AnswerRequest", func() error { return s.Store.AnswerRequest(ctx, id, c) }, c)
}

func (s *flakyStore) Code(ctx context.Context, id string) (v oauthas.Code, err error) {
	err = s.unless("Code", func() error { v, err = s.Store.Code(ctx, id); return err }, id)
	return v, err
}

func (s *flakyStore) SpendCode(ctx context.Context, id string, v *oauthas.Session) error {
	return s.unless("SpendCode", func() error { return s.Store.SpendCode(ctx, id, v) }, v)
}

func (s *flakyStore) Session(ctx context.Context, id string) (v oauthas.Session, err error) {
	err = s.unless("Session", func() error { v, err = s.Store.Session(ctx, id); return err }, id)
	return v, err
}

func (s *flakyStore) RotateSession(ctx context.Context, id string, next oauthas.Rotation) error {
	return s.unless("RotateSession", func() error { return s.Store.RotateSession(ctx, id, next) }, next)
}

func (s *flakyStore) DeleteSession(ctx context.Context, id string) error {
	return s.unless("DeleteSession", func() error { return s.Store.DeleteSession(ctx, id) })
}

func (s *flakyStore) DeleteSessions(ctx context.Context, tenant, user string) error {
	return s.unless("DeleteSessions", func() error { return s.Store.DeleteSessions(ctx, tenant, user) })
}

func TestOutageIs503AndLosesNothing(t *testing.T) {
	h, store := newFlakyHost(t)
	// during fails each step's dependencies in turn, and then lets it succeed.
	during := func(step func() reply, outages ...string) reply {
		for _, store.down = range outages {
			if store.down == "directory" {
				h.directoryErr = errDown
			}
			r := step().want(http.StatusServiceUnavailable, "temporarily_unavailable")
			check(t, "Retry-After", r.Header().Get("Retry-After"), "5")
			h.directoryErr = nil
		}
		store.down = ""
		return step()
	}
	b := h.browser("user-1")
	during(func() reply { return b.authorize(authorization()) }, "CreateRequest").location()
	page, form := b.open(authorization())
	during(func() reply { return b.submit(page, form) }, "Request", "directory", "AnswerRequest").location()
	code := h.approve(authorization())
	got := during(func() reply { return h.token(code) }, "Code", "directory", "SpendCode").tokens()
	during(func() reply { return h.refresh(got.Refresh) }, "Session", "directory", "RotateSession").tokens()

	store.down = "Session"
	h.wantToken(got.Access, failed)
	store.down, h.directoryErr = "", errDown
	h.wantToken(got.Access, failed)
	check(t, "the cause is logged", strings.Contains(h.log.String(), errDown.Error()), true)
}

func TestFailedHostFunctionsAre503(t *testing.T) {
	h := newHost(t)
	got := h.signIn()
	noTenants := h.replica(func(c *oauthas.Config) {
		c.PublicURL, c.Tenants = "", func(*http.Request) (string, string, error) { return "", "", errDown }
	})
	noTenants.refresh(got.Refresh).want(http.StatusServiceUnavailable, "temporarily_unavailable")
	noTenants.wantToken(got.Access, failed)
	h.replica(func(c *oauthas.Config) {
		c.Allow = func(context.Context, oauthas.Grant) error { return errDown }
	}).refresh(got.Refresh).want(http.StatusServiceUnavailable)
	b := h.replica(func(c *oauthas.Config) {
		c.SignedIn = func(*http.Request) (caller.Identity, error) { return caller.Identity{}, errDown }
	}).browser("user-1")
	b.get(b.authorize(authorization()).location().String()).want(http.StatusServiceUnavailable)
	b.authorize(authorization("client_id", "https://down.example.org/client.json")).want(http.StatusServiceUnavailable)
}

func TestFailedWriteIsNotReportedAsRevocation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, store := newFlakyHost(t)
		code := h.approve(authorization())
		first := h.token(code).tokens()
		h.refresh(first.Refresh).tokens()
		time.Sleep(2 * time.Minute)
		store.down = "DeleteSession"
		h.token(code).want(http.StatusServiceUnavailable)
		h.refresh(first.Refresh).want(http.StatusServiceUnavailable)
	})
}

func TestStoreHoldsNothingUsable(t *testing.T) {
	h, store := newFlakyHost(t)
	b := h.browser("user-1")
	page, form := b.open(authorization())
	code := h.approve(authorization())
	got := h.token(code).tokens()
	next := h.refresh(got.Refresh).tokens()
	secrets := []string{must(url.Parse(page)).Query().Get("request"), form.Get("csrf_token"),
		code.Get("code"), verifier}
	for _, token := range []string{got.Access, got.Refresh, next.Refresh} {
		secrets = append(secrets, token[strings.LastIndex(token, ".")+1:])
	}
	for _, cookie := range b.cookies {
		secrets = append(secrets, cookie)
	}
	h.token(code) // a replay is logged
	for _, s := range secrets {
		check(t, s+" is stored or logged", strings.Contains(store.seen.String()+h.log.String(), s), false)
	}
}
