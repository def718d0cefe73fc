package install_test

import (
	"crypto/rand"
	"net"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/portico/portico/mcpapi/mcptest"
)

func TestInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the module from scratch")
	}
	files := release(t)
	example, err := os.ReadFile(filepath.Join(files, "examples/minimal/main.go"))
	check(t, err)
	// A host gets the versions in go.mod, not the workspace's. This fetches nothing once they have been tested.
	run(t, root, []string{"GOWORK=off"}, "go", "list", "-deps", ".", "./cmd/portico")
	deps := "file://" + filepath.Join(run(t, root, nil, "go", "env", "GOMODCACHE"), "cache", "download")

	for name, publish := range map[string]func(*testing.T, string, string) []string{"zip": publishZip, "git": publishGit} {
		t.Run(name, func(t *testing.T) {
			host, bin := t.TempDir(), t.TempDir()
			// Each way has an empty module cache, so neither can use the other's
			// copy. With -trimpath the second still reuses what the first compiled.
			env := append(publish(t, files, deps), "GOMODCACHE="+t.TempDir(), "GOBIN="+bin,
				"GOFLAGS=-modcacherw -trimpath -buildvcs=false", "GOSUMDB=off", "GOTOOLCHAIN=local", "GOWORK=off")

			write(t, filepath.Join(host, "main.go"), example)
			run(t, host, env, "go", "mod", "init", "example.com/hello")
			run(t, host, env, "go", "get", portico+"@latest")
			run(t, host, env, "go", "install", ".")
			greet(t, filepath.Join(bin, "hello"))

			run(t, host, env, "go", "get", "-tool", portico+"/cmd/portico")
			run(t, host, env, "go", "tool", "portico", "scan", "--check")

			run(t, bin, env, "go", "install", portico+"/cmd/portico@latest")
			if got := run(t, bin, nil, filepath.Join(bin, "portico"), "version"); got != "portico "+version {
				t.Errorf("the command's version is %q, want %s", got, version)
			}
		})
	}
}

// greet starts the minimal example and calls its tool.
func greet(t *testing.T, program string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	addr := listener.Addr().String()
	check(t, listener.Close())

	token := rand.Text()
	cmd := exec.CommandContext(t.Context(), program)
	cmd.Env = []string{"ADDR=" + addr, "TOKEN=" + token}
	cmd.Stderr = t.Output()
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		conn, err := net.Dial("tcp", addr)
		if err == nil {
			check(t, conn.Close())
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("the example is not listening: %v", err)
		}
	}

	site := &url.URL{Scheme: "http", Host: addr}
	remote := httputil.NewSingleHostReverseProxy(site)
	var reply string
	mcptest.ConnectWithToken(t, remote, site.String()+"/mcp", token).Call("greet", `{"name":"world"}`, &reply)
	if reply != "Hello, world" {
		t.Errorf("greet answered %q", reply)
	}
}
