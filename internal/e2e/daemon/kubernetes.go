//go:build linux

package daemon

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// NewKubernetes starts a kube-apiserver with an empty etcd, and no nodes or controllers.
func NewKubernetes(t testing.TB) API {
	t.Helper()
	apiserver, etcd, dir := Find(t, "kube-apiserver"), Find(t, "etcd"), t.TempDir()
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, data, 0o600))
		return path
	}

	// This lends its certificate for 127.0.0.1, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(t, err)
	keyFile := write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	port := strconv.Itoa(Port(t))
	api := API{
		URL: "https://127.0.0.1:" + port, Token: rand.Text(), Client: lender.Client(),
		CertFile: write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE",
			Bytes: lender.Certificate().Raw})),
	}

	store, peer := fmt.Sprintf("http://127.0.0.1:%d", Port(t)), fmt.Sprintf("http://127.0.0.1:%d", Port(t))
	Start(t, exec.Command(etcd, "--data-dir", filepath.Join(dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", store, "--advertise-client-urls", store,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer,
	), syscall.SIGKILL)
	Start(t, exec.Command(apiserver, "--etcd-servers", store,
		"--bind-address", "127.0.0.1", "--secure-port", port, "--permit-address-sharing",
		"--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--tls-cert-file", api.CertFile, "--tls-private-key-file", keyFile,
		"--token-auth-file", write("tokens.csv", []byte(api.Token+",tester,1,system:masters\n")),
		"--service-account-issuer", api.URL, "--service-account-key-file", keyFile,
		"--service-account-signing-key-file", keyFile, "--service-cluster-ip-range", "10.0.0.0/24",
		"--disable-admission-plugins", "ServiceAccount",
	), syscall.SIGKILL).Await(func(string) bool { return api.answers("/readyz") })
	return api
}
