//go:build linux

package replicas

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/internal/plainclient"
)

const publicHost = "tracker.example.com"

// nginx runs the block in docs/replicas.md, with only its addresses and paths changed.
type nginx struct {
	address string
	roots   *x509.CertPool
	chain   string // the file of its certificate
}

func startNginx(t *testing.T, program, first, second string) nginx {
	page, err := os.ReadFile("../../../docs/replicas.md")
	check(t, err)
	block, dir := only(t, "(?s)```nginx\n(.*?)```", string(page)), t.TempDir()
	n := nginx{fmt.Sprint("127.0.0.1:", daemon.Port(t)), saveCertificate(t, dir), filepath.Join(dir, "fullchain.pem")}
	var changes []string
	for written, here := range map[string]string{
		"listen 443": "listen " + n.address, "/etc/ssl/tracker": dir,
		"127.0.0.1:8081": first, "127.0.0.1:8082": second,
	} {
		if !strings.Contains(block, written) {
			t.Fatalf("the page's block no longer has %q", written)
		}
		changes = append(changes, written, here)
	}
	config := "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\nhttp {\naccess_log off;\n"
	for _, module := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += fmt.Sprintf("%s_temp_path %s;\n", module, dir)
	}
	file := filepath.Join(dir, "nginx.conf")
	check(t, os.WriteFile(file, []byte(config+strings.NewReplacer(changes...).Replace(block)+"}\n"), 0o600))
	daemon.Start(t, exec.Command(program, "-p", dir, "-c", file, "-e", "stderr"), syscall.SIGKILL).Await(func(string) bool {
		_, err := n.client("127.0.0.1").Get(t.Context(), "/login")
		return err == nil
	})
	return n
}

// client reaches the public URL at nginx's port, from an address of the loopback network.
func (n nginx) client(from string) plainclient.Client {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
	return plainclient.Client{Origin: "https://" + publicHost, HTTP: &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: n.roots},
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", n.address)
		},
	}}}
}

func saveCertificate(t *testing.T, dir string) *x509.CertPool {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: publicHost}, DNSNames: []string{publicHost}, IPAddresses: []net.IP{{127, 0, 0, 1}},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	check(t, os.WriteFile(filepath.Join(dir, "fullchain.pem"), chain, 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "privkey.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(chain)
	return roots
}

func TestNginx(t *testing.T) {
	program := daemon.Find(t, "nginx", "/usr/sbin/nginx")
	c := newCluster(t, "https://"+publicHost)
	proxy := startNginx(t, program, c.replicas[0].address, c.replicas[1].address)
	client := proxy.client("127.0.0.2")

	t.Run("discovery", func(t *testing.T) {
		asking := client
		asking.Query = "?toolsets=issues%2Cprojects&note=" + strings.Repeat("x", 2000)
		r, err := asking.List(t.Context())
		check(t, err)
		metadata := only(t, `resource_metadata="https://`+publicHost+`([^"]+)"`, r.Header.Get("WWW-Authenticate"))
		r, err = client.Get(t.Context(), metadata)
		check(t, err)
		if got, want := only(t, `"resource":"([^"]+)"`, r.Text()), client.Origin+"/mcp"+asking.Query; strings.ReplaceAll(got, `\u0026`, "&") != want {
			t.Errorf("the resource is %.100s, want %.100s", got, want)
		}
		r, err = client.Get(t.Context(), "/.well-known/oauth-authorization-server")
		check(t, err)
		only(t, `"issuer":"(`+client.Origin+`)"`, r.Text())
	})

	t.Run("sign-in and calls", func(t *testing.T) {
		signInAndWork(t, c.logIn(t, client), client)
		for n, r := range c.replicas {
			daemon.Eventually(t, fmt.Sprint("replica ", n, " has run a tool"), func() bool { return strings.Contains(r.Output(), "tool call") })
		}
	})

	withKey := client
	withKey.Token = c.firstKey
	t.Run("the body's limit is Portico's", func(t *testing.T) {
		large := withKey
		large.Meta = map[string]any{"padding": strings.Repeat("x", 4<<20-1000)}
		if r, err := large.Call(t.Context(), "list_users", nil); err != nil || !r.OK() {
			t.Errorf("%v, %v", r, err)
		}
	})

	t.Run("each address has its own rate", func(t *testing.T) {
		authorize := func(from plainclient.Client) int {
			// A forged address must not get a new allowance.
			from.Header = http.Header{"X-Forwarded-For": {fmt.Sprint("192.0.2.", time.Now().Nanosecond()%251)}}
			r, err := from.Get(t.Context(), "/oauth/authorize")
			check(t, err)
			return r.Status
		}
		greedy := proxy.client("127.0.0.3")
		for n := 0; authorize(greedy) != http.StatusTooManyRequests; n++ {
			if n == 200 {
				t.Fatal("there is no limit")
			}
		}
		if status := authorize(proxy.client("127.0.0.4")); status != http.StatusBadRequest {
			t.Errorf("another address got %d, not the refusal of its empty request", status)
		}
	})

	t.Run("a replica is killed", func(t *testing.T) {
		c.replicas[1].Stop(syscall.SIGKILL)
		for range 6 {
			if r, err := withKey.Call(t.Context(), "list_users", nil); err != nil || !r.OK() {
				t.Errorf("%v, %v", r, err)
			}
		}
	})
}
