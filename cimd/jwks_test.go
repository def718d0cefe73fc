package cimd

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"math/big"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
)

func rsaKey(bits uint) *rsa.PublicKey {
	n := new(big.Int).Lsh(big.NewInt(1), bits-1)
	return &rsa.PublicKey{N: n.SetBit(n, 0, 1), E: 65537}
}

func keySet(t *testing.T, keys ...jose.JSONWebKey) string {
	set, err := json.Marshal(jose.JSONWebKeySet{Keys: keys})
	if err != nil {
		t.Fatal(err)
	}
	return string(set)
}

func TestWhichKeysAreOffered(t *testing.T) {
	ec, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	ed, _, _ := ed25519.GenerateKey(nil)
	set := keySet(t,
		jose.JSONWebKey{KeyID: "rsa", Key: rsaKey(2048), Use: "sig"}, jose.JSONWebKey{KeyID: "ec", Key: &ec.PublicKey},
		jose.JSONWebKey{KeyID: "ed", Key: ed},
		jose.JSONWebKey{KeyID: "weak", Key: rsaKey(2047)}, jose.JSONWebKey{KeyID: "slow", Key: rsaKey(8193)},
		jose.JSONWebKey{KeyID: "enc", Key: ed, Use: "enc"})
	set = `{"keys":[{"kty":"future"},` + set[len(`{"keys":[`):]
	for _, c := range []*Client{{JWKSURI: jwksURI}, {JWKS: []byte(set)}} {
		for kid, want := range map[string][]crypto.PublicKey{
			"rsa": {rsaKey(2048)}, "ed": {ed}, "": {rsaKey(2048), &ec.PublicKey, ed}, "weak": nil,
			"slow": nil, "enc": nil, "other": nil,
		} {
			got, err := newResolver(t, serving(200, set)).Key(t.Context(), c, kid)
			same := slices.EqualFunc(got, want, func(a, b crypto.PublicKey) bool {
				return a.(interface{ Equal(crypto.PublicKey) bool }).Equal(b)
			})
			if !same || (err == nil) != (want != nil) || errors.Is(err, ErrUnavailable) {
				t.Errorf("kid %q: got %v, %v", kid, got, err)
			}
		}
	}
	many := keySet(t, slices.Repeat([]jose.JSONWebKey{{Key: ed}}, 20)...)
	if got, _ := newResolver(t, nil).Key(t.Context(), &Client{JWKS: []byte(many)}, "any"); len(got) != 8 {
		t.Errorf("%d of 20 unnamed keys are offered, want 8", len(got))
	}
}

func TestAKeySetThatCannotBeHadIsAnOutage(t *testing.T) {
	_, private, _ := ed25519.GenerateKey(nil)
	for w, outage := range map[*web]bool{
		serving(404, ""): true, serving(500, ""): true, serving(301, "", "Location", id): true,
		serving(200, "<html>"): true,
		serving(200, `{"keys":[]`+string(slices.Repeat([]byte{' '}, 32<<10))+"}"): true,
		serving(200, keySet(t, jose.JSONWebKey{Key: private})):                    false,
	} {
		_, err := newResolver(t, w).Key(t.Context(), &Client{JWKSURI: jwksURI}, "")
		if err == nil || errors.Is(err, ErrUnavailable) != outage || w.fetches.Load() != 1 {
			t.Fatalf("got %v after %d fetches", err, w.fetches.Load())
		}
		checkDescription(t, err)
	}
}

func TestKeyRotation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		status, published := http.StatusOK, "old"
		w := &web{serve: func(*http.Request) (*http.Response, error) {
			return reply(status, keySet(t, jose.JSONWebKey{KeyID: published, Key: rsaKey(2048)}))
		}}
		r := newResolver(t, w)
		expect := func(kid string, ok bool, fetches int32) {
			t.Helper()
			if _, err := r.Key(t.Context(), &Client{JWKSURI: jwksURI}, kid); (err == nil) != ok ||
				w.fetches.Load() != fetches {
				t.Errorf("%s: %v after %d fetches, want success %v after %d", kid, err, w.fetches.Load(), ok, fetches)
			}
		}
		expect("old", true, 1)
		expect("made up", false, 1)
		published = "new"
		time.Sleep(time.Minute)
		expect("old", true, 1)
		expect("new", true, 2)
		expect("old", false, 2)

		status = http.StatusBadGateway
		time.Sleep(time.Minute)
		expect("made up", false, 3)
		expect("made up too", false, 3)
		expect("new", true, 3) // the failure did not evict it
	})
}

// A client that is told it is invalid drops its tokens, so that is said only of a set just fetched.
func TestANewKeyDuringThePauseIsAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newResolver(t, &web{serve: func(*http.Request) (*http.Response, error) {
			return reply(http.StatusOK, keySet(t, jose.JSONWebKey{KeyID: "old", Key: rsaKey(2048)}))
		}})
		for pause := time.Second; pause < time.Minute; pause *= 2 {
			if _, err := r.Key(t.Context(), &Client{JWKSURI: jwksURI}, "new"); err == nil ||
				errors.Is(err, ErrUnavailable) {
				t.Errorf("after a fetch: %v", err)
			}
			_, err := r.Key(t.Context(), &Client{JWKSURI: jwksURI}, "new")
			if !errors.Is(err, ErrUnavailable) || RetryAfter(err) != pause {
				t.Errorf("got %v for %v, want an outage of %v", err, RetryAfter(err), pause)
			}
			time.Sleep(pause)
		}
	})
}
