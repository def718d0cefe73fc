package page

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

var (
	//go:embed shared/layout.html shared/style.css
	layout embed.FS
	//go:embed shared/arm.js
	armScript string
)

// Frame is what every page's template is given.
type Frame struct {
	Language
	// Product is the product's name.
	Product string
	// Action is the page's own address, to which its forms post.
	Action string
	// SwitchURL is where the user signs in as someone else, and then comes back.
	SwitchURL string
	// Unsent says that the user is back from the login, and that the form which they sent before it did nothing.
	Unsent bool
	// Nonce lets an inline style or script run.
	Nonce string
	// Script goes at the end of the body. It arms the buttons that have data-arm.
	Script template.HTML
}

// Parse returns a built-in page's template, which can use those in shared/layout.html. It panics at a mistake.
func Parse(source string) *template.Template {
	return template.Must(template.Must(template.New("page").ParseFS(layout, "shared/*")).Parse(source))
}

// CheckTemplate runs the template of a setting on each sample, so that a mistake shows at start-up.
func CheckTemplate[Data any](setting, typeName string, t *template.Template, samples ...Data) error {
	for _, sample := range samples {
		if err := t.Execute(io.Discard, sample); err != nil {
			return fmt.Errorf("%s must take an %s: %w", setting, typeName, err)
		}
	}
	return nil
}

// Visit is one request for a page.
type Visit struct {
	Site site.Site
	// User is who is signed in. It is set by [Kit.Serve].
	User caller.Identity

	kit   *Kit
	w     http.ResponseWriter
	r     *http.Request
	path  string
	nonce string
}

// Visit starts the answer to a request for the page at path. Most pages use [Kit.Serve], which calls it.
func (k *Kit) Visit(w http.ResponseWriter, r *http.Request, at site.Site, path string) *Visit {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	return &Visit{Site: at, kit: k, w: w, r: r, path: path, nonce: rand.Text()}
}

// Serve answers a request for the page at path. It calls show for a browser
// login, sends a signed-out visitor to the login and back, and refuses anyone else.
func (k *Kit) Serve(w http.ResponseWriter, r *http.Request, at site.Site, path string, show func(*Visit) error) {
	v := k.Visit(w, r, at, path)
	if moved := v.MoveToSite(); moved {
		return
	}
	var err error
	v.User, err = k.User(r, at)
	if err == nil {
		err = show(v)
	}
	if err != nil {
		v.Fail(err)
	}
}

// Frame returns the frame of the page. A page's own scripts run after the shared one.
func (v *Visit) Frame(scripts ...string) Frame {
	f := Frame{
		Language: v.kit.languages.of(v.r), Product: cmp.Or(v.kit.config.Name, v.Site.Host),
		Action: Link(v.Site, v.path), SwitchURL: v.loginURL(v.kit.config.SwitchAccountURL, v.path),
		Unsent: v.r.URL.Query().Has(unsentParam), Nonce: v.nonce,
	}
	f.product = f.Product
	for _, script := range append([]string{armScript}, scripts...) {
		f.Script += template.HTML(`<script nonce="` + v.nonce + `">` + script + `</script>`)
	}
	return f
}

// Render answers with a page and its security headers. If the template fails, it writes nothing.
func (v *Visit) Render(status int, t *template.Template, data any) error {
	var body bytes.Buffer
	if err := t.Execute(&body, data); err != nil {
		return err
	}
	h := v.w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	// No form-action: Chrome applies it to the redirect that follows, and Approve would do nothing.
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'nonce-"+v.nonce+"'; style-src 'self' 'nonce-"+
		v.nonce+"'; img-src 'self' data:; font-src 'self'; base-uri 'none'; frame-ancestors 'none'")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin") // under no-referrer, the form's Origin would be null
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // fails only if the browser has gone
	return nil
}

// Reload sends the browser back to the page, with params added, so that a reload does not post the form again.
func (v *Visit) Reload(params url.Values) { SeeOther(v.w, v.Site.URL+WithQuery(v.path, params)) }
