package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/portico/portico/internal/inproc"
)

// Browser stands for the person who approves a client.
type Browser struct {
	// Cookies are those that the host's login has set.
	Cookies []*http.Cookie
	// Header is added to the browser's requests, for a login that is not a
	// cookie. Default: none.
	Header http.Header
	// ReadOnly withholds write access. Default: approve all that is asked.
	ReadOnly bool
}

// SignIn returns a client that has been through the whole OAuth flow with the
// oauthas server in app: discovery, consent and the exchange of the code. The
// endpoint is the MCP endpoint's public URL. The client's id is "mcptest", and
// the host need not know of it.
//
// It refreshes its token but signs in only once, so its calls fail when its
// session has been revoked.
func SignIn(t testing.TB, app http.Handler, endpoint string, browser Browser) *Client {
	t.Helper()
	via := inProcess(app, func(r *http.Request) context.Context { return inproc.WithClient(r.Context()) })
	var asked atomic.Bool
	var failure atomic.Pointer[error]
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: &oauthex.ClientCredentials{ClientID: inproc.ClientID},
		RedirectURL:         inproc.RedirectURI,
		Client:              via,
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			// The SDK tries again on an older protocol version, and reports only that try.
			if err := failure.Load(); err != nil {
				return nil, *err
			}
			if asked.Swap(true) {
				return nil, errors.New("the server refused the session and asks the user to sign in again")
			}
			res, err := browser.approve(ctx, via.Transport, args.URL)
			if err != nil {
				failure.Store(&err)
			}
			return res, err
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	c := connect(t, endpoint, via, handler)
	if !asked.Load() {
		t.Fatalf("%s did not ask the client to sign in", endpoint)
	}
	return c
}

// AccessToken returns the current token of a client from [SignIn], to try it
// where it must not work.
func (c *Client) AccessToken() string {
	c.t.Helper()
	if c.oauth == nil {
		c.t.Fatal("only a client from SignIn has an access token")
	}
	source, err := c.oauth.TokenSource(c.t.Context())
	if err != nil {
		c.t.Fatal(err)
	}
	token, err := source.Token()
	if err != nil {
		c.t.Fatal(err)
	}
	return token.AccessToken
}

// approve answers through the consent API, which a host cannot restyle.
func (b Browser) approve(ctx context.Context, via http.RoundTripper, authorizeURL string) (*auth.AuthorizationResult, error) {
	authorize, err := url.Parse(authorizeURL)
	if err != nil {
		return nil, err
	}
	jar, _ := cookiejar.New(nil) // never fails
	v := visit{b, &http.Client{Transport: via, Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	consent, err := v.send(ctx, authorize, nil, nil)
	if err != nil {
		return nil, err
	}
	request := authorize.ResolveReference(&url.URL{Path: path.Join("authorization-requests", consent.Query().Get("request"))})
	var decision struct {
		CSRFToken string `json:"csrfToken"`
		ReadOnly  bool   `json:"readOnly"`
	}
	if _, err := v.send(ctx, request, nil, &decision); err != nil {
		return nil, err
	}
	decision.ReadOnly = b.ReadOnly
	body, _ := json.Marshal(decision) // a string and a boolean
	var answer struct {
		RedirectURL string `json:"redirectUrl"`
	}
	if _, err := v.send(ctx, request.JoinPath("approve"), body, &answer); err != nil {
		return nil, err
	}
	callback, err := url.Parse(answer.RedirectURL)
	if err != nil {
		return nil, err
	}
	query := callback.Query()
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}

// markup is all of an error page but its words.
var markup = regexp.MustCompile(`(?s)(<style.*?</style>|<[^>]*>|\s)+`)

type visit struct {
	Browser
	client *http.Client
}

// send makes a GET, or a POST of a JSON body. It decodes the reply into out, or
// if that is nil returns where the reply redirects to.
func (v visit) send(ctx context.Context, target *url.URL, body []byte, out any) (*url.URL, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if v.Header != nil {
		r.Header = v.Header.Clone()
	}
	if body != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/json")
	}
	for _, cookie := range v.Cookies {
		r.AddCookie(cookie)
	}
	res, err := v.client.Do(r)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	reply, _ := io.ReadAll(res.Body) // it is in memory
	switch {
	case res.StatusCode >= http.StatusBadRequest:
		return nil, fmt.Errorf("%s %s answered %s: %s", r.Method, target.Path, res.Status, markup.ReplaceAll(reply, []byte(" ")))
	case out == nil:
		return res.Location()
	}
	return nil, json.Unmarshal(reply, out)
}
