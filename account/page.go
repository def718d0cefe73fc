package account

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"net/http"
	"slices"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/oauthas"
)

var (
	//go:embed pages/account.html
	accountHTML string
	//go:embed pages/account.css
	accountCSS string
	//go:embed pages/account.js
	accountScript string

	builtIn = page.Parse(accountHTML + `{{define "account.css"}}` + accountCSS + `{{end}}`)
)

// tokenSubject keeps this page's CSRF token from working on another.
const tokenSubject = "account"

// Page is the data of Config.Template. Each of its forms posts csrf_token to
// .Action, with one of these:
//
//	revoke_session=ID
//	revoke_key=ID
//	remove_key=ID
//	create_key=Form.RequestID, and the fields of [KeyForm]
//
// Give each Revoke and Remove button the attribute data-arm, and end the body with
// .Script. Then the second half of a double click cannot land on another row.
type Page struct {
	Overview
	// Frame gives .Product, .Action, .SwitchURL, .Unsent, .Nonce, .Script, .Lang,
	// .Dir, .T and .Text, which are as in oauthas.ConsentPage.
	page.Frame
	// HomeURL leads back to the product.
	HomeURL string
	// CSRFToken goes in each form, as csrf_token.
	CSRFToken string
	// Notice says what the last form did. It is nil if none was sent.
	Notice *Notice
	// NewKey is the key that was just created, which is shown only this once.
	NewKey string
	// Form is the form for a new key.
	Form KeyForm
}

// Notice says what a form did. Show it with {{$.T .Word "name" .Name "id" .ID}}.
type Notice struct {
	// Word is the key of its text in package words.
	Word string
	// Name and ID say which app or key it is about, as its row does.
	Name, ID string
	// Done says that the form did all that was asked.
	Done bool
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request, at site.Site) {
	s.pages.Serve(w, r, at, s.config.Path, func(v *page.Visit) error {
		if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodPost}, r.Method) {
			return onlyMethods(w, "GET, HEAD, POST")
		}
		// The lists are read before a form acts, so that no later failure can hide what it did, or lose a new key.
		o, err := s.overview(r.Context(), at, v.User)
		if err != nil {
			return err
		}
		p := Page{
			Overview: o, Frame: v.Frame(accountScript), HomeURL: page.Absolute(at, s.config.HomeURL),
			Form: KeyForm{RequestID: rand.Text(), Days: defaultDays},
		}
		status := http.StatusOK
		if r.Method == http.MethodPost {
			if status, err = s.act(caller.NewContext(r.Context(), v.User), v, &p); err != nil {
				return err
			}
		}
		p.CSRFToken = v.Token(tokenSubject)
		return v.Render(status, s.config.Template, p)
	})
}

// act does what the posted form asks, brings p up to date, and returns the page's status.
func (s *Server) act(ctx context.Context, v *page.Visit, p *Page) (int, error) {
	form, err := v.Form(tokenSubject)
	switch {
	case err != nil:
		return 0, err
	case p.HasOAuth && form.Has("revoke_session"):
		return s.revokeSession(ctx, v.User, p, form.Get("revoke_session"))
	case p.HasKeys && form.Has("revoke_key"):
		return s.revokeKey(ctx, p, form.Get("revoke_key"))
	case p.HasKeys && form.Has("remove_key"):
		return s.removeKey(ctx, p, form.Get("remove_key"))
	case p.HasKeys && form.Get("create_key") != "":
		return s.createKey(ctx, v.Site, p, form)
	}
	return 0, page.ErrBadForm
}

func (s *Server) revokeSession(ctx context.Context, user caller.Identity, p *Page, id string) (int, error) {
	i := slices.IndexFunc(p.Sessions, func(session oauthas.SessionInfo) bool { return session.ID == id })
	if i < 0 {
		p.Notice = &Notice{Word: "account.app_gone"}
		return http.StatusNotFound, nil
	}
	// ErrNotFound means that another request has revoked it since the list was read.
	err := s.config.OAuth.Revoke(ctx, user.Tenant, user.User, id)
	if err != nil && !errors.Is(err, oauthas.ErrNotFound) {
		return 0, err
	}
	name, err := p.AppName(p.Sessions[i].Client)
	p.Notice = &Notice{Word: "account.app_revoked", Name: name, ID: p.Sessions[i].ShortID, Done: true}
	if p.Sessions[i].Provider != "" {
		p.Notice.Word = "account.app_revoked_provider"
	}
	p.Sessions = slices.Delete(p.Sessions, i, i+1)
	return http.StatusOK, err
}

func (s *Server) revokeKey(ctx context.Context, p *Page, id string) (int, error) {
	i := p.findKey(id)
	if i < 0 {
		return p.keyGone()
	}
	status, err := p.keyEnded(p.Keys[i], "account.key_revoked", s.config.Keys.Revoke(ctx, id))
	p.Keys[i].Status = apikey.Revoked
	return status, err
}

func (s *Server) removeKey(ctx context.Context, p *Page, id string) (int, error) {
	i := p.findKey(id)
	if i < 0 {
		return p.keyGone()
	}
	status, err := p.keyEnded(p.Keys[i], "account.key_removed", s.config.Keys.Delete(ctx, id))
	p.Keys[i].Status = apikey.Revoked
	if status == http.StatusOK { // otherwise the record stays, to be removed again
		p.Keys = slices.Delete(p.Keys, i, i+1)
	}
	return status, err
}

// findKey looks among the user's own keys, since the manager would let an administrator end anyone's.
func (p *Page) findKey(id string) int {
	return slices.IndexFunc(p.Keys, func(k apikey.Key) bool { return k.ID == id })
}

func (p *Page) keyGone() (int, error) {
	p.Notice = &Notice{Word: "account.key_gone"}
	return http.StatusNotFound, nil
}

// keyEnded words the outcome of revoking or deleting a key.
func (p *Page) keyEnded(key apikey.Key, word string, err error) (int, error) {
	if errors.Is(err, apikey.ErrCacheUnreachable) {
		p.Notice = &Notice{Word: "account.key_revoking", Name: key.Name, ID: key.Masked}
		return http.StatusAccepted, nil
	}
	if err != nil && !errors.Is(err, apikey.ErrNotFound) {
		return 0, err
	}
	p.Notice = &Notice{Word: word, Name: key.Name, ID: key.Masked, Done: true}
	return http.StatusOK, nil
}

// AppName is what the page calls a client, in its language. Like the consent
// page, it puts the host name of a metadata document before the name that the
// client claims.
func (p Page) AppName(c oauthas.Client) (string, error) {
	if c.Kind != oauthas.RegisteredClient {
		return cmp.Or(c.Host, c.Name, c.ID), nil
	}
	if c.Name == "" {
		return p.Text("account.app_unnamed")
	}
	return c.Name, nil
}

// samplePages are what a template is tried on at start-up: an empty page, and one that has something of everything.
func samplePages() []Page {
	full := Page{
		Overview: Overview{
			HasOAuth: true, HasKeys: true, Sessions: make([]oauthas.SessionInfo, 1),
			Keys:        []apikey.Key{{Status: apikey.Active}, {Status: apikey.Revoked}},
			Permissions: []string{"read"}, Setups: []Setup{{How: "account.connect_run"}},
		},
		Notice: &Notice{Word: "account.key_made"}, NewKey: apikey.Prefix,
		Form: KeyForm{Errors: map[string]string{"name": "account.form_name_error"}},
	}
	return []Page{{}, full}
}
