package cimd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const (
	id          = "https://app.example/client.json"
	unreachable = "the client's metadata document could not be fetched; try again later"
)

func documentOf(id, more string) string {
	return fmt.Sprintf(`{"client_id":%q,"client_name":"App","redirect_uris":["https://app.example/cb"]%s}`, id, more)
}

// web stands in for the network, and opens no socket.
type web struct {
	fetches atomic.Int32
	serve   func(*http.Request) (*http.Response, error)
}

func (w *web) RoundTrip(r *http.Request) (*http.Response, error) {
	w.fetches.Add(1)
	return w.serve(r)
}

func reply(status int, body string, header ...string) (*http.Response, error) {
	resp := &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
	for i := 0; i < len(header); i += 2 {
		resp.Header.Add(header[i], header[i+1])
	}
	return resp, nil
}

func serving(status int, body string, header ...string) *web {
	return &web{serve: func(*http.Request) (*http.Response, error) { return reply(status, body, header...) }}
}

func serveDocument(r *http.Request) (*http.Response, error) {
	return reply(http.StatusOK, documentOf(r.URL.String(), ""))
}

func newResolver(t testing.TB, transport http.RoundTripper) *Resolver {
	r, err := New(Config{Transport: transport, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (w *web) expect(t *testing.T, r *Resolver, clientID string, ok bool, fetches int32) {
	t.Helper()
	if _, err := r.Resolve(t.Context(), clientID); (err == nil) != ok || w.fetches.Load() != fetches {
		t.Errorf("%s: %v after %d fetches, want success %v after %d", clientID, err, w.fetches.Load(), ok, fetches)
	}
}

var badIDs = []string{
	"", "app", "http://app.example/c", "HTTPS://app.example/c", "https://app.example",
	"https://app.example?x=/", "https:///c",
	"https://u@app.example/c", "https://app.example/c#", "https://app.example/a b",
	"https://app.example/c\n", `https://app.example\@b.example/c`,
	"https://app.example/./c", "https://app.example/a/..", "https://app.example/%2e%2E/c",
	"https://аpp.example/c", "https://%D0%B0pp.example/c",
	"https://[fe80::1%25eth0]/c", "https://app.example/" + strings.Repeat("a", maxURLBytes),
}

func TestABadIDIsNotFetched(t *testing.T) {
	w := &web{serve: serveDocument}
	r := newResolver(t, w)
	for _, bad := range badIDs {
		w.expect(t, r, bad, false, 0)
	}
	w.expect(t, r, "https://app.example:8443/.well-known/a..b?v=1", true, 1)
}

func TestFailures(t *testing.T) {
	sized := func(n int) string { return fmt.Sprintf("%-*s", n, documentOf(id, "")) }
	for _, c := range []struct {
		web    *web
		want   string
		outage bool
	}{
		{serving(404, ""), "not found", false},
		{serving(302, documentOf(id, ""), "Location", "https://other.example/c"), "redirect", false},
		{serving(200, sized(5121)), "larger than 5120 bytes", false},
		{serving(200, documentOf("https://APP.example/client.json", "")), "another client_id", false},
		{serving(200, "<html>"), "not a JSON object", false},
		{serving(403, ""), unreachable, true},
		{serving(503, documentOf(id, "")), unreachable, true},
		{&web{serve: func(*http.Request) (*http.Response, error) { return nil, errors.New("db.internal: refused") }},
			unreachable, true},
	} {
		_, err := newResolver(t, c.web).Resolve(t.Context(), id)
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.Is(err, ErrUnavailable) != c.outage ||
			c.web.fetches.Load() != 1 {
			t.Fatalf("got %v after %d fetches, want %q", err, c.web.fetches.Load(), c.want)
		}
		checkDescription(t, err)
	}
	w := serving(200, sized(5120))
	w.expect(t, newResolver(t, w), id, true, 1)
}

// checkDescription holds an error to RFC 6749's alphabet, and to our own words.
func checkDescription(t *testing.T, err error) {
	t.Helper()
	text := err.Error()
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) ||
		strings.Contains(text, "example") || strings.Contains(text, "internal") {
		t.Errorf("unfit for error_description: %s", text)
	}
}

func TestABodyThatNeverEndsIsCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newResolver(t, &web{serve: func(r *http.Request) (*http.Response, error) {
			body, w := io.Pipe()
			context.AfterFunc(r.Context(), func() { w.CloseWithError(r.Context().Err()) })
			return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
		}})
		start := time.Now() // on a fake clock
		if _, err := r.Resolve(t.Context(), id); !errors.Is(err, ErrUnavailable) || time.Since(start) != 5*time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}

func TestHowLongAnAnswerIsKept(t *testing.T) {
	for header, keep := range map[string]time.Duration{
		"": time.Hour, "public, Max-Age=600": 10 * time.Minute, `max-age="600"`: 10 * time.Minute,
		"s-maxage=600": time.Hour,
		"max-age=0":    5 * time.Minute, "max-age=-1": 5 * time.Minute, "max-age=9000, no-store": 5 * time.Minute,
		"max-age=99999999999999999999": 24 * time.Hour, "a failure": time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			w, ok := serving(200, documentOf(id, ""), "Cache-Control", header), header != "a failure"
			if !ok {
				w = serving(500, "")
			}
			r := newResolver(t, w)
			w.expect(t, r, id, ok, 1)
			time.Sleep(keep - 1)
			w.expect(t, r, id, ok, 1)
			time.Sleep(time.Nanosecond)
			w.expect(t, r, id, ok, 2)
		})
	}
}

