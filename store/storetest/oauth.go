package storetest

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/portico/portico/oauthas"
)

// OAuth checks an [oauthas.Store]. open returns an empty one for each subtest.
func OAuth(t *testing.T, open func(*testing.T) oauthas.Store) {
	for _, test := range []struct {
		name string
		run  func(oauthCheck)
	}{
		{"records come back unchanged", oauthCheck.roundTrip},
		{"strings are compared byte for byte", oauthCheck.byteForByte},
		{"a denied request leaves nothing", oauthCheck.deny},
		{"a refused code opens no session", oauthCheck.spendWithoutSession},
		{"sessions are listed and deleted by tenant and user", oauthCheck.sessionsOfUser},
		{"last use is written only when it is stale", oauthCheck.touch},
		{"purge takes only what has expired", oauthCheck.purge},
		{"one answer counts", oauthCheck.raceAnswer},
		{"one redemption opens a session, and the rest see it", oauthCheck.raceSpend},
		{"one refresh rotates", oauthCheck.raceRotate},
		{"a refresh does not revive a deleted session", oauthCheck.raceRotateAndDelete},
		{"a refresh and a write of last use keep each other's change", oauthCheck.raceRotateAndTouch},
		{"a redemption does not outlive revoking all", oauthCheck.raceSpendAndDeleteAll},
		{"an assertion is used once", oauthCheck.raceAssertion},
		{"an assertion opens one session, and the rest see it", oauthCheck.raceOpen},
		{"replicas purge together", oauthCheck.racePurge},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(oauthCheck{t, open(t)}) })
	}
}

type oauthCheck struct {
	*testing.T
	store oauthas.Store
}

// oauthEpoch is long past, since a store must return expired records too.
var oauthEpoch = time.Date(2020, 2, 3, 4, 5, 6, 789e6, time.UTC)

func sampleGrant(tenant, user string) oauthas.Grant {
	return oauthas.Grant{Tenant: tenant, User: user, Resource: "https://api.example.com/mcp",
		Access: oauthas.ReadOnly, Client: oauthas.Client{
			ID: "https://App.example.com/client.json?a=1&b=%2F", Kind: oauthas.DocumentClient,
			Name: `O'Brien "; -- 😀`, Host: "app.example.com",
			Public: true, JWKSURI: "https://app.example.com/keys", JWKS: json.RawMessage(`{"keys":[]}`),
		}}
}

func sampleRequest(id string) oauthas.Request {
	return oauthas.Request{
		ID: id, Grant: sampleGrant("acme", ""), RedirectURI: "http://localhost:1/cb", State: " $1 ? '\\ é\n",
		Challenge: "challenge", Browser: "browser", ExpiresAt: oauthEpoch,
	}
}

func sampleCode(id string, g oauthas.Grant) *oauthas.Code {
	return &oauthas.Code{
		ID: id, Grant: g, RedirectURI: "http://localhost:1/cb", Challenge: "challenge", SessionID: id,
		ExpiresAt: oauthEpoch,
	}
}

func sampleSession(id string, g oauthas.Grant) *oauthas.Session {
	g.Provider = "https://idp.example.com"
	return &oauthas.Session{ID: id, Grant: g, Salt: "salt", CreatedAt: oauthEpoch.Add(-time.Hour),
		Destination: "localhost:1", Loopback: true,
		Rotation: oauthas.Rotation{
			SecretVersion: 3, RefreshedAt: oauthEpoch.Add(-time.Minute), ExpiresAt: oauthEpoch, AuthMethod: "none",
		}}
}

func (c oauthCheck) addCode(id string, g oauthas.Grant) {
	c.Helper()
	c.is("CreateRequest", c.store.CreateRequest(c.Context(), sampleRequest(id)), nil)
	c.is("AnswerRequest", c.store.AnswerRequest(c.Context(), id, sampleCode(id, g)), nil)
}

func (c oauthCheck) addSession(id string, g oauthas.Grant) {
	c.Helper()
	c.addCode(id, g)
	c.is("SpendCode", c.store.SpendCode(c.Context(), id, sampleSession(id, g)), nil)
}

func (c oauthCheck) is(what string, got, want error) {
	c.Helper()
	if !errors.Is(got, want) {
		c.Fatalf("%s: got error %v, want %v", what, got, want)
	}
}

func (c oauthCheck) same(what string, got, want any) {
	c.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(),
		cmpopts.SortSlices(func(a, b string) bool { return a < b })); diff != "" {
		c.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (c oauthCheck) sessionIDs(tenant, user string) (ids []string) {
	c.Helper()
	sessions, err := c.store.Sessions(c.Context(), tenant, user)
	c.is("Sessions", err, nil)
	for _, s := range sessions {
		ids = append(ids, s.ID)
	}
	return ids
}

func errorOf[T any](_ T, err error) error { return err }
