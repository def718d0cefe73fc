// Package consentpage_test tries oauthas's built-in pages in a real browser.
// Set PORTICO_SCREENSHOTS to a folder to keep a picture of each.
package consentpage_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/cimd"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

// The client is pinned, and only its loopback redirect is ever followed.
const (
	clientID = "https://assistant.example.com/client.json"
	document = `{"client_id":"` + clientID + `","client_name":"Example Assistant",
		"redirect_uris":["https://assistant.example.com/callback","https://relay.example.net/callback","http://127.0.0.1/callback"]}`
)

type tab struct {
	*testing.T
	ctx    context.Context
	origin string
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func run[T any](b tab, action chromedp.Action[T]) T {
	b.Helper()
	v, err := chromedp.Run(b.ctx, action)
	b.must(err)
	return v
}

func start(t *testing.T) tab {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("chromium is not on PATH")
	}
	server := httptest.NewUnstartedServer(nil)
	b := tab{T: t, origin: "http://" + server.Listener.Addr().String()}
	b.must(err)
	resolver, err := cimd.New(cimd.Config{Pinned: []json.RawMessage{[]byte(document)}})
	b.must(err)
	server.Config.Handler, err = oauthas.New(oauthas.Config{
		Name: "Tracker", PublicURL: b.origin, Secrets: strings.Repeat("s", 32), Store: memstore.New(), Resolver: resolver, LoginURL: "/login", Registration: true,
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true, Name: "user-1@example.com"}, nil
		}),
		SignedIn: func(*http.Request) (caller.Identity, error) {
			return caller.Identity{Kind: caller.Session, User: "user-1"}, nil
		},
	})
	b.must(err)
	server.Start()
	t.Cleanup(server.Close)

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	run(b, chromedp.Navigate("about:blank"))
	_, err = chromedp.Call(b.ctx, page.BringToFront, cdp.Empty{}) // a new headless tab has no focus
	b.must(err)
	return b
}

func (b tab) authorizeURL(client, redirect, scope string) string {
	return b.origin + "/oauth/authorize?" + url.Values{
		"response_type": {"code"}, "client_id": {client}, "redirect_uri": {redirect}, "scope": {scope},
		"code_challenge": {strings.Repeat("A", 43)}, "code_challenge_method": {"S256"},
	}.Encode()
}

// awaitArming returns once the page has no disabled Approve button.
func (b tab) awaitArming() {
	for run(b, chromedp.Evaluate[bool](`Boolean(window.approve?.disabled)`)) {
		time.Sleep(50 * time.Millisecond)
	}
}

func TestApproveIsArmedAndWorksFromTheKeyboard(t *testing.T) {
	b := start(t)
	callbacks := make(chan *http.Request, 8)
	client := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { callbacks <- r }))
	defer client.Close()
	run(b, chromedp.Navigate(b.authorizeURL(clientID, client.URL+"/callback", "")))
	b.awaitArming()

	// Timers fire in order, however slow the machine is.
	disabled := run(b, chromedp.Evaluate[[]bool](`(async () => {
		const after = (ms) => new Promise((done) => setTimeout(() => done(approve.disabled), ms));
		dispatchEvent(new Event("blur"));
		const blurred = await after(600);
		const early = after(450);
		dispatchEvent(new Event("focus"));
		return [blurred, ...await Promise.all([early, after(550)])];
	})()`, chromedp.EvalAwaitPromise))
	if fmt.Sprint(disabled) != "[true true false]" {
		t.Fatalf("disabled while blurred, just before and just after half a second: %v", disabled)
	}

	run(b, chromedp.KeyEvent("\t\t\r")) // past the choice of access, to Approve
	select {
	case r := <-callbacks:
		if r.Method != http.MethodGet || r.FormValue("code") == "" || r.FormValue("iss") != b.origin || r.Referer() != "" {
			t.Errorf("the client got %s %s from %q", r.Method, r.URL, r.Referer())
		}
	case <-b.ctx.Done():
		t.Fatal("the browser never reached the client")
	}
}

func TestPagesFitEveryScreen(t *testing.T) {
	b := start(t)
	registered := "reg_" + base64.RawURLEncoding.EncodeToString([]byte(`{"n":"`+strings.Repeat("W", 80)+`","r":["http://localhost/callback"]}`))
	for name, address := range map[string]string{
		"document":   b.authorizeURL(clientID, "https://assistant.example.com/callback", ""),
		"elsewhere":  b.authorizeURL(clientID, "https://relay.example.net/callback", "mcp:read"),
		"unverified": b.authorizeURL(registered, "http://localhost:8787/callback", ""),
		"invalid":    b.authorizeURL(clientID, "https://unlisted.example.net/", ""),
		"expired":    b.origin + "/oauth/consent?request=x",
	} {
		run(b, chromedp.Navigate(address))
		b.awaitArming()
		for _, screen := range []struct {
			scheme string
			width  int64
			text   string
		}{{"light", 720, "rgb(23, 26, 33)"}, {"dark", 720, "rgb(237, 239, 243)"}, {"light", 340, "rgb(23, 26, 33)"}} {
			run(b, chromedp.EmulateViewport(screen.width, 760))
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}})
			b.must(err)
			got := run(b, chromedp.Evaluate[string](`[getComputedStyle(document.body).color, document.documentElement.scrollWidth <= innerWidth, performance.getEntriesByType("resource").length].join()`))
			if got != screen.text+",true,0" {
				t.Errorf("%s on %v: text colour, fit and files loaded are %s", name, screen, got)
			}
			if folder := os.Getenv("PORTICO_SCREENSHOTS"); folder != "" {
				b.must(os.WriteFile(filepath.Join(folder, fmt.Sprintf("consent-%s-%s-%d.png", name, screen.scheme, screen.width)), run(b, chromedp.FullScreenshot(100)), 0o644))
			}
		}
	}
}