func TestFailedFetchesArePacedAndTellTheTrueWait(t *testing.T) {
	for name, ask := range map[string]func(context.Context, *Resolver) error{
		"document": func(ctx context.Context, r *Resolver) error { _, err := r.Resolve(ctx, id); return err },
		"key set": func(ctx context.Context, r *Resolver) error {
			_, err := r.Key(ctx, &Client{JWKSURI: jwksURI}, "")
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := serving(http.StatusBadGateway, "")
			r := newResolver(t, w)
			expect := func(wait time.Duration, fetches int) {
				t.Helper()
				err := ask(t.Context(), r)
				if !errors.Is(err, ErrUnavailable) || RetryAfter(err) != wait || int(w.fetches.Load()) != fetches {
					t.Fatalf("%s: %v for %v after %d fetches, want %v after %d",
						name, err, RetryAfter(err), w.fetches.Load(), wait, fetches)
				}
			}
			for i, seconds := range []time.Duration{1, 2, 4, 8, 16, 32, 60, 60} {
				expect(seconds*time.Second, i+1)
				time.Sleep(seconds*time.Second - time.Millisecond)
				expect(time.Millisecond, i+1)
				time.Sleep(time.Millisecond)
			}
			time.Sleep(time.Minute)
			expect(time.Second, 9) // a quiet spell starts it afresh
		})
	}
}

func TestAFaultIsNotServedFromTheCache(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := serving(http.StatusNotFound, "")
		r := newResolver(t, w)
		w.expect(t, r, id, false, 1)
		w.serve = serveDocument
		_, err := r.Resolve(t.Context(), id)
		if !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "not found") {
			t.Fatalf("during the pause: %v", err)
		}
		checkDescription(t, err)
		time.Sleep(RetryAfter(err))
		w.expect(t, r, id, true, 2)
	})
}

// held serves documents once release is closed.
func held() (w *web, release chan struct{}) {
	release = make(chan struct{})
	return &web{serve: func(r *http.Request) (*http.Response, error) {
		select {
		case <-release:
			return serveDocument(r)
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	}}, release
}

func TestCallersShareAFetchThatTheFirstCannotCancel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, release := held()
		r := newResolver(t, w)
		ctx, cancel := context.WithCancel(t.Context())
		var wg sync.WaitGroup
		wg.Go(func() {
			if _, err := r.Resolve(ctx, id); !errors.Is(err, context.Canceled) || !errors.Is(err, ErrUnavailable) {
				t.Errorf("the caller who left got %v", err)
			}
		})
		synctest.Wait()
		for range 100 {
			wg.Go(func() { w.expect(t, r, id, true, 1) })
		}
		cancel()
		synctest.Wait()
		close(release)
		wg.Wait()
	})
}

