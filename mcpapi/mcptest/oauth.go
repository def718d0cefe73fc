package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/portico/portico/internal/inproc"
)

// Browser stands for the person who approves a client.
type Browser struct {
	// LogIn logs in to the host, as by posting its login form. The HTTP client that it
	// gets has the browser's cookie jar, reaches the app in process and follows no
	// redirect. Default: the browser has only Cookies.
	LogIn func(browser *http.Client) error
	// Cookies are those that the host's login has set. They go into the jar, so each is
	// sent only where its Path, Domain and Secure allow. One with no Path goes everywhere.
	// Default: none.
	Cookies []*http.Cookie
	// Header is added to the browser's requests, for a login that is not a
	// cookie. Default: none.
	Header http.Header
	// ReadOnly withholds write access. Default: approve all that is asked.
	ReadOnly bool
}

// SignIn returns a client that has been through the whole OAuth flow with the
// oauthas server in app: discovery, consent and the exchange of the code. The
// endpoint is as for [Connect], and must be the public URL. The client's id is
// "mcptest", and the host need not know of it.
//
// It refreshes its token but signs in only once, so its calls fail when its
// session has been revoked.
func SignIn(t testing.TB, app http.Handler, endpoint string, browser Browser) *Client {
	t.Helper()
	endpoint = locate(t, app, endpoint)
	via := inProcess(app, func(r *http.Request) context.Context { return inproc.WithClient(r.Context()) })
	var asked atomic.Bool
	var failure atomic.Pointer[error]
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: &oauthex.ClientCredentials{ClientID: inproc.ClientID},
		RedirectURL:         inproc.RedirectURI,
		Client:              via,
		AuthorizationCodeFetcher: func(
			ctx context.Context, args *auth.AuthorizationArgs,
		) (*auth.AuthorizationResult, error) {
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
	c := connect(t, app, endpoint, via, handler)
	c.Browser = browser
	if !asked.Load() {
		t.Fatalf("%s did not ask the client to sign in", endpoint)
	}
	return c
}

// AccessToken returns the current token of a client from [SignIn]. Use it to
// test that other routes refuse the token.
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
func (b Browser) approve(
	ctx context.Context, via http.RoundTripper, authorizeURL string,
) (*auth.AuthorizationResult, error) {
	authorize, err := url.Parse(authorizeURL)
	if err != nil {
		return nil, err
	}
	v, err := b.open(via, authorize)
	if err != nil {
		return nil, err
	}
	consent, err := v.send(ctx, authorize, nil, nil)
	if err != nil {
		return nil, err
	}
	handle := consent.Query().Get("request")
	request := authorize.ResolveReference(&url.URL{Path: path.Join("authorization-requests", handle)})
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

// open starts a visit to a site, logged in.
func (b Browser) open(via http.RoundTripper, at *url.URL) (visit, error) {
	jar, _ := cookiejar.New(nil) // never fails
	jar.SetCookies(at.ResolveReference(&url.URL{Path: "/"}), b.Cookies)
	v := visit{b, &http.Client{Transport: via, Jar: jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	if b.LogIn == nil {
		return v, nil
	}
	if err := b.LogIn(v.client); err != nil {
		return v, fmt.Errorf("logging in: %w", err)
	}
	return v, nil
}

func cookieNames(r *http.Request) (names []string) {
	for _, cookie := range r.Cookies() {
		names = append(names, cookie.Name)
	}
	return names
}

// markup matches everything in a page except its words.
var markup = regexp.MustCompile(`(?s)(<style.*?</style>|<script.*?</script>|<[^>]*>|\s)+`)

func wordsOf(page string) string {
	return html.UnescapeString(strings.TrimSpace(markup.ReplaceAllString(page, " ")))
}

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
	res, err := v.client.Do(r)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	reply, _ := io.ReadAll(res.Body) // it is in memory
	switch {
	case res.StatusCode == http.StatusUnauthorized:
		return nil, fmt.Errorf("%s %s answered that nobody is signed in, so a real browser would go back to the "+
			"login. It sent the cookies %q: check that the Path and Domain of the login cookie cover that address, "+
			"and that SignedIn reads it",
			r.Method, target.Path, cookieNames(res.Request))
	case res.StatusCode >= http.StatusBadRequest:
		return nil, fmt.Errorf("%s %s answered %s: %s", r.Method, target.Path, res.Status, wordsOf(string(reply)))
	case out == nil:
		return res.Location()
	}
	return nil, json.Unmarshal(reply, out)
}
