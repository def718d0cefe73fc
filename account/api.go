package account

import (
	"errors"
	"net/http"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/page"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/oauthas"
)

// An apiCall writes its answer, or returns an error and writes nothing.
type apiCall func(http.ResponseWriter, *http.Request, site.Site, caller.Identity) error

// api serves a call to a browser login at the site's own origin. It needs no CSRF
// token, since each change takes a method or a media type that no form can send.
func (s *Server) api(call apiCall) route {
	return func(w http.ResponseWriter, r *http.Request, at site.Site) {
		w.Header().Set("Cache-Control", "no-store")
		user, err := s.pages.User(r, at)
		if err == nil && r.Method != http.MethodGet && !page.FromOwnPage(r, at, "") {
			err = page.ErrForged
		}
		if err == nil {
			err = call(w, r, at, user)
		}
		if err != nil {
			p := s.pages.Explain(r, err)
			site.Problem(w, p.Status, p.Description)
		}
	}
}

func onlyMethods(w http.ResponseWriter, methods string) error {
	w.Header().Set("Allow", methods)
	return &page.Problem{
		Status: http.StatusMethodNotAllowed, Code: "invalid_request", Description: "this route takes only " + methods,
		Word: "error.bad_form", Next: page.Reopen,
	}
}

func (s *Server) getOverview(w http.ResponseWriter, r *http.Request, at site.Site, user caller.Identity) error {
	if r.Method != http.MethodGet {
		return onlyMethods(w, http.MethodGet)
	}
	o, err := s.overview(r.Context(), at, user)
	if err == nil {
		site.JSON(w, http.StatusOK, o)
	}
	return err
}

func (s *Server) deleteSession(w http.ResponseWriter, r *http.Request, _ site.Site, user caller.Identity) error {
	if r.Method != http.MethodDelete {
		return onlyMethods(w, http.MethodDelete)
	}
	if _, err := s.activeAccount(r.Context(), user); err != nil {
		return err
	}
	err := s.config.OAuth.Revoke(r.Context(), user.Tenant, user.User, r.URL.Query().Get("id"))
	if errors.Is(err, oauthas.ErrNotFound) {
		return &page.Problem{Status: http.StatusNotFound, Description: "no such session"}
	}
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func (s *Server) manageKeys(w http.ResponseWriter, r *http.Request, _ site.Site, user caller.Identity) error {
	r = r.WithContext(inproc.MarkOwnKeysOnly(r.Context()))
	s.config.Keys.Handler(func(*http.Request) (caller.Identity, error) { return user, nil }).ServeHTTP(w, r)
	return nil
}
