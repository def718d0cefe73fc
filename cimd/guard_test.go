package cimd

import (
	"bytes"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
)

// No socket is opened here: guard is only asked.
func TestGuardClassifiesAddresses(t *testing.T) {
	public := strings.Fields(`
		1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 168.63.129.15 168.63.129.17
		169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.0.3.0 192.31.197.0 192.52.194.0 192.88.100.0
		192.167.255.255 192.169.0.0 192.175.49.0 198.17.255.255 198.20.0.0 198.51.101.0 203.0.114.0 223.255.255.255
		2000:: 2001:200:: 2001:db9:: 2003:: 2620:4f:8001:: 3fff:1000::`)
	private := strings.Fields(`
		0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.255.255 168.63.129.16
		169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.0 192.0.0.255 192.0.2.255 192.31.196.255 192.52.193.255
		192.88.99.255 192.168.0.0 192.168.255.255 192.175.48.255 198.18.0.0 198.19.255.255 198.51.100.255 203.0.113.255
		224.0.0.0 239.255.255.255 240.0.0.0 255.255.255.255
		:: ::1 ::10.0.0.1 ::ffff:0:a00:1 64:ff9b:1::100:0 64:ff9b::a00:1%eth0 100:: 1fff:ffff:: 4000:: fc00:: fdff::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1
		2001:: 2001:0:100:0::f5ff:fffe 2001:1ff:ffff:: 2001:db8::1 2001:db8::1%eth0 2001:db8:ffff:: 2002:a00:1:: 2002:ffff:: 2620:4f:8000:ffff:: 3fff:: 3fff:fff::`)
	for want, addresses := range map[bool][]string{true: public, false: private} {
		for _, address := range addresses {
			spellings := []string{address}
			if netip.MustParseAddr(address).Is4() {
				spellings = append(spellings, "::ffff:"+address, "64:ff9b::"+address)
			}
			for _, s := range spellings {
				if got := guard("tcp", net.JoinHostPort(s, "443"), nil) == nil; got != want {
					t.Errorf("%s: public = %v", s, got)
				}
			}
		}
	}
	if guard("tcp", "app.example:443", nil) == nil {
		t.Error("an address that could not be judged passed")
	}
}

// ownServer serves a good document on loopback, and counts connections.
func ownServer(t *testing.T) (*httptest.Server, *atomic.Int32) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/long-header" {
			w.Header().Set("X-Long", strings.Repeat("x", maxHeaderBytes))
		}
		_, _ = w.Write([]byte(documentOf("https://"+r.Host+r.URL.Path, "")))
	}))
	server.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, &connections
}

func TestTheDefaultResolverDoesNotReachLoopback(t *testing.T) {
	server, connections := ownServer(t)
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	var log bytes.Buffer
	r, _ := New(Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	for _, origin := range []string{server.URL, "https://[::ffff:127.0.0.1]:" + port} {
		_, err := r.Resolve(t.Context(), origin+"/client.json")
		if err == nil || err.Error() != unreachable {
			t.Errorf("Resolve at %s: %v", origin, err)
		}
		if _, err := r.Key(t.Context(), &Client{JWKSURI: origin + "/jwks"}, ""); !errors.Is(err, ErrUnavailable) {
			t.Errorf("Key at %s: %v", origin, err)
		}
	}
	if n := strings.Count(log.String(), errNotPublic.Error()); n != 4 {
		t.Errorf("the guard refused %d of 4 fetches:\n%s", n, &log)
	}
	// A name is judged by the address that it resolves to.
	if _, err := guardedTransport().DialContext(t.Context(), "tcp4", "localhost:"+port); !errors.Is(err, errNotPublic) {
		t.Errorf("dialling by name: %v", err)
	}
	if connections.Load() != 0 || guardedTransport().Proxy != nil {
		t.Errorf("%d connections arrived, or a proxy would be used", connections.Load())
	}
}

func TestARealFetch(t *testing.T) {
	server, _ := ownServer(t)
	untrusting := guardedTransport()
	untrusting.DialContext = nil // only the guard is taken out
	trusting := untrusting.Clone()
	trusting.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig

	if c, err := newResolver(t, trusting).Resolve(t.Context(), server.URL+"/c"); err != nil || c.Name != "App" {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := newResolver(t, trusting).Resolve(t.Context(), server.URL+"/long-header"); err == nil {
		t.Error("oversized headers were read")
	}
	if _, err := newResolver(t, untrusting).Resolve(t.Context(), server.URL+"/c"); err == nil {
		t.Error("an unknown certificate was trusted")
	}
}
