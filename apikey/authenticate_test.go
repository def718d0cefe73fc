package apikey_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/store/memstore"
)

func TestWhereAKeyIsRead(t *testing.T) {
	m := newManager(t, apikey.Config{})
	token, _ := create(t, m, "user-1", apikey.Spec{})
	other, _ := create(t, m, "user-2", apikey.Spec{})
	const two = "the request has more than one API key"
	for _, c := range []struct {
		headers []string
		want    string
	}{
		{[]string{"X-API-Key", token}, accepted},
		{[]string{"x-apikey", " " + token + " "}, accepted},
		{[]string{"Authorization", "bearer " + token}, accepted},
		{[]string{"Authorization", "Bearer " + token, "X-API-Key", token}, accepted},
		{[]string{"Authorization", "Bearer the-host's-own", "X-API-Key", token}, accepted},
		{[]string{"Authorization", "Bearer " + other, "X-API-Key", token}, two},
		{[]string{"X-API-Key", token, "X-API-Key", other}, two},
		{nil, notMine},
		{[]string{"X-API-Key", "the-host's-own"}, notMine},
		{[]string{"Authorization", "Bearer " + strings.TrimPrefix(token, apikey.Prefix)}, notMine},
		{[]string{"Authorization", "Basic " + token}, notMine},
		{[]string{"Cookie", "X-API-Key=" + token}, notMine},
	} {
		r := httptest.NewRequest(http.MethodGet, "/?api_key="+token+"&access_token="+token+"&X-API-Key="+token, nil)
		for i := 0; i < len(c.headers); i += 2 {
			r.Header.Add(c.headers[i], c.headers[i+1])
		}
		if got := verdict(m, r); got != c.want {
			t.Errorf("%q: got %q, want %q", c.headers, got, c.want)
		}
	}
}

func TestAKeyHoldsNoMoreThanItsOwnerDoesNow(t *testing.T) {
	for name, c := range map[string]struct {
		spec  apikey.Spec
		later []string
		want  caller.Identity
	}{
		"all follows the owner": {apikey.Spec{}, []string{"read", "new"},
			caller.Identity{User: "root", Permissions: []string{"read", "new"}, CanWrite: true}},
		"narrow under an owner with all": {apikey.Spec{Permissions: []string{"read"}, ReadOnly: true},
			[]string{caller.All},
			caller.Identity{User: "root", Permissions: []string{"read"}, Narrowed: true}},
		"narrow under a demoted owner": {apikey.Spec{Permissions: []string{"write", "read"}}, []string{"read", "new"},
			caller.Identity{User: "root", Permissions: []string{"read"}, Narrowed: true, CanWrite: true}},
		"an owner left with nothing": {apikey.Spec{Permissions: []string{"write"}}, nil,
			caller.Identity{User: "root", Narrowed: true, CanWrite: true}},
		"a service key has its own": {apikey.Spec{Permissions: []string{"write"}, Service: true}, nil,
			caller.Identity{Permissions: []string{"write"}, Narrowed: true, CanWrite: true}},
	} {
		directory := staff()
		m := newManager(t, apikey.Config{Directory: directory})
		token, key := create(t, m, "root", c.spec)
		directory["root"] = c.later
		c.want.Kind, c.want.Key, c.want.Label = caller.APIKey, key.ID, "CI"
		got, err := m.Authenticate(request(token))
		if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestADisabledOwnerStopsOnlyTheirOwnKeys(t *testing.T) {
	directory := staff()
	m := newManager(t, apikey.Config{Directory: directory})
	own, _ := create(t, m, "root", apikey.Spec{})
	service, _ := create(t, m, "root", apikey.Spec{Service: true})
	delete(directory, "root")
	expect(t, m, own, "the API key's owner is not active")
	expect(t, m, service, accepted)
	directory["root"] = nil
	expect(t, m, own, accepted)
}

func TestAnOutageIsNoRefusal(t *testing.T) {
	store, directory := memstore.New(), staff()
	m := newManager(t, apikey.Config{Store: store, Directory: directory})
	token, _ := create(t, m, "user-1", apikey.Spec{})
	expect(t, newManager(t, apikey.Config{Store: brokenStore{store}}), token, outage)
	directory["flaky"] = nil
	expect(t, m, token, outage)
}

func TestEachEndHasItsMessageOnlyForAGenuineKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memstore.New()
		m := newManager(t, apikey.Config{Store: store})
		expiring, _ := create(t, m, "user-1", apikey.Spec{ExpiresAt: time.Now().Add(time.Hour)})
		toRevoke, a := create(t, m, "user-1", apikey.Spec{})
		toDelete, b := create(t, m, "user-1", apikey.Spec{})
		if m.Revoke(as("user-1"), a.ID) != nil || m.Delete(as("user-1"), b.ID) != nil {
			t.Fatal("could not end the keys")
		}
		time.Sleep(time.Hour - time.Nanosecond)
		expect(t, m, expiring, accepted)
		time.Sleep(time.Nanosecond)

		rotated := newManager(t, apikey.Config{
			Store: brokenStore{store}, Secrets: "2:sign:" + newSecret + ",1:retired:" + secret,
		})
		for token, want := range map[string]string{expiring: expired, toRevoke: revoked, toDelete: deleted} {
			forged := token[:strings.LastIndex(token, ".")+1] + strings.Repeat("A", 43)
			expect(t, m, token, want)
			expect(t, m, forged, invalid)
			expect(t, rotated, token, retired)
			expect(t, rotated, forged, invalid)
		}
	})
}

