package apikey_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/store/memstore"
)

func TestNewNamesEveryProblem(t *testing.T) {
	_, err := apikey.New(apikey.Config{
		Secrets: "short", LastUseInterval: -1, TenantFromKey: true,
		Tenants: func(*http.Request) (string, string, error) { return "", "", nil },
	})
	for _, field := range []string{"Store", "Secrets", "Directory", "TenantFromKey", "LastUseInterval"} {
		if err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s is not named in: %v", field, err)
		}
	}
}

func TestOnlyABrowserSessionManagesKeys(t *testing.T) {
	m := newManager(t, apikey.Config{})
	token, key := create(t, m, "root", apikey.Spec{})
	with := func(kind caller.Kind, narrowed bool) context.Context {
		return caller.NewContext(t.Context(), caller.Identity{
			Kind: kind, User: "root", Permissions: []string{caller.All}, CanWrite: true, Narrowed: narrowed,
		})
	}
	for name, ctx := range map[string]context.Context{
		"nobody": t.Context(), "a key": with(caller.APIKey, false), "an access token": with(caller.OAuth, false),
		"a host's token": with(caller.HostToken, false), "no kind": with("", false),
		"a narrowed session": with(caller.Session, true),
		"a tool call":        inproc.MarkToolCall(as("root"), false), "a disabled user": as("disabled"),
	} {
		_, _, createErr := m.Create(ctx, apikey.Spec{Name: "CI", Permissions: []string{caller.All}})
		_, listErr := m.List(ctx)
		_, allErr := m.ListAll(ctx)
		for _, err := range []error{createErr, listErr, allErr, m.Revoke(ctx, key.ID), m.Delete(ctx, key.ID)} {
			if apikey.HTTPStatus(err) != http.StatusForbidden {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	expect(t, m, token, accepted)
}

func TestCreateRefuses(t *testing.T) {
	m := newManager(t, apikey.Config{})
	read := []string{"read"}
	var many []string
	for r := range 257 {
		many = append(many, string(rune(0x4e00+r)))
	}
	for _, c := range []struct {
		who    string
		spec   apikey.Spec
		status int
		want   string
	}{
		{"user-2", apikey.Spec{Name: "x", Permissions: []string{"read", "write"}}, 403, "missing permission: write"},
		{"user-2", apikey.Spec{Name: "x", Permissions: read, Service: true}, 403, "missing permission: apikeys:manage"},
		{"ops", apikey.Spec{Name: "x", Permissions: []string{"write"}, Service: true}, 403,
			"missing permission: write"},
		{"ops", apikey.Spec{Name: "x", Permissions: []string{caller.All}, Service: true}, 403, "missing permission: *"},
		{"", apikey.Spec{Name: "x", Permissions: read, Service: true}, 403, "missing permission"},
		{"", apikey.Spec{Name: "x", Permissions: []string{caller.All}}, 400, "no user to own it"},
		{"user-2", apikey.Spec{Name: " "}, 400, "control characters; give it 1 to 256 permissions"},
		{"user-2", apikey.Spec{Name: "a\nb", Permissions: read}, 400, "name"},
		{"user-2", apikey.Spec{Name: "a\x00", Permissions: read}, 400, "name"},
		{"user-2", apikey.Spec{Name: "a\xff", Permissions: read}, 400, "name"},
		{"user-2", apikey.Spec{Name: "a\u202eb", Permissions: read}, 400, "name"},
		{"user-2", apikey.Spec{Name: strings.Repeat("é", 101), Permissions: read}, 400, "name"},
		{"root", apikey.Spec{Name: "x", Permissions: many}, 400, "1 to 256 permissions"},
		{"root", apikey.Spec{Name: "x", Permissions: []string{""}}, 400, "a permission has"},
		{"user-2", apikey.Spec{Name: "x", Permissions: read, ExpiresAt: time.Now()}, 400, "future"},
		{"user-2", apikey.Spec{Name: "x", Permissions: read, ExpiresAt: time.Now().AddDate(9000, 0, 0)}, 400, "future"},
	} {
		token, _, err := m.Create(as(c.who), c.spec)
		if token != "" || apikey.HTTPStatus(err) != c.status || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %+v: got %v, want %d %q", c.who, c.spec, err, c.status, c.want)
		}
	}
	create(t, m, "user-2", apikey.Spec{Name: strings.Repeat("é", 100)})
}

func TestAUserHasALimitedNumberOfKeys(t *testing.T) {
	store := memstore.New()
	m := newManager(t, apikey.Config{Store: store})
	for i := range 999 {
		if err := store.CreateKey(t.Context(),
			apikey.Record{Key: apikey.Key{ID: string(rune(i)), Owner: "user-2"}}); err != nil {
			t.Fatal(err)
		}
	}
	create(t, m, "user-2", apikey.Spec{})
	if _, _, err := m.Create(as("user-2"), apikey.Spec{Name: "x", Permissions: []string{"read"}}); !errors.Is(err,
		apikey.ErrInvalid) {
		t.Errorf("key 1,001: %v", err)
	}
}

func TestWhoSeesAndEndsWhichKey(t *testing.T) {
	m := newManager(t, apikey.Config{TenantFromKey: true})
	own, ownKey := create(t, m, "user-1@acme", apikey.Spec{Name: "own"})
	service, serviceKey := create(t, m, "ops@acme", apikey.Spec{
		Name: "service", Permissions: []string{"read"}, Service: true,
	})
	names := func(keys []apikey.Key, err error) string {
		if err != nil {
			return "refused"
		}
		var all []string
		for _, k := range keys {
			all = append(all, k.Name)
		}
		slices.Sort(all)
		return strings.Join(all, " ")
	}
	for who, want := range map[string][2]string{
		"user-1@acme": {"own", "refused"}, "user-2@acme": {"", "refused"}, "ops@acme": {"", "own service"},
		"user-1@globex": {"", "refused"}, "root@globex": {"", ""}, "@acme": {"refused", "refused"},
	} {
		if got := [2]string{names(m.List(as(who))), names(m.ListAll(as(who)))}; got != want {
			t.Errorf("%s lists %q, want %q", who, got, want)
		}
	}
	for _, c := range [][2]string{
		{"user-2@acme", ownKey.ID}, {"user-1@globex", ownKey.ID}, {"root@globex", ownKey.ID},
		{"user-1@acme", serviceKey.ID},
		{"@acme", serviceKey.ID}, {"root@acme", "ABSENT"}, {"root@acme", "\x00"}, {"root@acme", ""},
	} {
		for _, err := range []error{m.Revoke(as(c[0]), c[1]), m.Delete(as(c[0]), c[1])} {
			if apikey.HTTPStatus(err) != http.StatusNotFound {
				t.Errorf("%q: got %v", c, err)
			}
		}
	}
	expect(t, m, own, accepted)
	expect(t, m, service, accepted)
	if err := errors.Join(m.Revoke(as("ops@acme"), ownKey.ID), m.Revoke(as("user-1@acme"), ownKey.ID),
		m.Delete(as("ops@acme"), serviceKey.ID)); err != nil {
		t.Fatal(err)
	}
	expect(t, m, own, revoked)
	expect(t, m, service, deleted)
}

type readOnlyStore struct{ apikey.Store }

func (readOnlyStore) CreateKey(context.Context, apikey.Record) error     { return errDown }
func (readOnlyStore) RevokeKey(context.Context, string, time.Time) error { return errDown }
func (readOnlyStore) DeleteKey(context.Context, string) error            { return errDown }

func TestAFailedWriteIsReported(t *testing.T) {
	store := memstore.New()
	_, key := create(t, newManager(t, apikey.Config{Store: store}), "user-1", apikey.Spec{})
	m := newManager(t, apikey.Config{Store: readOnlyStore{store}})
	token, _, createErr := m.Create(as("user-1"), apikey.Spec{Name: "x", Permissions: []string{"read"}})
	for _, err := range []error{createErr, m.Revoke(as("user-1"), key.ID), m.Delete(as("user-1"), key.ID)} {
		if token != "" || !errors.Is(err, errDown) || apikey.HTTPStatus(err) != http.StatusServiceUnavailable {
			t.Errorf("got %q, %v", token, err)
		}
	}
}

// A stickyCache keeps every record that it loads, and cannot forget one while down is set.
type stickyCache struct {
	records sync.Map
	down    bool
}

func (c *stickyCache) LoadKey(
	ctx context.Context, id string, load func(context.Context, string) (apikey.Record, error),
) (apikey.Record, error) {
	r, err := load(ctx, id)
	kept, _ := c.records.LoadOrStore(id, r)
	return kept.(apikey.Record), err
}

func (c *stickyCache) InvalidateKey(_ context.Context, id string) error {
	if c.down {
		return errDown
	}
	c.records.Delete(id)
	return nil
}

func TestRevokeAllCanBeRepeatedUntilTheCacheKnows(t *testing.T) {
	cache := &stickyCache{down: true}
	m := newManager(t, apikey.Config{Cache: cache})
	own, _ := create(t, m, "root", apikey.Spec{})
	service, _ := create(t, m, "root", apikey.Spec{Service: true})
	expect(t, m, own, accepted)
	if err := m.RevokeAll(t.Context(), "", "root"); !errors.Is(err, apikey.ErrCacheUnreachable) {
		t.Errorf("with the cache down: %v", err)
	}
	cache.down = false
	if err := m.RevokeAll(t.Context(), "", "root"); err != nil {
		t.Error(err)
	}
	if m.RevokeAll(t.Context(), "", "") == nil {
		t.Error("no user is no error")
	}
	expect(t, m, own, revoked)
	expect(t, m, service, accepted)
}

func TestRevokeAllReachesAKeyThatTheCacheKeptAfterDelete(t *testing.T) {
	cache := &stickyCache{down: true}
	m := newManager(t, apikey.Config{Cache: cache})
	token, key := create(t, m, "user-1", apikey.Spec{})
	expect(t, m, token, accepted)
	if err := m.Delete(as("user-1"), key.ID); !errors.Is(err, apikey.ErrCacheUnreachable) {
		t.Errorf("with the cache down: %v", err)
	}
	cache.down = false
	if err := m.RevokeAll(t.Context(), "", "user-1"); err != nil {
		t.Error(err)
	}
	expect(t, m, token, revoked)
	if err := m.Delete(as("user-1"), key.ID); err != nil {
		t.Error(err)
	}
	expect(t, m, token, deleted)
}
