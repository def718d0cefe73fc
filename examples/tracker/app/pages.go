package app

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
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
	mux.Handle("GET /issues/{id}", a.private(show("issue", a.getIssue), readIssues))
	mux.Handle("GET /activity", a.private(show("activity", a.listActivity), readActivity))
	mux.Handle("GET /apps", a.private(a.appsPage))
	mux.Handle("POST /apps/{id}/revoke", a.private(a.revokeApp))
	mux.Handle("GET /keys", a.private(a.keysPage))
	mux.Handle("POST /keys", a.private(a.createKey))
	mux.Handle("POST /keys/{id}/revoke", a.private(a.revokeKey))
}

// public serves a page, or its error as one.
func (a *App) public(p page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := p(w, r); err != nil {
			problem := a.explain(r, err)
			if render(w, r, problem.Status, "error", problem.Detail) != nil {
				http.Error(w, problem.Detail, problem.Status)
			}
		}
	})
}

// private serves a page to a person who has signed in, and never to a key.
func (a *App) private(p page, permissions ...string) http.Handler {
	return a.public(func(w http.ResponseWriter, r *http.Request) error {
		switch id := who(r.Context()); {
		case id.Kind != caller.Session && r.Method == http.MethodPost:
			http.Redirect(w, r, "/login", http.StatusSeeOther)
		case id.Kind != caller.Session:
			http.Redirect(w, r, "/login?return_to="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
		case !id.Can(permissions...):
			return refuse(http.StatusForbidden, "your role does not include this page")
		default:
			return p(w, r)
		}
		return nil
	})
}

// show makes a page of a REST handler.
func show[T any](name string, handle func(*http.Request) (T, error)) page {
	return func(w http.ResponseWriter, r *http.Request) error {
		data, err := handle(r)
		if err != nil {
			return err
		}
		return render(w, r, http.StatusOK, name, data)
	}
}

func render(w http.ResponseWriter, r *http.Request, status int, name string, data any) error {
	var html bytes.Buffer
	err := pages.ExecuteTemplate(&html, name+".html", struct {
		Page   string
		Caller caller.Identity
		Data   any
	}{name, who(r.Context()), data})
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

func (a *App) issuesPage(w http.ResponseWriter, r *http.Request) error {
	list, err := a.listIssues(r)
	if err != nil {
		return err
	}
	next := r.URL.Query()
	next.Set("page", strconv.Itoa(list.NextPage))
	return render(w, r, http.StatusOK, "issues", struct {
		IssueList
		Query, NextURL string
	}{list, r.FormValue("q"), "/?" + next.Encode()})
}
