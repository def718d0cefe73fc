// Package pages_test tries the consent, account and error pages in a real
// browser. Set PORTICO_SCREENSHOTS to a folder to keep a picture of each.
package pages_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var stopChromium = func() {}

// chromium is the one browser that all the tests share. It resolves no name but this machine's.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		if path, err = exec.LookPath("google-chrome"); err != nil {
			return nil, err
		}
	}
	ctx, stopProcess := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true), chromedp.IgnoreCertErrors, // httptest signs its own
		chromedp.Flag("host-resolver-rules", "MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, closeBrowser := chromedp.NewContext(ctx)
	stopChromium = func() { closeBrowser(); stopProcess() }
	return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
})

func TestMain(m *testing.M) {
	code := m.Run()
	stopChromium()
	os.Exit(code)
}

// A tab has cookies of its own, and always has the focus.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	t.Helper()
	browser, err := chromium()
	if browser == nil && os.Getenv("CI") != "true" {
		t.Skip("chromium is not on PATH")
	}
	b := tab{T: t}
	b.must(err)
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	ctx, stopClock := context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(func() { closeTab(); stopClock() })
	b.ctx = ctx
	run(b, chromedp.EmulateViewport(800, 900))
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	return b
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

func call[P, R any](b tab, command cdp.Command[P, R], params P) R {
	b.Helper()
	v, err := chromedp.Call(b.ctx, command, params)
	b.must(err)
	return v
}

func (b tab) eval(script string) string {
	b.Helper()
	return run(b, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
}

// await returns once the condition holds, in whichever page the tab has by then.
func (b tab) await(condition string) {
	b.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(25 * time.Millisecond) {
		// Evaluating fails while one page replaces another.
		ok, _ := chromedp.Run(b.ctx,
			chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+condition+`)`))
		if ok {
			return
		}
		if time.Now().After(deadline) {
			b.Fatalf("%s never held, at %s", condition, b.eval(`location + "\n" + document.body.innerText`))
		}
	}
}

// leave runs an action that leads to another page, and waits for that page.
func (b tab) leave(action chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.eval(`window.left = true`)
	run(b, action)
	b.await(`!window.left`)
}

func (b tab) open(address string) {
	b.Helper()
	run(b, chromedp.Navigate(address))
}

func (b tab) reload() { b.leave(chromedp.Evaluate[chromedp.Void](`location.reload()`)) }
func (b tab) back()   { b.leave(chromedp.Evaluate[chromedp.Void](`history.back()`)) }

// centre scrolls to an element, and returns where it is.
func (b tab) centre(selector string) (x, y float64) {
	b.Helper()
	at := run(b, chromedp.Evaluate[[]float64](fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(document.querySelector(%q))`, selector)))
	return at[0], at[1]
}

// clickOn waits until an element is enabled, and returns a click of the mouse on it.
func (b tab) clickOn(selector string) chromedp.Action[chromedp.Void] {
	b.Helper()
	b.await(fmt.Sprintf(`document.querySelector(%q).matches(":not(:disabled)")`, selector))
	return chromedp.MouseClickXY(b.centre(selector))
}

func (b tab) click(selector string)  { b.Helper(); run(b, b.clickOn(selector)) }
func (b tab) follow(selector string) { b.Helper(); b.leave(b.clickOn(selector)) }

// stopTheClock keeps each later page in its first half second, however slow the machine is, until it calls later().
func (b tab) stopTheClock() {
	call(b, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		const due = new Map;
		let timers = 0;
		setTimeout = (f, _, ...args) => (due.set(++timers, () => f(...args)), timers);
		clearTimeout = (timer) => due.delete(timer);
		later = () => { for (const f of due.values()) f(); due.clear(); };`})
}

func (b tab) speak(languages string) {
	call(b, emulation.SetUserAgentOverride,
		emulation.SetUserAgentOverrideParams{UserAgent: "test", AcceptLanguage: languages})
}

// shows checks that the page has each of the texts.
func (b tab) shows(texts ...string) {
	b.Helper()
	shown := b.eval(`document.body.innerText`)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.Fatalf("want %q in:\n%s", text, shown)
		}
	}
}

func (b tab) check(what string, got any, want string) {
	b.Helper()
	if fmt.Sprint(got) != want {
		b.Fatalf("%s: got %+q, want %+q", what, fmt.Sprint(got), want)
	}
}

// fits checks that the page is styled, needs no sideways scrolling and loads nothing, on each kind of screen.
func (b tab) fits(name string) {
	b.Helper()
	b.await(`!document.querySelector("button:disabled")`)
	colours := map[string]string{"light": "rgb(23, 26, 33)", "dark": "rgb(237, 239, 243)"}
	for _, screen := range []struct {
		scheme string
		width  int64
	}{{"light", 340}, {"dark", 340}, {"dark", 800}, {"light", 800}} {
		run(b, chromedp.EmulateViewport(screen.width, 760))
		call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}},
		})
		b.await(fmt.Sprint("innerWidth == ", screen.width))
		b.eval(`new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))`)
		b.check(fmt.Sprint("text colour, fit and files loaded for ", name, screen), b.eval(`[
			getComputedStyle(document.body).color, document.documentElement.scrollWidth <= innerWidth &&
			((box) => box.left >= 0 && box.right <= innerWidth)(document.querySelector("main").getBoundingClientRect()),
			performance.getEntriesByType("resource").length]`), colours[screen.scheme]+",true,0")
		if folder := os.Getenv("PORTICO_SCREENSHOTS"); folder != "" {
			file := filepath.Join(folder, fmt.Sprintf("%s-%s-%d.png", name, screen.scheme, screen.width))
			// Chromium's own picture of a whole page is off centre if the page is short and runs right to left.
			height := run(b, chromedp.Evaluate[int64](`document.documentElement.scrollHeight`))
			run(b, chromedp.EmulateViewport(screen.width, height))
			b.must(os.WriteFile(file, run(b, chromedp.CaptureScreenshot()), 0o644))
		}
	}
}
