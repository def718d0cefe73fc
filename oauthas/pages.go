package oauthas

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"html/template"
	"io"
	"net/http"
	"unicode"
	"unicode/utf8"

	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
)

var (
	//go:embed pages/*.html pages/*.css
	pageFiles embed.FS
	pages     = template.Must(template.New("").Funcs(template.FuncMap{"sentence": sentence}).
			ParseFS(pageFiles, "pages/*"))

	//go:embed pages/arm.js
	armScript string
)

// ConsentPage is the data of Config.ConsentTemplate. The page's form posts to
// Action with csrf_token, decision (approve or deny) and, to withhold write
// access, access=read.
type ConsentPage struct {
	Consent
	// Product is Config.Name.
	Product string
	// Action is the URL to which the form posts.
	Action string
	// Nonce lets an inline style or script run. Files from the site need none,
	// except scripts; nothing loads from elsewhere.
	Nonce string
	// Script goes at the end of the body. It enables the button with the id
	// "approve", which starts disabled, only while the page has been visible and
	// focused for half a second.
	Script template.HTML
}

// ErrorPage is the data of Config.ErrorTemplate.
type ErrorPage struct {
	// Product is Config.Name.
	Product string
	// Status is the HTTP status.
	Status int
	// Code is an OAuth error code, like invalid_request.
	Code string
	// Description gives the cause. It repeats nothing from the request.
	Description string
	// Nonce is as in [ConsentPage].
	Nonce string
}

func (s *Server) showConsent(w http.ResponseWriter, r *http.Request, at site.Site) error {
	handle := r.URL.Query().Get("request")
	c, err := s.consent(r, at, handle)
	if err != nil {
		return s.orLogin(w, at, handle, err)
	}
	nonce := random()
	return render(w, http.StatusOK, nonce, s.config.ConsentTemplate, ConsentPage{
		Consent: c, Product: cmp.Or(s.config.Name, at.Host), Nonce: nonce,
		Action: s.config.Prefix + consentPath + "?request=" + handle,
		Script: template.HTML(`<script nonce="` + nonce + `">` + armScript + `</script>`),
	})
}

func (s *Server) submitConsent(w http.ResponseWriter, r *http.Request, at site.Site) error {
	form, err := readForm(w, r)
	if err != nil {
		return err
	}
	handle := r.URL.Query().Get("request")
	location, err := s.decide(r, at, handle, decision{
		CSRFToken: form.Get("csrf_token"), ReadOnly: form.Get("access") == "read",
		approve: form.Get("decision") == "approve",
	})
	if err != nil {
		return s.orLogin(w, at, handle, err)
	}
	w.Header().Set("Referrer-Policy", "no-referrer")
	seeOther(w, location)
	return nil
}

// orLogin sends a signed-out visitor to the login page, and returns any other error.
func (s *Server) orLogin(w http.ResponseWriter, at site.Site, handle string, err error) error {
	if !errors.Is(err, errSignedOut) {
		return err
	}
	seeOther(w, s.loginURL(at, handle))
	return nil
}

func (s *Server) showError(w http.ResponseWriter, r *http.Request, at site.Site, e *refusal) {
	page := ErrorPage{
		Product: cmp.Or(s.config.Name, at.Host), Status: e.status, Code: e.code, Description: e.description,
		Nonce: random(),
	}
	if err := render(w, e.status, page.Nonce, s.config.ErrorTemplate, page); err != nil {
		s.config.Logger.ErrorContext(r.Context(), "oauthas: ErrorTemplate failed", "error", err)
		http.Error(w, e.description, e.status)
	}
}

func render(w http.ResponseWriter, status int, nonce string, t *template.Template, data any) error {
	var page bytes.Buffer
	if err := t.Execute(&page, data); err != nil {
		return err
	}
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	// No form-action: Chrome applies it to the redirect that follows, and Approve would do nothing.
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'nonce-"+nonce+"'; style-src 'self' 'nonce-"+nonce+
		"'; img-src 'self' data:; font-src 'self'; base-uri 'none'; frame-ancestors 'none'")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin") // under no-referrer, the form's Origin would be null
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only if the browser has gone
	return nil
}

// checkTemplates runs the templates once, so that a mistake shows at start-up.
func (c *Config) checkTemplates() error {
	var faults startup.Faults
	sample := ConsentPage{Consent: Consent{Scopes: ReadWrite.scopes(), Write: true}}
	if err := c.ConsentTemplate.Execute(io.Discard, sample); err != nil {
		faults.Addf("ConsentTemplate must take an oauthas.ConsentPage: %w", err)
	}
	if err := c.ErrorTemplate.Execute(io.Discard, ErrorPage{}); err != nil {
		faults.Addf("ErrorTemplate must take an oauthas.ErrorPage: %w", err)
	}
	return faults.Err()
}

// sentence gives a description a capital and a full stop.
func sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if last, _ := utf8.DecodeLastRuneInString(s); !unicode.IsPunct(last) {
		s += "."
	}
	return string(unicode.ToUpper(first)) + s[size:]
}
