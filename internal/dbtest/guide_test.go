package dbtest_test

import (
	"crypto/rand"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/portico/portico/internal/dbtest"
	"github.com/portico/portico/mcpapi/mcptest"
)

func TestTheGuidesLastProgramRunsOnPostgres(t *testing.T) {
	database, program := dbtest.PostgresURL(t), filepath.Join(t.TempDir(), "deploy")
	if out, err := exec.Command("go", "build", "-C", "../../examples", "-o", program, "./guide/deploy").
		CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := free.Addr().String()
	free.Close()

	const public = "https://notes.example.com"
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Stderr = &log
	cmd.Env = append(os.Environ(), "DATABASE_URL="+database, "ADDR="+addr, "PUBLIC_URL="+public,
		"PROXIES=127.0.0.1", "PASSWORD=secret", "SECRETS="+rand.Text()+rand.Text())
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	awaitListener(t, addr)

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: addr})
	client := mcptest.ConnectWithToken(t, proxy, public+"/mcp", keyOfAda(t, proxy, public))
	client.Approve("delete_note", `{"name":"shopping"}`, nil)
	client.CallError("get_note", `{"name":"shopping"}`)

	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil || !strings.Contains(log.String(), "tool=delete_note outcome=ok user=ada") {
		t.Errorf("the program ended with %v, and logged:\n%s", err, &log)
	}
}

func awaitListener(t *testing.T, addr string) {
	t.Helper()
	for range 1500 {
		if conn, err := net.Dial("tcp", addr); err == nil {
			conn.Close()
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("nothing listens on %s", addr)
}

// keyOfAda logs in, and makes a key through the account page's API.
func keyOfAda(t *testing.T, site http.Handler, public string) string {
	t.Helper()
	login, loggedIn := httptest.NewRequest(http.MethodPost, public+"/login",
		strings.NewReader("user=ada&password=secret")), httptest.NewRecorder()
	login.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	site.ServeHTTP(loggedIn, login)

	create, created := httptest.NewRequest(http.MethodPost, public+"/mcp/account/api/keys",
		strings.NewReader(`{"name":"test","permissions":["*"]}`)), httptest.NewRecorder()
	create.Header.Set("Content-Type", "application/json")
	for _, cookie := range loggedIn.Result().Cookies() {
		create.AddCookie(cookie)
	}
	site.ServeHTTP(created, create)
	var key struct{ Token string }
	if err := json.Unmarshal(created.Body.Bytes(), &key); err != nil || key.Token == "" {
		t.Fatalf("no key was made: %d %s", created.Code, created.Body)
	}
	return key.Token
}
