//go:build linux

package daemon

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// API is a server's address, and the bearer token of its administrator.
type API struct {
	URL, Token string
	// Client trusts the server's certificate. CertFile holds that, if the server has one.
	Client   *http.Client
	CertFile string
}

// answers reports whether a GET of the path succeeds.
func (a API) answers(path string) bool {
	r, err := http.NewRequest(http.MethodGet, a.URL+path, nil)
	if err != nil {
		return false
	}
	r.Header.Set("Authorization", "Bearer "+a.Token)
	res, err := a.Client.Do(r)
	if err != nil {
		return false
	}
	defer res.Body.Close()
	return res.StatusCode == http.StatusOK
}

// GiteaUser is the administrator of a [NewGitea].
const GiteaUser = "tester"

// giteaConfig turns off all that would reach beyond the machine.
const giteaConfig = `RUN_USER = %s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[repository]
DISABLE_MIGRATIONS = true
[log]
LEVEL = Warn
`

// NewGitea starts an empty Gitea.
func NewGitea(t testing.TB) API {
	t.Helper()
	path, dir, port := Find(t, "gitea"), t.TempDir(), Port(t)
	api := API{URL: fmt.Sprintf("http://127.0.0.1:%d", port), Client: &http.Client{Transport: http.DefaultTransport}}
	me, err := user.Current()
	check(t, err)
	config := filepath.Join(dir, "app.ini")
	check(t, os.WriteFile(config, fmt.Appendf(nil, giteaConfig, me.Username, port, api.URL), 0o600))
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.Command(path, append([]string{"--work-path", dir, "--config", config}, args...)...)
		cmd.Env = []string{"HOME=" + dir, "USER=" + me.Username, "PATH=" + os.Getenv("PATH")}
		return cmd
	}
	run := func(args ...string) string {
		out, err := gitea(args...).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, out)
		}
		return strings.TrimSpace(string(out))
	}
	run("migrate")
	run("admin", "user", "create", "--admin", "--username", GiteaUser, "--email", GiteaUser+"@example.com",
		"--random-password", "--must-change-password=false")
	printed := run("admin", "user", "generate-access-token", "--username", GiteaUser, "--scopes", "all", "--raw")
	api.Token = printed[strings.LastIndexByte(printed, '\n')+1:]
	Start(t, gitea("web"), syscall.SIGKILL).Await(func(string) bool { return api.answers("/api/v1/user") })
	return api
}
