//go:build linux

package daemon

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Postgres is a PostgreSQL server with one empty database.
type Postgres struct {
	// Process is the latest run. SIGINT shuts it down, and SIGQUIT is a crash.
	*Process
	// URL stays the same across restarts.
	URL string

	t         testing.TB
	bin, data string
	port      int
	owner     *syscall.Credential
}

// NewPostgres starts a server.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	p := &Postgres{t: t, bin: filepath.Dir(Find(t, append([]string{"initdb"}, debian...)...)), port: Port(t)}
	p.URL = fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", p.port)

	var err error
	p.data, err = os.MkdirTemp("", "postgres") // another user cannot enter t.TempDir
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(p.data) })
	if os.Geteuid() == 0 { // which PostgreSQL refuses
		nobody, err := user.Lookup("nobody")
		check(t, err)
		uid, _ := strconv.Atoi(nobody.Uid) // both are numbers on Linux
		gid, _ := strconv.Atoi(nobody.Gid)
		check(t, os.Chown(p.data, uid, gid))
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	initdb := p.command("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	p.Start()
	return p
}

// Start runs a server that was stopped, on the same data.
func (p *Postgres) Start() {
	p.t.Helper()
	cmd := p.command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(p.port), "-k", "", "-F")
	p.Process = Start(p.t, cmd, syscall.SIGQUIT)
	p.Await(func(output string) bool { return strings.Contains(output, "ready to accept connections") })
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, name), append(args, "-D", p.data)...)
	cmd.Dir, cmd.SysProcAttr = p.data, &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}
