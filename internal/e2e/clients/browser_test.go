package clients

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/portico/portico/examples/tracker/app"
)

// A person uses a tracker in headless Chromium.
type person struct {
	t       *testing.T
	tab     context.Context
	tracker *tracker
	user    string
	// redirect is where a client waits for its code.
	redirect string
	// answer is what the person clicks on a consent page.
	answer []chromedp.CSS
	// asked has the text of each consent page so far.
	asked []string
}

func newPerson(t *testing.T, config app.Config) *person {
	t.Helper()
	if testing.Short() {
		t.Skip("a browser is slow to start")
	}
	program, err := exec.LookPath("chromium")
	if err != nil {
		program, err = exec.LookPath("google-chrome")
	}
	need(t, "Chromium", err)
	p := &person{t: t, user: "developer", tracker: startTracker(t, config), answer: []chromedp.CSS{"#approve"}}
	callback := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><p id="done">Done.`)
	}))
	t.Cleanup(callback.Close)
	p.redirect = callback.URL + "/callback"

	ctx, stopClock := context.WithTimeout(context.Background(), 3*time.Minute)
	// Chromium's sandbox cannot start as root, and the pages are all our own.
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.WSURLReadTimeout(time.Minute))...)
	tab, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser(); stopClock() })
	p.tab = tab
	p.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		// Approve is armed only while the page has the focus.
		_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		return err
	}))
	return p
}

func (p *person) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.tab, steps...); err != nil {
		p.t.Fatal(err)
	}
}

func get[T any](p *person, action chromedp.Action[T]) T {
	p.t.Helper()
	value, err := chromedp.Run(p.tab, action)
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// submit clicks a button, and waits for the page that follows.
func (p *person) submit(button chromedp.CSS) {
	p.t.Helper()
	if _, err := chromedp.RunResponse(p.tab, chromedp.WaitEnabled(button), chromedp.Click(button)); err != nil {
		p.t.Fatalf("clicking %s: %v", button, err)
	}
}

func (p *person) text() string { return get(p, chromedp.Evaluate[string](`document.body.innerText`)) }

// visit opens a page, signing in if the tracker asks, and returns its text.
func (p *person) visit(address string) string {
	p.t.Helper()
	p.do(chromedp.Navigate(address))
	if strings.HasPrefix(get(p, chromedp.Location()), p.tracker.URL+"/login") {
		p.screenshot("login")
		p.do(chromedp.SendKeys(chromedp.CSS("#user"), p.user), chromedp.SendKeys(chromedp.CSS("#password"), p.tracker.FirstStart.Passwords[p.user]))
		p.submit("#sign-in")
	}
	return p.text()
}

// consent answers the page that a client opens, and returns the redirect's query.
func (p *person) consent(address string) url.Values {
	p.t.Helper()
	page := p.visit(address)
	if !strings.Contains(page, clientName) || !strings.Contains(page, p.user) {
		p.t.Fatalf("this is not the client's consent page: %s", page)
	}
	p.asked = append(p.asked, page)
	p.do(chromedp.WaitEnabled(chromedp.CSS("#approve")))
	p.screenshot("consent")
	last := len(p.answer) - 1
	for _, choice := range p.answer[:last] {
		p.do(chromedp.Click(choice))
	}
	p.submit(p.answer[last])
	arrived, err := url.Parse(get(p, chromedp.Location()))
	if err != nil || !strings.HasPrefix(arrived.String(), p.redirect) {
		p.t.Fatalf("the browser is at %s: %s", arrived, p.text())
	}
	return arrived.Query()
}

func (p *person) settings(query string) settings {
	return settings{Endpoint: p.tracker.URL + "/mcp" + query, Redirect: p.redirect, open: p.consent}
}

func (p *person) screenshot(name string) {
	p.t.Helper()
	if folder := os.Getenv("PORTICO_SCREENSHOTS"); folder != "" {
		file := strings.ReplaceAll(p.t.Name(), "/", "-") + "-" + name + ".png"
		if err := os.WriteFile(filepath.Join(folder, file), get(p, chromedp.FullScreenshot(100)), 0o666); err != nil {
			p.t.Fatal(err)
		}
	}
}