func TestRotation(t *testing.T) {
	store := memstore.New()
	with := func(secrets string) *apikey.Manager {
		return newManager(t, apikey.Config{Store: store, Secrets: secrets})
	}
	old, _ := create(t, with(secret), "user-1", apikey.Spec{Name: "old"})
	first, second := with("1:sign:"+secret+",2:verify:"+newSecret), with("1:verify:"+secret+",2:sign:"+newSecret)
	fresh, _ := create(t, second, "user-1", apikey.Spec{Name: "fresh"})
	for _, m := range []*apikey.Manager{first, second} { // side by side, as in a rolling deploy
		expect(t, m, old, accepted)
		expect(t, m, fresh, accepted)
	}
	for secrets, want := range map[string]string{"1:retired:" + secret + ",2:sign:" + newSecret: retired,
		"2:sign:" + newSecret: invalid} {
		m := with(secrets)
		expect(t, m, old, want)
		expect(t, m, fresh, accepted)
		keys, _ := m.List(as("user-1"))
		got := map[string]apikey.Status{}
		for _, k := range keys {
			got[k.Name] = k.Status
		}
		if got["old"] != apikey.Retired || got["fresh"] != apikey.Active {
			t.Errorf("statuses are %v", got)
		}
	}
}

func TestAKeyWorksOnlyAtItsTenant(t *testing.T) {
	store := memstore.New()
	m := newManager(t, apikey.Config{Store: store, Tenants: func(r *http.Request) (string, string, error) {
		switch tenant := strings.TrimSuffix(r.Host, ".example"); tenant {
		case "acme", "globex":
			return "https://" + tenant + ".example", tenant, nil
		case "flaky":
			return "", "", errDown
		}
		return "", "", nil
	}})
	token, _ := create(t, m, "root@acme", apikey.Spec{Service: true})
	tenantless, _ := create(t, m, "root", apikey.Spec{})
	for _, c := range [][3]string{
		{token, "acme", accepted}, {token, "globex", invalid}, {token, "unknown", invalid}, {token, "flaky", outage},
		{tenantless, "acme", invalid}, {tenantless, "unknown", invalid},
	} {
		r := request(c[0])
		r.Host = c[1] + ".example"
		if got := verdict(m, r); got != c[2] {
			t.Errorf("at %s: got %q, want %q", c[1], got, c[2])
		}
	}

	forgetful := newManager(t, apikey.Config{Store: store})
	expect(t, forgetful, token, invalid)
	_, _, err := forgetful.Create(as("user-1@acme"), apikey.Spec{Name: "CI", Permissions: []string{"read"}})
	if err == nil || !strings.Contains(err.Error(), "Config.Tenants") {
		t.Errorf("a key for a tenant that nothing checks: %v", err)
	}
	oneURL := newManager(t, apikey.Config{Store: store, TenantFromKey: true})
	if id, err := oneURL.Authenticate(request(token)); err != nil || id.Tenant != "acme" {
		t.Errorf("with TenantFromKey: %+v, %v", id, err)
	}
}
