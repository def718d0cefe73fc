package oauthas

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/cimd"
	"github.com/portico/portico/internal/redirect"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/text"
)

// A registered client's id is this prefix and its metadata in base64. It is not
// signed: anyone may register anything, so a signature would prove nothing, and
// the id would stop working when the secret was retired. It is validated on
// every use.
const (
	registeredPrefix = "reg_"
	// maxRegisteredID keeps an authorization URL within what proxies accept.
	maxRegisteredID = 4096
)

type registration struct {
	Name         string   `json:"n,omitempty"`
	RedirectURIs []string `json:"r"`
	// Nonce tells apart two installations of one program.
	Nonce string `json:"i"`
}

// register serves dynamic client registration (RFC 7591). It stores nothing.
// Every client is made public, whatever it asked for, as §3.2.1 allows.
func (s *Server) register(w http.ResponseWriter, r *http.Request, _ site.Site) error {
	var asked struct {
		Name         string   `json:"client_name"`
		RedirectURIs []string `json:"redirect_uris"`
	}
	if err := readJSON(w, r, &asked, "invalid_client_metadata"); err != nil {
		return err
	}
	if len(asked.RedirectURIs) == 0 {
		return badRequest("invalid_redirect_uri", "redirect_uris must list at least one URI")
	}
	firstProblem := redirect.Check(asked.RedirectURIs[0])
	usable := slices.DeleteFunc(asked.RedirectURIs, func(uri string) bool { return redirect.Check(uri) != nil })
	if len(usable) == 0 {
		return badRequest("invalid_redirect_uri", firstProblem.Error())
	}
	saved := registration{Name: text.DisplayName(asked.Name), RedirectURIs: usable, Nonce: random()[:16]}
	encoded, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	id := registeredPrefix + base64url.EncodeToString(encoded)
	if len(id) > maxRegisteredID {
		return badRequest("invalid_redirect_uri", "redirect_uris is too long: keep it under 2,500 bytes in all")
	}
	site.JSON(w, http.StatusCreated, struct {
		ID            string   `json:"client_id"`
		IssuedAt      int64    `json:"client_id_issued_at"`
		Name          string   `json:"client_name,omitempty"`
		RedirectURIs  []string `json:"redirect_uris"`
		AuthMethod    string   `json:"token_endpoint_auth_method"`
		GrantTypes    []string `json:"grant_types"`
		ResponseTypes []string `json:"response_types"`
	}{id, time.Now().Unix(), saved.Name, usable, methodNone, []string{grantCode, grantRefresh}, []string{"code"}})
	return nil
}

// parseRegisteredID only decodes: findClient applies the policies.
func parseRegisteredID(id string) (*cimd.Client, error) {
	var saved registration
	encoded, err := base64url.DecodeString(strings.TrimPrefix(id, registeredPrefix))
	// The decoder skips line ends, which must not reach a log inside an id.
	if err != nil || len(id) > maxRegisteredID || strings.ContainsAny(id, "\r\n") ||
		json.Unmarshal(encoded, &saved) != nil {
		return nil, invalidClient("client_id is damaged; remove this server from the app and add it again")
	}
	return &cimd.Client{ID: id, Name: saved.Name, RedirectURIs: saved.RedirectURIs,
		AuthMethods: []string{methodNone}}, nil
}
