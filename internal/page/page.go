// Package page is what Portico's built-in pages share: their layout, style,
// words and error page, their security headers, and the checks that only a
// person in a browser acts on them.
//
// # Adding a page
//
// Put its words in words/en.json, and write its template:
//
//	{{template "top" .}}
//	<title>{{.Text "thing.title"}}</title>
//	{{template "main" .}}
//	  <h1>{{.T "thing.heading" "name" .Name}}</h1>
//	  {{template "unsent" .}}
//	  <form method="post" action="{{.Action}}">
//	    <input type="hidden" name="csrf_token" value="{{.CSRFToken}}">
//	    <button class="primary" data-arm disabled>{{.T "thing.do"}}</button>
//	  </form>
//	{{template "bottom" .}}
//
// Its data embeds a [Frame]. The constructor calls [New] and [CheckTemplate], and
// the handler hands each request to [Kit.Serve]:
//
//	var thing = page.Parse(thingHTML)
//
//	kit.Serve(w, r, at, "/things/"+id, func(v *page.Visit) error {
//		if r.Method != http.MethodPost {
//			return v.Render(http.StatusOK, thing, thingPage{Frame: v.Frame(), CSRFToken: v.Token(id)})
//		}
//		form, err := v.Form(id) // checks the origin and the token
//		...
//	})
//
// The function runs only for a browser login, which is v.User. It returns a
// [*Problem] for the error page. Any other error is logged and shown as an outage.
//
// A button with data-arm works only once the page has been visible and focused for
// half a second, and a page sends only one form. See shared/arm.js.
//
// A path in this package is one under the site, like /account, and may have a query.
// [Link] turns it into what a browser needs.
package page

import (
	"cmp"
	"html/template"
	"log/slog"
	"net/http"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/words"
)

// Config holds the settings that every package with a page has, under the same names.
type Config struct {
	// Package starts each line of the log, like "oauthas".
	Package string
	// Name is the product's name. Default: the site's host name.
	Name string
	// Words is the catalogue. Default: English.
	Words words.Catalog
	// ErrorTemplate gets an [ErrorPage]. Default: the built-in page.
	ErrorTemplate *template.Template
	// Logger gets outages. Default: slog.Default().
	Logger *slog.Logger

	// SignedIn reads the host's login. Required.
	SignedIn func(*http.Request) (caller.Identity, error)
	// LoginURL is the host's login page. It is required unless NoLogin is set.
	LoginURL string
	// NoLogin says that the host's own front end sends people to the login.
	NoLogin bool
	// SwitchAccountURL is where a user signs in as someone else. Default: LoginURL.
	SwitchAccountURL string
	// HasTenants says that the host has a Tenants function.
	HasTenants bool
	// TenantFromLogin says that tenants share one URL, so that the login names the tenant.
	TenantFromLogin bool
}

// Kit shows one package's pages. It is safe for concurrent use.
type Kit struct {
	config    Config
	languages *languages
}

// New returns a kit, or every problem with c.
func New(c Config) (*Kit, error) {
	c.ErrorTemplate = cmp.Or(c.ErrorTemplate, errorTemplate)
	c.SwitchAccountURL = cmp.Or(c.SwitchAccountURL, c.LoginURL)
	c.Logger = cmp.Or(c.Logger, slog.Default())

	var faults startup.Faults
	faults.AddIf(c.SignedIn == nil, "SignedIn is nil: supply a function that reads the host's login cookie")
	faults.AddIf(!IsAddress(c.LoginURL) && (c.LoginURL != "" || !c.NoLogin),
		"LoginURL %q is not a path or URL: set it to the host's login page, like /login", c.LoginURL)
	faults.AddIf(!IsAddress(c.SwitchAccountURL) && c.SwitchAccountURL != c.LoginURL,
		"SwitchAccountURL %q is not a path or URL: write it like /login?prompt=login", c.SwitchAccountURL)
	faults.AddIf(c.HasTenants && c.TenantFromLogin, "both Tenants and TenantFromLogin are set: keep one")
	faults.Add(CheckTemplate("ErrorTemplate", "oauthas.ErrorPage", c.ErrorTemplate, ErrorPage{}))
	languages, err := newLanguages(c.Words)
	faults.About("Words", err)
	if err := faults.Err(); err != nil {
		return nil, err
	}
	return &Kit{config: c, languages: languages}, nil
}
