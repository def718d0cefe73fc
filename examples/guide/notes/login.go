package notes

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"io"
	"net/http"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/oauthas"
)

type userKey struct{}

func userOf(r *http.Request) string {
	user, _ := r.Context().Value(userKey{}).(string)
	return user
}

func (a *App) requireUser(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user := a.userOfCookie(r)
		if id, ok := caller.FromContext(r.Context()); ok { // the new branch
			user = id.User
		}
		if user == "" {
			http.Error(w, "log in first", http.StatusUnauthorized)
			return
		}
		next(w, r.WithContext(context.WithValue(r.Context(), userKey{}, user)))
	})
}

// userOfCookie returns the user who is logged in, or "".
func (a *App) userOfCookie(r *http.Request) string {
	cookie, err := r.Cookie("login")
	if err != nil {
		return ""
	}
	found, _ := a.logins.Load(cookie.Value)
	user, _ := found.(string)
	return user
}

// SignedIn says who is logged in. It returns the zero Identity for nobody.
func (a *App) SignedIn(r *http.Request) (caller.Identity, error) {
	user := a.userOfCookie(r)
	if user == "" {
		return caller.Identity{}, nil
	}
	return caller.Identity{Kind: caller.Session, User: user}, nil
}

// Lookup says whether a user may still use the application. It makes App a caller.Directory.
func (a *App) Lookup(_ context.Context, _, user string) (caller.Account, error) {
	name, ok := names[user]
	return caller.Account{Active: ok, Name: name}, nil
}

var names = map[string]string{"ada": "Ada", "bob": "Bob"}

// showLogin has a form with no action, so the browser posts it to the same URL, return_to included.
func (a *App) showLogin(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, `<!doctype html><title>Log in</title><form method="post">
<label>User <input name="user"></label> <label>Password <input name="password" type="password"></label>
<button>Log in</button></form>`)
}

func (a *App) logIn(w http.ResponseWriter, r *http.Request) {
	user, password := r.PostFormValue("user"), r.PostFormValue("password")
	if names[user] == "" || password == "" || subtle.ConstantTimeCompare([]byte(password), []byte(a.password)) != 1 {
		http.Error(w, "the user or the password is wrong", http.StatusUnauthorized)
		return
	}
	value := rand.Text()
	a.logins.Store(value, user)
	http.SetCookie(w, &http.Cookie{
		Name: "login", Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	})
	http.Redirect(w, r, oauthas.ReturnURL(r.FormValue("return_to")), http.StatusSeeOther)
}
