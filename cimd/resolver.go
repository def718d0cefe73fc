// Package cimd resolves OAuth Client ID Metadata Documents: a client's id is
// the HTTPS URL of a JSON document that lists its name and redirect URIs.
//
// Whoever starts an authorization request chooses that URL, so the fetch is
// treated as hostile. It dials only public addresses, uses no proxy, follows no
// redirect, and is limited in size and time. Results are cached. Errors reveal
// nothing about the document or the server's network, so they are safe to send
// as an OAuth error_description.
//
// Package oauthas makes its own [Resolver]. Make one yourself to change the defaults, or to use it
// in another authorization server:
//
//	resolver, err := cimd.New(cimd.Config{
//		Policy: func(id *url.URL) bool { return id.Host == "claude.ai" },
//	})
//	...
//	oauth, err := oauthas.New(oauthas.Config{..., Resolver: resolver})
package cimd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/portico/portico/internal/startup"
)

// ErrUnavailable marks an outage, as opposed to a fault of the client. Test for
// it with [errors.Is]. The same request may succeed later, and [RetryAfter]
// says when to send it.
var ErrUnavailable = errors.New("try again later")

// Config configures a [Resolver]. The zero value is safe.
type Config struct {
	// Pinned holds documents that are used in place of fetching their
	// client_id, for a server that cannot reach them. Default: none.
	Pinned []json.RawMessage
	// Policy says whether a client may be used. It is asked on every Resolve,
	// before any fetch, and about pinned clients too. Default: every client is
	// allowed.
	Policy func(clientID *url.URL) bool
	// Transport fetches documents and key sets. One that you supply must itself
	// keep requests off private networks, as an egress proxy does. The other
	// limits still apply. Default: a transport that dials only public
	// addresses.
	Transport http.RoundTripper
	// Logger gets the cause of each failed fetch, which errors leave out.
	// Default: slog.Default().
	Logger *slog.Logger
}

// Resolver fetches, checks and caches documents. It is safe for concurrent use.
type Resolver struct {
	pinned    map[string]*Client
	policy    func(*url.URL) bool
	documents *cache[*Client]
	keySets   *cache[[]publicKey]
}

// New returns a resolver, or every problem with the pinned documents.
func New(c Config) (*Resolver, error) {
	client := newHTTPClient(c.Transport)
	log := cmp.Or(c.Logger, slog.Default())
	r := &Resolver{
		pinned:    map[string]*Client{},
		policy:    c.Policy,
		documents: newCache(log, documentSource.name, documentSource.loader(client), parseFetchedDocument),
		keySets:   newCache(log, keySetSource.name, keySetSource.loader(client), parseFetchedKeySet),
	}
	var faults startup.Faults
	for i, doc := range c.Pinned {
		pinned, err := parseDocument(doc)
		switch {
		case err != nil:
			faults.Addf("cimd: Pinned[%d]: %w: give the JSON that the client publishes", i, err)
		case r.pinned[pinned.ID] != nil:
			faults.Addf("cimd: Pinned[%d]: %s is pinned twice: keep one", i, pinned.ID)
		default:
			r.pinned[pinned.ID] = pinned
		}
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	return r, nil
}

// Resolve returns the client whose document is at clientID. The result is the
// caller's own copy.
//
// After a failed fetch, the URL is not fetched again for a second. The pause
// doubles with each further failure, up to a minute. During it, the error is
// [ErrUnavailable].
func (r *Resolver) Resolve(ctx context.Context, clientID string) (*Client, error) {
	if pinned, err := r.Pinned(clientID); pinned != nil || err != nil {
		return pinned, err
	}
	document, err := r.documents.get(ctx, clientID, func(*Client) bool { return true })
	if err != nil {
		return nil, err
	}
	return document.clone(), nil
}

// Pinned is [Resolver.Resolve] without the network. It returns nil, and no
// error, for a client whose document would have to be fetched.
func (r *Resolver) Pinned(clientID string) (*Client, error) {
	u, err := parseURL("client_id", clientID)
	if err != nil {
		return nil, err
	}
	if r.policy != nil && !r.policy(u) {
		return nil, errors.New("this server does not allow the client")
	}
	if pinned := r.pinned[clientID]; pinned != nil {
		return pinned.clone(), nil
	}
	return nil, nil
}
