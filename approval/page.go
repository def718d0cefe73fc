package approval

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/text"
)

var (
	//go:embed page.html
	pageHTML    string
	builtInPage = page.Parse(pageHTML)

	samples = []Page{{}, {
		Declined: true, Repeats: true, Question: "?", App: "a", AppHost: "a", Key: "a",
		Chosen: []Argument{{"a", "1"}}, Fixed: []Argument{{"a", "1"}, {"b", ""}},
	}}
)

// Page is the data of Config.Template. It also has Product, Action, SwitchURL,
// Nonce, Script, Lang, Dir, T and Text, which mean the same as in
// oauthas.ConsentPage.
//
// The form posts csrf_token to Action, with decision set to approve or decline.
type Page struct {
	page.Frame
	CSRFToken string
	UserName  string

	// Title and Tool name the tool. Question is the host's wording, or empty.
	Title, Tool, Question string
	// Chosen is what the model sends, and Fixed what the host adds. Show all of both.
	Chosen, Fixed []Argument
	// App is what the OAuth client calls itself. AppHost is the host name of its metadata document,
	// if it has one. Only AppHost is verified.
	App, AppHost string
	// Key is the name of the API key that made the call, if any.
	Key string
	// Repeats says that the same call was approved and made a few minutes ago.
	Repeats bool
	// Declined says that the user has declined, and can still change their answer.
	Declined bool
}

// Argument is one value that the call sends.
type Argument struct {
	Name string
	// Value is indented JSON, in which every invisible character is escaped. It is
	// empty for text that the host has fixed, which could be a secret.
	Value string
}

func done(word, description string) *page.Problem {
	return &page.Problem{Status: http.StatusOK, Code: "answered", Description: description, Word: word, Done: true}
}

var (
	errApproved = done("approval.approved", "the call is approved")
	errUsed     = done("approval.used", "the approval has been used")
	errEnded    = &page.Problem{
		Status: http.StatusNotFound, Code: "invalid_request", Word: "approval.ended",
		Description: "the request has expired or was withdrawn",
	}
	errOtherUser = &page.Problem{
		Status: http.StatusForbidden, Code: "access_denied", Word: "approval.other_user", Next: page.Switch,
		Description: "the request is for another account",
	}
)

var requestID = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

func (d *Desk) servePage(w http.ResponseWriter, r *http.Request, at site.Site) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, HEAD, POST")
		site.Problem(w, http.StatusMethodNotAllowed, "open this page in a browser")
		return
	}
	id := requestID.FindString(r.URL.Query().Get("request"))
	d.kit.Serve(w, r, at, d.config.Path+"?request="+id, func(v *page.Visit) error {
		request, s, err := d.load(r.Context(), v, id)
		switch {
		case err != nil:
			return err
		case r.Method == http.MethodPost:
			return d.answer(r.Context(), v, request)
		case request.State == Approved:
			return errApproved
		}
		return d.show(r.Context(), v, request, s)
	})
}

// load returns the visitor's own request, if it is still open.
func (d *Desk) load(ctx context.Context, v *page.Visit, id string) (r Request, s shown, err error) {
	r, err = d.config.Store.Approval(ctx, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return r, s, errEnded
	case err != nil:
		return r, s, err
	case r.User != v.User.User || r.Tenant != v.User.Tenant:
		return r, s, errOtherUser
	case r.State == Used:
		return r, s, errUsed
	case !r.isOpen():
		return r, s, errEnded
	}
	if err := json.Unmarshal([]byte(r.Question), &s); err != nil {
		return r, s, err
	}
	if s.Site != v.Site.URL { // another host that shares the store may use this id for another user
		return r, s, errEnded
	}
	return r, s, nil
}

// subject returns what a form's CSRF token is bound to. It includes the state, so that an old tab
// cannot approve a request that was declined since.
func subject(r Request, shownIn State) string { return r.ID + " " + string(shownIn) }

func (d *Desk) answer(ctx context.Context, v *page.Visit, r Request) error {
	shownIn := Pending
	form, err := v.Form(subject(r, shownIn))
	if errors.Is(err, page.ErrForged) {
		shownIn = Declined
		form, err = v.Form(subject(r, shownIn))
	}
	if err != nil {
		return err
	}
	switch form.Get("decision") {
	case "approve":
		err = d.config.Store.ChangeApproval(ctx, r.ID, shownIn, Approved)
	case "decline": // which also takes back an approval that has not been used
		err = d.config.Store.ChangeApproval(ctx, r.ID, r.State, Declined)
	default:
		return page.ErrBadForm
	}
	if err != nil && !errors.Is(err, ErrConflict) {
		return err
	}
	v.Reload(nil) // the page says where the request stands, whichever answer came first
	return nil
}

func (d *Desk) show(ctx context.Context, v *page.Visit, r Request, s shown) error {
	p := Page{
		Frame: v.Frame(), CSRFToken: v.Token(subject(r, r.State)), UserName: r.User,
		Title: s.Title, Tool: s.Tool, Question: s.Text, Repeats: s.Repeats, Declined: r.State == Declined,
	}
	if d.config.Directory != nil {
		account, err := d.config.Directory.Lookup(ctx, r.Tenant, r.User)
		if err != nil {
			return err
		}
		p.UserName = cmp.Or(account.Name, r.User)
	}
	if s.Kind == caller.APIKey {
		p.Key = text.DisplayName(s.Label)
	} else {
		p.App = text.DisplayName(s.Label)
	}
	if client, err := url.Parse(s.Client); err == nil && client.Scheme == "https" {
		p.AppHost = text.Line(client.Host)
	}
	for _, arg := range s.Arguments {
		if arg.Fixed {
			p.Fixed = append(p.Fixed, Argument{arg.Name, arg.Value})
		} else {
			p.Chosen = append(p.Chosen, Argument{arg.Name, indent(arg.Value)})
		}
	}
	return v.Render(http.StatusOK, d.config.Template, p)
}

// indent keeps the escapes as they are.
func indent(compact string) string {
	value := jsontext.Value(compact)
	_ = value.Indent(jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true)) // on an error it stays compact
	return string(value)
}
