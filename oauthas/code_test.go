package oauthas_test

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

// lateStore reads every code as unspent, as a request does that is about to lose a race.
type lateStore struct{ oauthas.Store }

func (s lateStore) Code(ctx context.Context, id string) (oauthas.Code, error) {
	code, err := s.Store.Code(ctx, id)
	code.Spent = false
	return code, err
}

func spentOrRacing(t *testing.T, f func(*testing.T, *host)) {
	for name, store := range map[string]oauthas.Store{"spent": memstore.New(), "racing": lateStore{memstore.New()}} {
		t.Run(name, func(t *testing.T) {
			f(t, newHost(t, withSecrets(partnerSecret), func(c *oauthas.Config) { c.Store = store }))
		})
	}
}

func TestASpentCodeAloneEndsNothing(t *testing.T) {
	spentOrRacing(t, func(_ *testing.T, h *host) {
		code := h.approve(authorization())
		got := h.token(code).tokens()
		for _, wrong := range [][]string{
			{"client_id", "x", "code_verifier", ""}, {"client_id", "x"}, {"code_verifier", ""},
			{"code_verifier", strings.Repeat("a", 43)}, {"code_verifier", challenge},
		} {
			h.token(with(code, wrong...)).want(http.StatusBadRequest, "invalid_grant")
			h.wantToken(got.Access, accepted)
		}
		h.token(code).want(http.StatusBadRequest, "session has ended")
		h.wantToken(got.Access, refused)
	})
}

func TestASpentCodeEndsASessionOnlyWithItsCredentials(t *testing.T) {
	spentOrRacing(t, func(_ *testing.T, h *host) {
		h.signingClient(appID, appReturn)
		code, first := h.approve(authorization()), signed(appID, nil)
		got := h.token(with(code, first...)).tokens()
		for _, wrong := range [][]string{nil, first, signed(appID, object{"sub": "x"})} {
			h.token(with(code, wrong...)).want(http.StatusBadRequest, "invalid_client")
			h.wantToken(got.Access, accepted)
		}
		h.token(with(code, signed(appID, nil)...)).want(http.StatusBadRequest, "session has ended")
		h.wantToken(got.Access, refused)

		code = h.approve(authorization("client_id", "partner"))
		got = h.token(with(code, "client_secret", partnerSecret)).tokens()
		h.token(code).want(http.StatusBadRequest, "invalid_client")
		h.wantToken(got.Access, accepted)
		h.token(with(code, "client_secret", partnerSecret)).want(http.StatusBadRequest, "session has ended")
		h.wantToken(got.Access, refused)
	})
}

func TestRedirectURIMayBeLeftOutIfThereIsOnlyOne(t *testing.T) {
	h := newHost(t)
	without := authorization("redirect_uri", "")
	b := h.browser("user-1")
	back := b.submit(b.open(without)).location()
	check(t, "the code goes to", "https://"+back.Host+back.Path, appReturn)
	h.token(h.approve(without)).tokens()
	h.token(with(h.approve(without), "redirect_uri", appReturn)).tokens()
	h.token(with(h.approve(without), "redirect_uri", appReturn+"2")).want(http.StatusBadRequest, "redirect_uri")

	two := h.register(object{"redirect_uris": []string{appReturn, appReturn + "2"}})
	b.authorize(with(without, "client_id", two)).want(http.StatusBadRequest, "redirect_uri is missing")
	// A registered id is not signed, so its one URI is checked like any other.
	forged := "reg_" + base64.RawURLEncoding.EncodeToString([]byte(`{"r":["javascript://x/y"]}`))
	b.authorize(with(without, "client_id", forged)).want(http.StatusBadRequest, "redirect_uri")
}
