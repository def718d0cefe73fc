package plainclient

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/oauth2"
)

// The code is read from the redirect, so nothing is ever sent here.
const redirectURI = "https://client.example/callback"

// longestState makes the longest redirect that a proxy has to pass on.
var longestState = strings.Repeat("/", 2048)

// Browser returns a client like c that keeps cookies.
func (c Client) Browser() Client {
	jar, _ := cookiejar.New(nil) // never fails
	c.HTTP = &http.Client{Transport: c.HTTP.Transport, Jar: jar}
	return c
}

// Submit posts a form.
func (c Client) Submit(ctx context.Context, path string, form url.Values) (Reply, error) {
	return c.Post(ctx, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

var csrfField = regexp.MustCompile(`name="csrf_token" value="([^"]+)"`)

// Approve takes a browser that is signed in from an authorization URL through
// the consent page, and returns where it is sent with the code.
func (c Client) Approve(ctx context.Context, authorizeURL string) (*url.URL, error) {
	begun, err := c.Get(ctx, strings.TrimPrefix(authorizeURL, c.Origin))
	if err != nil {
		return nil, err
	}
	consent := strings.TrimPrefix(begun.Header.Get("Location"), c.Origin)
	if !strings.HasPrefix(consent, "/oauth/consent?") {
		return nil, fmt.Errorf("authorize led to %q: %v", consent, begun)
	}
	page, err := c.Get(ctx, consent)
	if err != nil {
		return nil, err
	}
	csrf := csrfField.FindSubmatch(page.Body)
	if csrf == nil {
		return nil, fmt.Errorf("the consent page has no form: %v", page)
	}
	c.Header = http.Header{"Origin": {c.Origin}}
	answer, err := c.Submit(ctx, consent, url.Values{"csrf_token": {string(csrf[1])}, "decision": {"approve"}})
	if err != nil {
		return nil, err
	}
	if answer.Status != http.StatusSeeOther {
		return nil, fmt.Errorf("approving: %v", answer)
	}
	return url.Parse(answer.Header.Get("Location"))
}

// Session is an OAuth client's tokens.
type Session struct {
	ClientID string `json:"client_id"`
	Access   string `json:"access_token"`
	Refresh  string `json:"refresh_token"`
}

// SignIn registers an OAuth client, approves it in a browser that is signed in,
// and redeems the code.
func (c Client) SignIn(ctx context.Context, name string) (*Session, error) {
	session := new(Session)
	reply, err := c.Post(ctx, "/oauth/register", "application/json", strings.NewReader(
		fmt.Sprintf(`{"client_name": %q, "redirect_uris": [%q], "token_endpoint_auth_method": "none"}`,
			name, redirectURI)))
	if err != nil {
		return nil, err
	}
	if reply.Status != http.StatusCreated || json.Unmarshal(reply.Body, session) != nil {
		return nil, fmt.Errorf("registering: %v", reply)
	}
	verifier := oauth2.GenerateVerifier()
	config := oauth2.Config{ClientID: session.ClientID, RedirectURL: redirectURI,
		Endpoint: oauth2.Endpoint{AuthURL: c.Origin + "/oauth/authorize"}}
	callback, err := c.Approve(ctx, config.AuthCodeURL(longestState, oauth2.S256ChallengeOption(verifier)))
	if err != nil {
		return nil, err
	}
	reply, err = c.grant(ctx, session, url.Values{
		"grant_type": {"authorization_code"}, "code": {callback.Query().Get("code")},
		"code_verifier": {verifier}, "redirect_uri": {redirectURI},
	})
	if err == nil && !reply.OK() {
		err = fmt.Errorf("redeeming the code: %v", reply)
	}
	return session, err
}

// Refresh asks for new tokens, and keeps them in session if it gets them.
func (c Client) Refresh(ctx context.Context, session *Session) (Reply, error) {
	return c.grant(ctx, session, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {session.Refresh}})
}

func (c Client) grant(ctx context.Context, session *Session, form url.Values) (Reply, error) {
	c.Token = ""
	form.Set("client_id", session.ClientID)
	reply, err := c.Submit(ctx, "/oauth/token", form)
	if err == nil && reply.OK() {
		err = json.Unmarshal(reply.Body, session)
	}
	return reply, err
}
