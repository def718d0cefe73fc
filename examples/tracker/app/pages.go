package app

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/portico/portico/caller"
)

//go:embed pages
var pageFiles embed.FS

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"when": func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
	"day":  func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
}).ParseFS(pageFiles, "pages/*.html"))

type page func(http.ResponseWriter, *http.Request) error

func (a *App) addPages(mux *http.ServeMux) {
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, pageFiles, "pages/style.css")
	})
	mux.Handle("GET /login", a.public(a.loginPage))
	mux.Handle("POST /login", a.public(a.logIn))
	mux.Handle("POST /logout", a.public(a.logOut))
	mux.Handle("GET /{$}", a.private(a.issuesPage, readIssues))
	mux.Handle("GET /issues/{id}", a.private(a.issuePage, readIssues))
	mux.Handle("GET /activity", a.private(a.activityPage, readActivity))
}

// orNotFoundPage answers with a page when a browser asks for an address that mux does not have.
func (a *App) orNotFoundPage(mux *http.ServeMux) http.Handler {
	notFound := a.public(func(http.ResponseWriter, *http.Request) error {
		return refuse(http.StatusNotFound, "there is no page at this address")
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, pattern := mux.Handler(r)
		if pattern == "" && r.Method == http.MethodGet && !strings.HasPrefix(r.URL.Path, "/api/") {
			notFound.ServeHTTP(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})
}

// public serves a page, or its error as one.
func (a *App) public(p page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := p(w, r); err != nil {
			problem := a.explain(r, err)
			if a.render(w, r, problem.Status, "error", problem) != nil {
				http.Error(w, problem.Detail, problem.Status)
			}
		}
	})
}

// private serves a page to a person who has signed in, and never to a key.
func (a *App) private(p page, permissions ...string) http.Handler {
	return a.public(func(w http.ResponseWriter, r *http.Request) error {
		switch id := who(r.Context()); {
		case id.Kind != caller.Session:
			http.Redirect(w, r, a.base+"/login?return_to="+url.QueryEscape(a.base+r.URL.RequestURI()),
				http.StatusSeeOther)
		case !id.Can(permissions...):
			return refuse(http.StatusForbidden, "your role does not include this page")
		default:
			return p(w, r)
		}
		return nil
	})
}

func (a *App) render(w http.ResponseWriter, r *http.Request, status int, name string, data any) error {
	var html bytes.Buffer
	err := pages.ExecuteTemplate(&html, name+".html", struct {
		Base   string
		Page   string
		Caller caller.Identity
		Data   any
	}{a.base, name, who(r.Context()), data})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src data:; "+
		"form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // fails only if the client has gone
	return nil
}

// links leads to the pages on each side of one in a list. An empty link is not shown.
type links struct{ Previous, Next string }

// linkWith returns r's own address with one parameter changed.
func (a *App) linkWith(r *http.Request, name string, value int64) string {
	query := r.URL.Query()
	query.Set(name, strconv.FormatInt(value, 10))
	return a.base + r.URL.Path + "?" + query.Encode()
}

func (a *App) issuesPage(w http.ResponseWriter, r *http.Request) error {
	list, err := a.listIssues(r)
	if err != nil {
		return err
	}
	var around links
	if list.previousPage > 0 {
		around.Previous = a.linkWith(r, "page", int64(list.previousPage))
	}
	if list.NextPage > 0 {
		around.Next = a.linkWith(r, "page", int64(list.NextPage))
	}
	return a.render(w, r, http.StatusOK, "issues", struct {
		IssueList
		Query string
		Links links
	}{list, r.FormValue("q"), around})
}

func (a *App) issuePage(w http.ResponseWriter, r *http.Request) error {
	issue, err := a.getIssue(r)
	if err != nil {
		return err
	}
	return a.render(w, r, http.StatusOK, "issue", issue)
}

// activityPage pages by id, so that a new entry moves no other from one page to the next.
func (a *App) activityPage(w http.ResponseWriter, r *http.Request) error {
	q, err := readActivityQuery(r)
	if err != nil {
		return err
	}
	entries, err := a.activity(r.Context(), activityQuery{q.issue, q.before, q.limit + 1})
	if err != nil {
		return err
	}
	newest, err := a.newestOfPreviousPage(r.Context(), q)
	if err != nil {
		return err
	}
	var around links
	if newest > 0 {
		around.Previous = a.linkWith(r, "before", newest+1)
	}
	if len(entries) > q.limit {
		entries = entries[:q.limit]
		around.Next = a.linkWith(r, "before", entries[q.limit-1].ID)
	}
	return a.render(w, r, http.StatusOK, "activity", struct {
		Entries []Activity
		Links   links
	}{entries, around})
}
