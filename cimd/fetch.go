package cimd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	fetchTimeout   = 5 * time.Second
	maxHeaderBytes = 32 << 10

	minLifetime     = 5 * time.Minute
	defaultLifetime = time.Hour
	maxLifetime     = 24 * time.Hour
)

// source is one kind of thing that is fetched.
type source struct {
	name     string
	maxBytes int64
	// mustExist says that a missing, moved or oversized reply is the client's
	// fault. It is false for a key set, which existing sessions depend on:
	// there such a reply counts as an outage, so that it ends no session.
	mustExist bool
}

var (
	documentSource = source{"the client's metadata document", 5 << 10, true}
	keySetSource   = source{"the client's key set", 32 << 10, false} // certificate chains make a key about 3 KB
)

// fetchError keeps the cause, which may describe our network, out of the text.
type fetchError struct {
	public error
	cause  error
}

func (e *fetchError) Error() string { return e.public.Error() }
func (e *fetchError) Unwrap() error { return e.public }

func newHTTPClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = guardedTransport()
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// A loader returns the body at url and how long it may be kept.
type loader func(ctx context.Context, url string) ([]byte, time.Duration, error)

func (s source) loader(client *http.Client) loader {
	return func(ctx context.Context, url string) ([]byte, time.Duration, error) {
		ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return nil, 0, s.outage(err)
		}
		req.Header.Set("Accept", "application/json")
		req.Header.Set("User-Agent", "Portico")
		resp, err := client.Do(req)
		if err != nil {
			return nil, 0, s.outage(err)
		}
		defer resp.Body.Close()

		switch code := resp.StatusCode; {
		case code == http.StatusNotFound || code == http.StatusGone:
			return nil, 0, s.fault("was not found")
		case code >= 300 && code < 400:
			return nil, 0, s.fault("is behind a redirect, which is not followed")
		case code != http.StatusOK: // 403 too: bot filters send it to whole cloud providers
			return nil, 0, s.outage(fmt.Errorf("status %d", code))
		}
		body, err := io.ReadAll(io.LimitReader(resp.Body, s.maxBytes+1))
		if err != nil {
			return nil, 0, s.outage(err)
		}
		if int64(len(body)) > s.maxBytes {
			return nil, 0, s.fault(fmt.Sprintf("is larger than %d bytes", s.maxBytes))
		}
		return body, lifetime(resp.Header), nil
	}
}

// outage returns the same error text for a private address, an unknown name and a closed port, so that a client
// cannot use errors to map our network.
func (s source) outage(cause error) error {
	return &fetchError{fmt.Errorf("%s could not be fetched; %w", s.name, ErrUnavailable), cause}
}

func (s source) fault(what string) error {
	err := errors.New(s.name + " " + what)
	if s.mustExist {
		return err
	}
	return fmt.Errorf("%w; %w", err, ErrUnavailable)
}

// lifetime returns how long a reply may be cached. It has a minimum, so that a client cannot force a fetch on
// every request.
func lifetime(h http.Header) time.Duration {
	keep := defaultLifetime
	for directive := range strings.SplitSeq(strings.Join(h.Values("Cache-Control"), ","), ",") {
		name, value, _ := strings.Cut(strings.ToLower(strings.TrimSpace(directive)), "=")
		switch name {
		case "no-store", "no-cache":
			return minLifetime
		case "max-age":
			seconds, _ := strconv.ParseUint(strings.Trim(value, `"`), 10, 32) // 0 if invalid, the largest if too large
			keep = time.Duration(seconds) * time.Second
		}
	}
	return min(max(keep, minLifetime), maxLifetime)
}
