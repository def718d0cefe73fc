//go:build linux

package replicas

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	_ "github.com/portico/portico/examples/tracker/app" // so that a change to it voids a cached result
	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/internal/plainclient"
)

// cluster is two trackers that started at the same moment on an empty database.
type cluster struct {
	redis    *daemon.Redis
	replicas [2]replica
	password string // admin's
	firstKey string
}

type replica struct {
	*daemon.Process
	address string
}

func newCluster(t *testing.T, publicURL string) *cluster {
	if testing.Short() {
		t.Skip("it builds and runs the tracker")
	}
	c, postgres := &cluster{redis: daemon.NewRedis(t)}, daemon.NewPostgres(t)
	tracker := filepath.Join(t.TempDir(), "tracker")
	build := exec.Command("go", "build", "-o", tracker, "./examples/tracker")
	build.Dir = "../../.."
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the tracker: %v\n%s", err, out)
	}
	for n := range c.replicas {
		address := fmt.Sprint("127.0.0.1:", daemon.Port(t))
		cmd := exec.Command(tracker, "-addr", address, "-url", publicURL, "-postgres", postgres.URL, "-redis", c.redis.URL, "-proxy", "127.0.0.1")
		c.replicas[n] = replica{daemon.Start(t, cmd, syscall.SIGKILL), address}
	}
	for _, r := range c.replicas {
		r.Await(func(output string) bool { return strings.Contains(output, "Listening on") })
	}
	printed := c.replicas[0].Output() + c.replicas[1].Output()
	c.password, c.firstKey = only(t, `(?m)^ +admin +(\S+)$`, printed), only(t, `API key: (\S+)`, printed)
	return c
}

// only returns the group of a pattern that must match once.
func only(t *testing.T, pattern, text string) string {
	t.Helper()
	matches := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if len(matches) != 1 {
		t.Fatalf("%s matches %d times in:\n%.3000s", pattern, len(matches), text)
	}
	return matches[0][1]
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// admin is a browser that has signed in to the tracker.
type admin struct {
	plainclient.Client
	t    *testing.T
	made int
}

func (c *cluster) logIn(t *testing.T, client plainclient.Client) *admin {
	a := &admin{Client: client.Browser(), t: t}
	if r := a.submit("/login", url.Values{"user": {"admin"}, "password": {c.password}}); r.Status != http.StatusSeeOther {
		t.Fatalf("logging in: %v", r)
	}
	return a
}

func (a *admin) submit(path string, form url.Values) plainclient.Reply {
	a.t.Helper()
	r, err := a.Submit(a.t.Context(), path, form)
	check(a.t, err)
	return r
}

// form returns the account page's form whose field the pattern finds, from its name to its value.
func (a *admin) form(pattern string) url.Values {
	a.t.Helper()
	r, err := a.Get(a.t.Context(), "/account")
	check(a.t, err)
	field, value, _ := strings.Cut(only(a.t, pattern, r.Text()), `" value="`)
	token := regexp.MustCompile(`name="csrf_token" value="([^"]+)"`).FindStringSubmatch(r.Text())[1]
	return url.Values{"csrf_token": {token}, field: {value}}
}

// revokeForm finds the Revoke button beside a name.
func (a *admin) revokeForm(name string) url.Values {
	a.t.Helper()
	return a.form(`name="(revoke_\w+" value="[^"]+)" aria-label="Revoke ` + name + `,`)
}

func (a *admin) newKey() *credential {
	a.t.Helper()
	a.made++
	name := fmt.Sprint("key", a.made)
	form := a.form(`name="(create_key" value="[^"]+)"`)
	maps.Copy(form, url.Values{"name": {name}, "scope": {"all"}, "access": {"write"}, "days": {"never"}})
	page := a.submit("/account", form)
	only(a.t, `(was created already)`, a.submit("/account", form).Text()) // a reload, which may reach another replica
	return &credential{name: name, token: only(a.t, `id="new-key"[^>]*>([^<]+)`, page.Text()), revokeForm: a.revokeForm(name)}
}

func (a *admin) newSession() *credential {
	a.t.Helper()
	a.made++
	name := fmt.Sprint("app", a.made)
	session, err := a.SignIn(a.t.Context(), name)
	check(a.t, err)
	return &credential{name: name, token: session.Access, session: session, revokeForm: a.revokeForm(name)}
}
