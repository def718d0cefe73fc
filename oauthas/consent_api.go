package oauthas

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/portico/portico/internal/redirect"
	"github.com/portico/portico/internal/site"
)

// Consent is what a user must be told before answering a request. It is the
// JSON API's description of a request, and part of a [ConsentPage].
type Consent struct {
	// ClientHost is the host name of the client's metadata document, if it has one. Unlike
	// ClientName, it is verified.
	ClientHost string `json:"clientHost"`
	// ClientName is the client's own claim, unless it is pre-registered. Show it as text.
	ClientName string `json:"clientName"`
	// Unverified says that the client registered itself, so that it could be anyone.
	Unverified bool `json:"unverified"`
	// UserName names who is signed in.
	UserName string `json:"userName"`
	// Scopes is what the client asks for.
	Scopes []string `json:"scopes"`
	// Write says that Scopes includes mcp:write. The user may withhold it.
	Write bool `json:"write"`
	// Destination is where the code will go: a host name, or an app's scheme like "cursor://".
	Destination string `json:"destination"`
	// RedirectHostDiffers says that Destination is a web site other than ClientHost.
	RedirectHostDiffers bool `json:"redirectHostDiffers"`
	// Loopback says that Destination is a port on the user's machine, where any
	// program could listen and claim to be this client.
	Loopback bool `json:"loopback"`
	// ExpiresAt is when the request can no longer be answered.
	ExpiresAt time.Time `json:"expiresAt"`
	// CSRFToken must be sent back with the answer.
	CSRFToken string `json:"csrfToken"`
}

func (s *Server) consent(r *http.Request, at site.Site, handle string) (Consent, error) {
	p, err := s.openRequest(r, at, handle)
	if err != nil {
		return Consent{}, err
	}
	account, err := s.admit(r.Context(), p.Grant, refuseUser)
	if err != nil {
		return Consent{}, err
	}
	c := Consent{
		ClientHost: p.Client.Host, ClientName: p.Client.Name, Unverified: p.Client.Kind == RegisteredClient,
		UserName: cmp.Or(account.Name, p.User), Scopes: p.Access.scopes(), Write: p.Access == ReadWrite,
		Destination: destinationOf(p.RedirectURI), Loopback: redirect.IsLoopback(p.RedirectURI),
		ExpiresAt: p.ExpiresAt, CSRFToken: p.csrfToken,
	}
	if p.Client.Kind == PreregisteredClient {
		c.ClientName = p.Client.Label()
	}
	toWebSite := strings.HasPrefix(strings.ToLower(p.RedirectURI), "https:")
	c.RedirectHostDiffers = toWebSite && c.ClientHost != "" && c.ClientHost != c.Destination
	return c, nil
}

func (s *Server) describeRequest(w http.ResponseWriter, r *http.Request, at site.Site) error {
	c, err := s.consent(r, at, s.handleOf(r, at))
	if err == nil {
		site.JSON(w, http.StatusOK, c)
	}
	return err
}

func (s *Server) answerRequest(approve bool) endpoint {
	return func(w http.ResponseWriter, r *http.Request, at site.Site) error {
		d := decision{approve: approve}
		// A misspelt readOnly must not grant write access.
		if err := readJSON(w, r, &d, "invalid_request", json.RejectUnknownMembers(true)); err != nil {
			return err
		}
		location, err := s.decide(r, at, s.handleOf(r, at), d)
		if err == nil {
			site.JSON(w, http.StatusOK, map[string]string{"redirectUrl": location})
		}
		return err
	}
}
