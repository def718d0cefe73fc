package apikey_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/internal/keyring"
	"github.com/portico/portico/store/memstore"
)

func derived(purpose string) []byte {
	ring, _ := keyring.Parse(secret)
	return ring.For(purpose).Signing().Bytes
}

func TestFormat(t *testing.T) {
	store := memstore.New()
	m := newManager(t, apikey.Config{Store: store})
	for _, expiry := range []time.Time{{}, time.Now().Add(time.Hour)} {
		token, key := create(t, m, "user-1", apikey.Spec{ExpiresAt: expiry})
		c := jwt.MapClaims{}
		_, err := jwt.ParseWithClaims(token[len("ptk_"):], c,
			func(*jwt.Token) (any, error) { return derived("apikey"), nil }, jwt.WithValidMethods([]string{"HS256"}))
		if err != nil || c["jti"] != key.ID || c["kv"] != 1.0 || (c["exp"] == nil) != expiry.IsZero() {
			t.Errorf("claims %v, %v", c, err)
		}
		if key.Masked != "ptk_..."+token[len(token)-4:] {
			t.Errorf("masked as %q", key.Masked)
		}
		record, _ := store.GetKey(t.Context(), key.ID)
		stored, _ := json.Marshal(record)
		if signature := token[strings.LastIndex(token, ".")+1:]; strings.Contains(string(stored), signature[:8]) ||
			strings.Contains(string(stored), c["rnd"].(string)) {
			t.Errorf("the record holds part of the key: %s", stored)
		}
	}
}

func TestForgeriesAreRefused(t *testing.T) {
	store := memstore.New()
	m, unread := newManager(t, apikey.Config{Store: store}), newManager(t, apikey.Config{Store: brokenStore{store}})
	token, key := create(t, m, "user-1", apikey.Spec{})
	genuine := jwt.MapClaims{}
	if _, _, err := jwt.NewParser().ParseUnverified(token[len(apikey.Prefix):], genuine); err != nil {
		t.Fatal(err)
	}
	mint := func(method jwt.SigningMethod, c jwt.MapClaims, key any) string {
		signed, err := jwt.NewWithClaims(method, c).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return apikey.Prefix + signed
	}
	for name, forged := range map[string]string{
		"no signature":        mint(jwt.SigningMethodNone, genuine, jwt.UnsafeAllowNoneSignatureType),
		"another algorithm":   mint(jwt.SigningMethodHS512, genuine, derived("apikey")),
		"another purpose":     mint(jwt.SigningMethodHS256, genuine, derived("access token")),
		"the secret itself":   mint(jwt.SigningMethodHS256, genuine, []byte(secret)),
		"an unlisted version": mint(jwt.SigningMethodHS256, jwt.MapClaims{"jti": key.ID, "kv": 2}, []byte{0}),
		"an id with a NUL":    mint(jwt.SigningMethodHS256, jwt.MapClaims{"jti": "A\x00", "kv": 1}, derived("apikey")),
		"oversized": mint(jwt.SigningMethodHS256,
			jwt.MapClaims{"jti": key.ID, "kv": 1, "x": strings.Repeat("x", 512)}, derived("apikey")),
		"padded":    token + "=",
		"cut short": token[:len(token)-1],
	} {
		// The store is broken, so a read would show as an outage.
		if got := verdict(unread, request(forged)); got != invalid {
			t.Errorf("%s: got %q", name, got)
		}
	}
	// Whoever has both the secret and the record still cannot make the key.
	expect(t, m, mint(jwt.SigningMethodHS256, jwt.MapClaims{"jti": key.ID, "kv": 1}, derived("apikey")), invalid)
}

func FuzzAuthenticate(f *testing.F) {
	m := newManager(f, apikey.Config{})
	token, _ := create(f, m, "user-1", apikey.Spec{})
	f.Add(uint8(0), uint8(0), "")
	f.Add(uint8(4), uint8(255), "e30.e30.")
	f.Add(uint8(4), uint8(255), "bnVsbA.bnVsbA.AA")
	f.Add(uint8(40), uint8(0), "\n")
	f.Add(uint8(len(token)-1), uint8(1), "B")
	f.Fuzz(func(t *testing.T, at, cut uint8, insert string) {
		from := min(int(at), len(token))
		edited := token[:from] + insert + token[min(from+int(cut), len(token)):]
		got := verdict(m, request(edited))
		if genuine := strings.TrimSpace(edited) == token; genuine != (got == accepted) || got == outage {
			t.Fatalf("%q: %s", edited, got)
		}
	})
}
