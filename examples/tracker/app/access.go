package app

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/oauthas"
)

// These pages let a user see what can act for them, and stop it.

func (a *App) appsPage(w http.ResponseWriter, r *http.Request) error {
	sessions, err := a.OAuth().Sessions(r.Context(), "", who(r.Context()).User)
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "apps", struct {
		Sessions []oauthas.SessionInfo
		URL      string
	}{sessions, a.URL})
}

func (a *App) revokeApp(w http.ResponseWriter, r *http.Request) error {
	err := a.OAuth().Revoke(r.Context(), "", who(r.Context()).User, r.PathValue("id"))
	if errors.Is(err, oauthas.ErrNotFound) {
		return refuse(http.StatusNotFound, "that app is not connected to your account")
	}
	if err != nil {
		return err
	}
	http.Redirect(w, r, "/apps", http.StatusSeeOther)
	return nil
}

func (a *App) keysPage(w http.ResponseWriter, r *http.Request) error { return a.showKeys(w, r, "") }

func (a *App) showKeys(w http.ResponseWriter, r *http.Request, created string) error {
	keys, err := a.Keys().List(r.Context())
	// A key that was just made is shown whatever else fails, since it cannot be had again.
	if err != nil && created == "" {
		return err
	}
	return render(w, r, http.StatusOK, "keys", struct {
		Keys    []apikey.Key
		Created string
	}{keys, created})
}

func (a *App) createKey(w http.ResponseWriter, r *http.Request) error {
	spec := apikey.Spec{
		Name: r.PostFormValue("name"), Permissions: r.PostForm["permission"], ReadOnly: r.PostForm.Has("read_only"),
	}
	if life := r.PostFormValue("days"); life != "" {
		days, err := strconv.ParseUint(life, 10, 16)
		if err != nil {
			return invalid("a key's life is a number of days")
		}
		spec.ExpiresAt = time.Now().AddDate(0, 0, int(days))
	}
	token, _, err := a.Keys().Create(r.Context(), spec)
	if err != nil {
		return keyRefusal(err)
	}
	return a.showKeys(w, r, token)
}

func (a *App) revokeKey(w http.ResponseWriter, r *http.Request) error {
	if err := a.Keys().Revoke(r.Context(), r.PathValue("id")); err != nil {
		return keyRefusal(err)
	}
	http.Redirect(w, r, "/keys", http.StatusSeeOther)
	return nil
}

// keyRefusal lets the user see the errors that package apikey words for them.
func keyRefusal(err error) error {
	status := apikey.HTTPStatus(err)
	switch {
	case errors.Is(err, apikey.ErrCacheUnreachable):
		return refuse(status, "%v", apikey.ErrCacheUnreachable)
	case status < http.StatusInternalServerError:
		return refuse(status, "%v", err)
	}
	return err
}
