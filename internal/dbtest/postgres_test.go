package dbtest

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/store/storetest"
)

func schemaOf(source string) string { return must(url.Parse(source)).Query().Get("search_path") }

func TestARoleThatCannotCreateMayMigrateACurrentSchema(t *testing.T) {
	source, role := PostgresURL(t), "test_"+strings.ToLower(rand.Text())
	owner := Open(t, "pgx", source)
	must(owner.Exec(fmt.Sprintf(`CREATE ROLE %[1]s; GRANT USAGE ON SCHEMA %[2]s TO %[1]s;
		ALTER DEFAULT PRIVILEGES IN SCHEMA %[2]s GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO %[1]s`,
		role, schemaOf(source))))
	t.Cleanup(func() { must(owner.Exec(`DROP OWNED BY ` + role + `; DROP ROLE ` + role)) })
	store := sqlstore.New(Open(t, "pgx", source+"&role="+role), sqlstore.Postgres)

	for _, step := range sqlstore.Migrations() {
		err := store.Migrate(t.Context())
		check(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "the role that owns the tables"), true)
		must(owner.Exec(step.SQL))
	}
	check(t, "Migrate", store.Migrate(t.Context()), nil)
	h := newHost(t, store)
	h.wantToken(h.signIn("cli").Access, true)
}

// behindPgBouncer returns a URL for a new schema, through a PgBouncer in
// transaction mode that has fewer connections than a pool of Open.
func behindPgBouncer(t *testing.T, connections int) string {
	source := PostgresURL(t)
	if _, err := exec.LookPath("pgbouncer"); err != nil {
		if os.Getenv("CI") == "true" {
			t.Fatal(err)
		}
		t.Skip("install pgbouncer to run this test")
	}
	server, free := must(url.Parse(source)), must(net.Listen("tcp", "127.0.0.1:0"))
	port := free.Addr().(*net.TCPAddr).Port
	free.Close()
	login := "user=" + server.User.Username()
	if password, ok := server.User.Password(); ok {
		login += " password='" + password + "'"
	}
	ini := filepath.Join(t.TempDir(), "pgbouncer.ini")
	check(t, "writing", os.WriteFile(ini, fmt.Appendf(nil, `[databases]
app = host=%s port=%s dbname=%s %s connect_query='SET search_path = %s'
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = %d
`, server.Hostname(), server.Port(), server.Path[1:], login, schemaOf(source), port, connections), 0o600), nil)

	bouncer := exec.Command("pgbouncer", ini)
	if os.Geteuid() == 0 { // it refuses to run as root
		bouncer = exec.Command("pgbouncer", "-u", "nobody", ini)
	}
	check(t, "starting PgBouncer", bouncer.Start(), nil)
	t.Cleanup(func() { _ = bouncer.Process.Kill(); _ = bouncer.Wait() })
	pooled := fmt.Sprintf("postgres://app@127.0.0.1:%d/app?sslmode=disable", port)
	db := Open(t, "pgx", pooled)
	for deadline := time.Now().Add(20 * time.Second); db.Ping() != nil; time.Sleep(10 * time.Millisecond) {
		check(t, "PgBouncer starts in time", time.Now().Before(deadline), true)
	}
	return pooled
}

const pgBouncerSetting = "default_query_exec_mode=cache_describe"

func TestPgBouncerInTransactionMode(t *testing.T) {
	open := func(t *testing.T) *sqlstore.Store {
		return migrated(t, Open(t, "pgx", behindPgBouncer(t, 3)+"&"+pgBouncerSetting), sqlstore.Postgres)
	}
	storetest.OAuth(t, func(t *testing.T) oauthas.Store { return open(t) })
	storetest.Keys(t, func(t *testing.T) apikey.Store { return open(t) })
}

func TestPgxDefaultsBehindPgBouncerNameTheSetting(t *testing.T) {
	source := behindPgBouncer(t, 1)
	migrated(t, Open(t, "pgx", source), sqlstore.Postgres)
	err := sqlstore.New(Open(t, "pgx", source), sqlstore.Postgres).Migrate(t.Context())
	check(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), pgBouncerSetting), true)
}

func TestARoleThatCannotCreateFindsTheSchemaAnywhereOnItsPath(t *testing.T) {
	first, second := PostgresURL(t), PostgresURL(t)
	role, owner := "test_"+strings.ToLower(rand.Text()), Open(t, "pgx", second)
	migrated(t, owner, sqlstore.Postgres)
	path := schemaOf(first) + "," + schemaOf(second)
	must(owner.Exec(fmt.Sprintf(`CREATE ROLE %[1]s; GRANT USAGE ON SCHEMA %[2]s TO %[1]s;
		GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA %[2]s TO %[1]s`, role, path)))
	t.Cleanup(func() { must(owner.Exec(`DROP OWNED BY ` + role + `; DROP ROLE ` + role)) })
	both := strings.Replace(first, schemaOf(first), path, 1)
	newHost(t, migrated(t, Open(t, "pgx", both+"&role="+role), sqlstore.Postgres)).signIn("cli")

	// A role that can create gets tables of its own, so that a schema for each deployment keeps them apart.
	own := migrated(t, Open(t, "pgx", both), sqlstore.Postgres)
	check(t, "another schema's sessions", len(must(own.Sessions(t.Context(), "", "user-1"))), 0)
}
