package main

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/startup"
)

// An upstream is a remote API.
type upstream struct {
	target   *url.URL // what each request's path is added to
	basePath string   // what takes the place of the path of the document's server
	header   http.Header
}

func parseUpstream(address string, headers []string) (upstream, error) {
	target, err := url.Parse(address)
	switch {
	case err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https":
		return upstream{}, errors.New("--upstream is not a URL: write it like https://api.example.com/v1")
	case target.User != nil:
		return upstream{}, errors.New("--upstream holds a user name: pass the credential with --header")
	}
	u := upstream{target: target, basePath: "/"}
	// An operation with its own server may be outside the base path. If the target has a plain
	// path, it stays in front of every operation.
	if plainPath.MatchString(target.EscapedPath()) {
		u.basePath, target.Path = target.Path, ""
	}
	u.header, err = parseHeaders(headers)
	return u, err
}

var plainPath = regexp.MustCompile(`^(/\.?[\w~@-][\w~@.:-]*)+/?$`)

// proxy returns a handler that passes each request to the API with the fixed
// headers. It follows no redirect, so they go nowhere else.
func (u upstream) proxy(log *slog.Logger) *httputil.ReverseProxy {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	if u.target.Scheme == "http" {
		transport.Proxy = nil // it could read the credential
	}
	return &httputil.ReverseProxy{
		Transport:  writeOnce{transport},
		BufferPool: new(bufferPool),
		ErrorLog:   slog.NewLogLogger(log.Handler(), slog.LevelError),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(u.target)
			if r.Out.UserAgent() == "" {
				r.Out.Header.Set("User-Agent", "portico") // some APIs insist on one
			}
			maps.Copy(r.Out.Header, u.header)
			if cookies := slices.Concat(u.header["Cookie"], r.In.Header["Cookie"]); cookies != nil {
				r.Out.Header.Set("Cookie", strings.Join(cookies, "; "))
			}
		},
	}
}

// ownAdvice replaces what the library's log tells a Go programmer with what the command's user can do.
var ownAdvice = map[string]string{
	result.ErrInner401.Error(): "the upstream answered 401: check the credential given with --header",
	result.TurnedAway: "the upstream turned away the first call of this kind: check --upstream, and what the " +
		"credential given with --header may do",
}

func replaceAdvice(_ []string, a slog.Attr) slog.Attr {
	if advice, ok := ownAdvice[a.Value.String()]; ok {
		return slog.String(a.Key, advice)
	}
	return a
}

var variable = regexp.MustCompile(`\$\{([^}]*)\}`)

// parseHeaders repeats no value in an error, since one may be a secret.
func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	var faults startup.Faults
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		if !ok || !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("--header number %d is not written like 'Authorization: Bearer ${TOKEN}'", i+1)
		}
		value = variable.ReplaceAllStringFunc(value, func(reference string) string {
			// A secret read from a file often ends in a line break.
			secret := strings.TrimSpace(os.Getenv(reference[2 : len(reference)-1]))
			if secret == "" {
				faults.Addf("--header %s: %s is not set in the environment", name, reference)
			}
			return secret
		})
		if !httpguts.ValidHeaderFieldValue(value) {
			faults.Addf("--header %s: the value has a line break or a control character", name)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, faults.Err()
}

// bufferPool spares the proxy a 32 KB allocation on each call.
type bufferPool struct{ pool sync.Pool }

func (p *bufferPool) Put(buffer []byte) { p.pool.Put(&buffer) }

func (p *bufferPool) Get() []byte {
	if buffer, ok := p.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 32<<10)
}
