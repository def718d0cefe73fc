package site

import (
	"net/http"
	"testing"
)

func from(t testing.TB, peer string, forwarded ...string) Caller {
	proxies, err := ParseProxies([]string{"10.0.0.0/8", " 127.0.0.1", "fd00::/8"})
	if err != nil {
		t.Fatal(err)
	}
	return proxies.Of(&http.Request{RemoteAddr: peer, Header: http.Header{"X-Forwarded-For": forwarded}})
}

func TestOf(t *testing.T) {
	for _, c := range []struct {
		peer      string
		forwarded []string
		bucket    string
		ignored   bool
	}{
		{"192.0.2.1:5", nil, "192.0.2.1", false},
		{"192.0.2.1", []string{"198.51.100.1"}, "192.0.2.1", true},
		{"[::ffff:192.0.2.1]:5", nil, "192.0.2.1", false},
		{"[2001:db8:1:2:3::4%eth0]:5", nil, "2001:db8:1:2::/64", false},
		{"10.0.0.1:5", nil, "10.0.0.1", false},
		{"10.0.0.1:5", []string{"203.0.113.9, 198.51.100.1:443", "10.0.0.2"}, "198.51.100.1", false},
		{"10.0.0.1:5", []string{"203.0.113.9, unknown"}, "10.0.0.1", false},
		{"[fd00::1]:5", []string{"10.0.0.3,10.0.0.2"}, "10.0.0.3", false},
		{"@", []string{"[2001:db8::1]:1"}, "2001:db8::/64", false},
	} {
		if got := from(t, c.peer, c.forwarded...); got.Bucket() != c.bucket || got.Forwarded != c.ignored {
			t.Errorf("%v: got %s, %v", c, got.Bucket(), got.Forwarded)
		}
	}
}

// Nothing that a caller writes in the header changes its bucket.
func FuzzOf(f *testing.F) {
	f.Add("10.0.0.9,,[::1]:x, ")
	f.Fuzz(func(t *testing.T, header string) {
		for _, got := range []Caller{from(t, "192.0.2.1:5", header), from(t, "10.0.0.1:5", header+", 192.0.2.1")} {
			if got.Bucket() != "192.0.2.1" {
				t.Errorf("got %s", got.Bucket())
			}
		}
		if !from(t, "10.0.0.1:5", header).Addr.IsValid() {
			t.Error("no address")
		}
	})
}
