package oauthas

import (
	_ "embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
)

var (
	//go:embed pages/consent.html
	consentHTML     string
	consentTemplate = page.Parse(consentHTML)

	//go:embed pages/choice.js
	choiceScript string
)

// ConsentPage is the data of Config.ConsentTemplate. The page's form posts to
// Action with csrf_token, decision (approve or deny) and, to withhold write
// access, access=read.
type ConsentPage struct {
	Consent
	// Language gives .Lang, like "pt-BR", and .Dir, which is "ltr" or "rtl". It also gives
	// the words of Config.Words: {{.T "key" "name" .Value}} as HTML, and .Text as plain text.
	page.Language
	// Product is Config.Name.
	Product string
	// Action is the URL to which the form posts.
	Action string
	// SwitchURL is where the user signs in as someone else, and then comes back.
	SwitchURL string
	// ReadOnly says that the user chose read-only access before a reload or a login.
	ReadOnly bool
	// Unsent says that the user's last answer did nothing, because the login had expired.
	Unsent bool
	// Nonce lets an inline style or script run. A script file from the site
	// needs it too, but the site's other files do not. Nothing loads from other
	// sites.
	Nonce string
	// Script goes at the end of the body. It enables the button with the id
	// "approve", which starts disabled, only while the page has been visible and
	// focused for half a second. It also keeps the choice of access across a reload.
	Script template.HTML
}

// ErrorPage is the data of Config.ErrorTemplate. Its fields are:
//
//	Product         Config.Name
//	Status          the HTTP status
//	Code            an OAuth error code, like invalid_request
//	Description     the cause, in English; it repeats nothing from the request
//	Title, Step     the heading and what the user can do, in the page's language
//	Link, LinkText  a way forward, if there is one
//	Reason          why the host refused, if it did
//	Technical       whether Description is one for the client's developer
//	Done            whether all is well, as when Back is pressed after approving
//
// It also has Nonce, Lang, Dir, T and Text, as [ConsentPage] does.
type ErrorPage = page.ErrorPage

// newPages returns the kit that shows c's pages, or every problem with their settings.
func newPages(c *Config) (*page.Kit, error) {
	kit, err := page.New(page.Config{
		Package: "oauthas", Name: c.Name, Words: c.Words, ErrorTemplate: c.ErrorTemplate, Logger: c.Logger,
		SignedIn: c.SignedIn, LoginURL: c.LoginURL, NoLogin: c.ConsentURL != "", SwitchAccountURL: c.SwitchAccountURL,
		HasTenants: c.Tenants != nil, TenantFromLogin: c.TenantFromLogin,
	})
	sample := ConsentPage{Consent: Consent{Scopes: ReadWrite.scopes(), Write: true}}
	templateErr := page.CheckTemplate("ConsentTemplate", "oauthas.ConsentPage", c.ConsentTemplate, sample)
	return kit, errors.Join(err, templateErr)
}

// visit starts the answer to a request for the consent page or the authorization endpoint.
func (s *Server) visit(w http.ResponseWriter, r *http.Request, at site.Site) *page.Visit {
	if strings.HasSuffix(r.URL.Path, authorizePath) {
		return s.pages.Visit(w, r, at, s.config.Prefix+authorizePath+"?"+r.URL.RawQuery)
	}
	return s.pages.Visit(w, r, at,
		page.WithQuery(s.config.Prefix+consentPath, url.Values{"request": {r.URL.Query().Get("request")}}))
}

func (s *Server) showConsent(w http.ResponseWriter, r *http.Request, at site.Site) error {
	v := s.visit(w, r, at)
	if v.MoveToSite() {
		return nil
	}
	handle := r.URL.Query().Get("request")
	c, err := s.consent(r, at, handle)
	if err != nil {
		return orAnswered(r, handle, err)
	}
	f := v.Frame(choiceScript)
	return v.Render(http.StatusOK, s.config.ConsentTemplate, ConsentPage{
		Consent: c, Language: f.Language, Product: f.Product, Action: f.Action, SwitchURL: f.SwitchURL,
		ReadOnly: recall(r, handle) == choseRead, Unsent: f.Unsent, Nonce: f.Nonce, Script: f.Script,
	})
}

func (s *Server) submitConsent(w http.ResponseWriter, r *http.Request, at site.Site) error {
	form, err := readForm(w, r)
	if err != nil {
		return page.ErrBadForm
	}
	handle := r.URL.Query().Get("request")
	d := decision{
		CSRFToken: form.Get("csrf_token"), ReadOnly: form.Get("access") == "read",
		approve: form.Get("decision") == "approve",
	}
	location, err := s.decide(r, at, handle, d)
	if errors.Is(err, page.ErrSignedOut) && d.ReadOnly {
		s.remember(w, at, handle, choseRead)
	}
	if err != nil {
		return orAnswered(r, handle, err)
	}
	answer := denied
	if d.approve {
		answer = approved
	}
	s.remember(w, at, handle, answer)
	w.Header().Set("Referrer-Policy", "no-referrer")
	page.SeeOther(w, location)
	return nil
}

// A memory records what a browser has done with a request. It is kept in a
// cookie, which pages/choice.js also writes, and affects only what the page
// shows.
type memory string

const (
	choseRead memory = "read"
	approved  memory = "approved"
	denied    memory = "denied"

	memoryTTL = time.Hour
)

func memoryCookie(handle string) string { return "portico_consent_" + handle[:min(8, len(handle))] }

func (s *Server) remember(w http.ResponseWriter, at site.Site, handle string, m memory) {
	http.SetCookie(w, &http.Cookie{
		Name: memoryCookie(handle), Value: string(m), Path: page.Link(at, s.config.Prefix+consentPath),
		MaxAge: int(memoryTTL.Seconds()), Secure: at.Scheme == "https", SameSite: http.SameSiteLaxMode,
		HttpOnly: m != choseRead, // the user may still change that choice
	})
}

func recall(r *http.Request, handle string) memory {
	cookie, err := r.Cookie(memoryCookie(handle))
	if err != nil {
		return ""
	}
	return memory(cookie.Value)
}

// orAnswered returns err, unless the request is gone because this browser answered it.
func orAnswered(r *http.Request, handle string, err error) error {
	answer := recall(r, handle)
	if !errors.Is(err, errRequestGone) || (answer != approved && answer != denied) {
		return err
	}
	return &page.Problem{
		Status: errRequestGone.Status, Code: errRequestGone.Code, Word: "consent." + string(answer), Done: true,
		Description: "this request has been answered already: you " + string(answer) + " it",
	}
}

// AllowsRegistration reports Config.Registration, so that a page offers only the clients that can sign in.
func (s *Server) AllowsRegistration() bool { return s.config.Registration }
