package redirect

import (
	"net/url"
	"strings"
	"testing"
)

// The value says whether the URI is a loopback one.
var usable = map[string]bool{
	"http://localhost/callback":                             true,
	"http://127.0.0.1:33418/":                               true,
	"http://[::1]:8080/cb?x=1":                              true,
	"http://localhost:7777":                                 true,
	"https://localhost/cb":                                  false,
	"https://claude.ai/api/mcp/auth_callback":               false,
	"https://chatgpt.com/connector_platform_oauth_redirect": false,
	"cursor://anysphere.cursor-mcp/oauth/callback":          false,
	"com.example.app:/oauth2redirect":                       false,
}

var unusable = []string{
	"", "/cb", "//app.example/cb", "app.example/cb", "localhost:8080/cb", "myapp:", "myapp://",
	"https:app.example", "https:/app.example", "https:///app.example", "https://:443/",
	"http://app.example/cb", "http://localhost.app.example/", "http://127.0.0.1.app.example/", "http://127.1/",
	"http://localhost@app.example/", "http://localhost:80@app.example/", `http://localhost\@app.example/`,
	"http://[::1%25eth0]/", "http://localhost:99999/", "https://u:p@app.example/", "https://app.example/#",
	"https://app.example/#f",
	"https://app.example/a b", "https://app.example/\r\nX: y", "https://аpp.example/", "https://%D0%B0pp.example/",
	"javascript:alert(1)", "JaVaScRiPt://x/%0aalert(1)", " javascript://x/", "java\tscript://x/", "\x01javascript://x/",
	"data:text/html,x", "DATA://x/", "vbscript://x/", "file:///etc/passwd", "blob:https://app.example/x",
	"intent://x/", "ms-msdt:/id", "MS-Word://x/", "search-ms://x/", "microsoft-edge://x/", "ftp://app.example/",
	"urn:ietf:wg:oauth:2.0:oob", "https://app.example/" + strings.Repeat("a", MaxLength),
}

func TestCheck(t *testing.T) {
	for uri, want := range usable {
		if err := Check(uri); err != nil || IsLoopback(uri) != want {
			t.Errorf("%q: Check = %v, IsLoopback = %v", uri, err, IsLoopback(uri))
		}
	}
	for _, uri := range unusable {
		if Check(uri) == nil || IsLoopback(uri) || Match([]string{uri}, uri) {
			t.Errorf("%q was accepted", uri)
		}
	}
}

func TestMatch(t *testing.T) {
	registered := []string{"http://localhost/callback", "http://127.0.0.1:33418/", "http://[::1]/cb",
		"https://app.example/cb?a=1", "https://localhost/tls", "app://host/cb"}
	for requested, want := range map[string]bool{
		"http://localhost/callback":             true,
		"http://localhost:51000/callback":       true,
		"http://127.0.0.1/":                     true,
		"http://127.0.0.1:1/":                   true,
		"http://[::1]:9/cb":                     true,
		"https://app.example/cb?a=1":            true,
		"app://host/cb":                         true,
		"http://127.0.0.1:51000/callback":       false,
		"http://LOCALHOST:51000/callback":       false,
		"http://localhost:51000/Callback":       false,
		"http://localhost:51000/callback/":      false,
		"http://localhost:51000/callback?":      false,
		"http://localhost:51000/%63allback":     false,
		"http://localhost:1/x/../callback":      false,
		"http://localhost:1@a.example/callback": false,
		"https://localhost:8443/tls":            false,
		"https://app.example:8443/cb?a=1":       false,
		"https://APP.example/cb?a=1":            false,
		"https://app.example/cb":                false,
		"https://app.example/cb?a=2":            false,
		"app://host:1/cb":                       false,
	} {
		if got := Match(registered, requested); got != want {
			t.Errorf("Match(%q) = %v", requested, got)
		}
	}
}

func FuzzMatch(f *testing.F) {
	for uri := range usable {
		f.Add(uri, uri)
	}
	for _, uri := range unusable {
		f.Add("http://localhost/callback", uri)
	}
	f.Add("http://localhost/callback", "http://localhost:1/callback")
	f.Fuzz(func(t *testing.T, registered, requested string) {
		if Match([]string{requested}, requested) != (Check(requested) == nil) {
			t.Fatal("Match and Check disagree")
		}
		if registered == requested || !Match([]string{registered}, requested) {
			return
		}
		a, _ := url.Parse(registered)
		b, _ := url.Parse(requested)
		if !IsLoopback(requested) || a.Hostname() != b.Hostname() || a.RequestURI() != b.RequestURI() {
			t.Fatalf("%q matched %q", requested, registered)
		}
	})
}