func TestFetchesAreCappedWithoutLockingAClientOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, release := held()
		r := newResolver(t, w)
		var wg sync.WaitGroup
		for i := range 64 {
			wg.Go(func() { w.expect(t, r, fmt.Sprint(id, i), true, 64) })
		}
		synctest.Wait()
		if _, err := r.Resolve(t.Context(), id); !errors.Is(err, ErrUnavailable) {
			t.Errorf("fetch 65: %v", err)
		}
		close(release)
		wg.Wait()
		w.expect(t, r, id, true, 65)
	})
}

func TestAFloodEvictsNoClientInUse(t *testing.T) {
	w := &web{serve: func(r *http.Request) (*http.Response, error) {
		if r.URL.Query().Has("bad") {
			return reply(http.StatusNotFound, "")
		}
		return serveDocument(r)
	}}
	r := newResolver(t, w)
	w.expect(t, r, id, true, 1)
	for _, kind := range []string{"bad", "good"} {
		for i := range 1100 {
			w.expect(t, r, fmt.Sprint(id, "?", kind, "=", i), kind == "good", w.fetches.Load()+1)
		}
		w.expect(t, r, id, true, w.fetches.Load())
	}
	if good, failed := r.documents.good.Len(), r.documents.failed.Len(); good != 1000 || failed != 1000 {
		t.Errorf("%d documents and %d failures are kept", good, failed)
	}
}

func TestPinsAndPolicy(t *testing.T) {
	w, allowed := &web{serve: serveDocument}, "app.example"
	r, err := New(Config{Transport: w, Pinned: []json.RawMessage{[]byte(documentOf(id, ""))},
		Policy: func(u *url.URL) bool {
			return u.Host == allowed
		}})
	if err != nil {
		t.Fatal(err)
	}
	w.expect(t, r, id, true, 0)
	w.expect(t, r, "https://app.example.net/c", false, 0)
	w.expect(t, r, id+"2", true, 1)

	c, _ := r.Resolve(t.Context(), id)
	c.RedirectURIs[0] = "changed"
	c, _ = r.Resolve(t.Context(), id)
	if c.RedirectURIs[0] == "changed" {
		t.Error("one caller changed another's client")
	}
	allowed = ""
	w.expect(t, r, id, false, 1)
	w.expect(t, r, id+"2", false, 1)

	doc := []byte(documentOf(id, ""))
	_, err = New(Config{Pinned: []json.RawMessage{doc, []byte("{}"), doc}})
	if err == nil || !strings.Contains(err.Error(), "Pinned[1]") || !strings.Contains(err.Error(), "Pinned[2]") {
		t.Errorf("got %v, want both problems", err)
	}
}

func FuzzResolve(f *testing.F) {
	f.Add(id, "max-age=600")
	for _, bad := range badIDs {
		f.Add(bad, `no-cache, max-age="`)
	}
	f.Fuzz(func(t *testing.T, clientID, cacheControl string) {
		if keep := lifetime(http.Header{"Cache-Control": {cacheControl}}); keep < minLifetime || keep > maxLifetime {
			t.Errorf("kept for %v", keep)
		}
		c, err := newResolver(t, &web{serve: func(r *http.Request) (*http.Response, error) {
			if r.URL.User != nil || !strings.HasPrefix(clientID, "https://"+r.URL.Host+"/") &&
				!strings.HasPrefix(clientID, "https://"+r.URL.Host+":/") {
				t.Errorf("%q was fetched from %q", clientID, r.URL.Host)
			}
			return reply(http.StatusOK, documentOf(clientID, ""))
		}}).Resolve(t.Context(), clientID)
		if err != nil {
			checkDescription(t, err)
		} else if c.ID != clientID {
			t.Errorf("%q became %q", clientID, c.ID)
		}
	})
}
