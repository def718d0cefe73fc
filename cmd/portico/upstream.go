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
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/portico/portico/internal/startup"
)

// newUpstream returns a handler that passes each request to a remote API with
// the fixed headers. It follows no redirect, so they go nowhere else.
func newUpstream(address string, headers []string, log *slog.Logger) (*httputil.ReverseProxy, error) {
	target, err := url.Parse(address)
	switch {
	case err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https":
		return nil, errors.New("--upstream is not a URL: write it like https://api.example.com/v1")
	case target.User != nil:
		return nil, errors.New("--upstream holds a user name: pass the credential with --header")
	}
	fixed, err := parseHeaders(headers)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	if target.Scheme == "http" {
		transport.Proxy = nil // it could read the credential
	}
	return &httputil.ReverseProxy{
		Transport:  writeOnce{transport},
		BufferPool: new(bufferPool),
		ErrorLog:   slog.NewLogLogger(log.Handler(), slog.LevelError),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			if r.Out.UserAgent() == "" {
				r.Out.Header.Set("User-Agent", "portico") // some APIs insist on one
			}
			maps.Copy(r.Out.Header, fixed)
		},
		ModifyResponse: func(res *http.Response) error {
			if res.StatusCode == http.StatusUnauthorized {
				log.Error("the upstream answered 401: check the credential given with --header")
			}
			return nil
		},
	}, nil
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
