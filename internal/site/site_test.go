package site_test

import (
	"strings"
	"testing"

	"github.com/portico/portico/internal/site"
)

func TestParse(t *testing.T) {
	for written, want := range map[string]string{
		"https://api.example.com":          "https://api.example.com",
		"HTTPS://API.Example.com:443/":     "https://api.example.com",
		"http://localhost:80":              "http://localhost",
		"http://localhost:443":             "http://localhost:443",
		"https://Example.com/Reader/v1.2/": "https://example.com/Reader/v1.2",
		"http://[::1]:8080":                "http://[::1]:8080",
	} {
		if got, err := site.Parse(written); got.URL != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", written, got.URL, err, want)
		}
	}
	for _, written := range []string{
		"", "api.example.com", "ftp://example.com", "https://", "https://example.com//api",
		"https://example.com/a/../b", "https://example.com/a%2Fb", "https://example.com/a b", "https://example.com/a//",
		"http://0.0.0.0:8080", "https://example.com?a", "https://example.com#a", "https://user:secret@example.com",
	} {
		if _, err := site.Parse(written); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("Parse(%q) gave the error %v", written, err)
		}
	}
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LOCALHOST:80": true, "127.0.0.2:1": true, "[::1]:1": true,
		"localhost.example.com": false, "127.0.0.1.example.com": false, "192.0.2.1": false, "": false,
	} {
		if site.IsLoopback(host) != want {
			t.Errorf("IsLoopback(%q) is not %t", host, want)
		}
	}
}
