package app

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/oauthas"
)

const (
	sessionCookie = "tracker_session"
	sessionLife   = 7 * 24 * time.Hour
)

// signedIn returns the user whose cookie r carries, or the zero Identity.
func (a *App) signedIn(r *http.Request) (caller.Identity, error) {
	var user, role string
	err := sql.ErrNoRows
	if id := sessionID(r); id != "" {
		err = a.db.QueryRowContext(r.Context(), `SELECT name, role FROM sessions JOIN users ON name = user_name
			WHERE id = $1 AND expires_at > $2 AND active`, id, time.Now().Unix()).Scan(&user, &role)
	}
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return caller.Identity{}, nil
	case err != nil:
		return caller.Identity{}, err
	}
	return caller.Identity{Kind: caller.Session, User: user, Permissions: roles[role], CanWrite: true}, nil
}

// loadSession is the tracker's own authentication.
func (a *App) loadSession(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The one branch that Portico asks for: a tool call or a key has its identity already.
		if _, ok := caller.FromContext(r.Context()); ok {
			next.ServeHTTP(w, r)
			return
		}
		id, err := a.signedIn(r)
		if err != nil {
			a.writeProblem(w, r, err)
			return
		}
		if id.User != "" {
			r = r.WithContext(caller.NewContext(r.Context(), id))
		}
		next.ServeHTTP(w, r)
	})
}

type loginForm struct {
	User, ReturnTo string
	Wrong          bool
}

func (a *App) loginPage(w http.ResponseWriter, r *http.Request) error {
	return a.render(w, r, http.StatusOK, "login", loginForm{ReturnTo: r.FormValue("return_to")})
}

// logIn does not slow guessing down, because every password is 130 random bits.
// Limit attempts before you let people choose their own.
func (a *App) logIn(w http.ResponseWriter, r *http.Request) error {
	form := loginForm{User: r.PostFormValue("user"), ReturnTo: r.PostFormValue("return_to"), Wrong: true}
	user, password := strings.ToLower(strings.TrimSpace(form.User)), strings.TrimSpace(r.PostFormValue("password"))
	var hash []byte
	err := a.db.QueryRowContext(r.Context(), `SELECT password FROM users WHERE name = $1 AND active`, user).Scan(&hash)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if bcrypt.CompareHashAndPassword(hash, []byte(password)) != nil {
		return a.render(w, r, http.StatusForbidden, "login", form)
	}

	if err := a.endSession(r); err != nil {
		return err
	}
	token := rand.Text()
	_, err = a.db.ExecContext(r.Context(), `INSERT INTO sessions (id, user_name, expires_at) VALUES ($1, $2, $3)`,
		hashToken(token), user, time.Now().Add(sessionLife).Unix())
	if err != nil {
		return err
	}
	a.setCookie(w, token, sessionLife)
	back := oauthas.ReturnURL(form.ReturnTo)
	if !strings.HasPrefix(back, a.base+"/") {
		back = a.base + "/"
	}
	http.Redirect(w, r, back, http.StatusSeeOther)
	return nil
}

func (a *App) logOut(w http.ResponseWriter, r *http.Request) error {
	if err := a.endSession(r); err != nil {
		return err
	}
	a.setCookie(w, "", -time.Second)
	http.Redirect(w, r, a.base+"/login", http.StatusSeeOther)
	return nil
}

// endSession ends r's login, and deletes the logins that have expired.
func (a *App) endSession(r *http.Request) error {
	_, err := a.db.ExecContext(r.Context(), `DELETE FROM sessions WHERE id = $1 OR expires_at < $2`,
		sessionID(r), time.Now().Unix())
	return err
}

func (a *App) setCookie(w http.ResponseWriter, token string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: sessionCookie, Value: token, Path: a.base + "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: strings.HasPrefix(a.URL, "https:"),
		SameSite: http.SameSiteLaxMode, // Strict would hide it from the consent page, which an app links to
	})
}

func sessionID(r *http.Request) string {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return ""
	}
	return hashToken(cookie.Value)
}

func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
