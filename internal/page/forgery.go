package page

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

const (
	maxFormBytes = 64 << 10
	// A cookie's secret is at least as long as rand.Text makes it.
	minSecretLength = 26
)

// A Mark is a cookie that holds a secret of one browser.
type Mark struct {
	Name string
	// Lasts is how long the cookie lasts. Default: until the browser closes.
	Lasts time.Duration
}

// formMark is the mark behind [Visit.Token].
var formMark = Mark{Name: "portico_page"}

// scope returns the start of the cookie's name, and its path. __Host- keeps a sibling domain from planting the
// cookie, and browsers accept it only with the path /, which covers a site under any path.
func (m Mark) scope(at site.Site) (prefix, path string) {
	if at.Scheme == "https" {
		return "__Host-" + m.Name + "_", "/"
	}
	return m.Name + "_", Link(at, "/")
}

// Cookies returns the browser's marks. Tabs that were opened at once each make one.
func (m Mark) Cookies(r *http.Request, at site.Site) (cookies []*http.Cookie) {
	prefix, _ := m.scope(at)
	for _, c := range r.Cookies() {
		if strings.HasPrefix(c.Name, prefix) && len(c.Value) >= minSecretLength {
			cookies = append(cookies, c)
		}
	}
	return cookies
}

// Set sets or renews the cookie, and returns its secret. A new one gets a name of
// its own, so that two tabs opened at once do not overwrite each other's.
func (m Mark) Set(w http.ResponseWriter, r *http.Request, at site.Site) string {
	prefix, path := m.scope(at)
	name, secret := prefix+rand.Text()[:6], rand.Text()
	if cookies := m.Cookies(r, at); len(cookies) > 0 {
		name, secret = cookies[0].Name, cookies[0].Value
	}
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: secret, Path: path, MaxAge: int(m.Lasts.Seconds()),
		Secure: at.Scheme == "https", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
	return secret
}

// Token returns the CSRF token of a page about subject that is shown to user, in the browser that has the
// secret. Its first half is bound to the page, and its second half to the user.
func Token(secret, subject string, user caller.Identity) string {
	half := func(parts ...string) string {
		sum := sha256.Sum256(fmt.Appendf(nil, "csrf %q", parts))
		return base64.RawURLEncoding.EncodeToString(sum[:18])
	}
	return half(secret, subject) + "." + half(secret, subject, user.Tenant, user.User)
}

// CheckToken compares the token that was sent with the one that [Token] gives now.
// It returns nil, [ErrUserChanged] or [ErrForged].
func CheckToken(sent, want string) error {
	sentPage, _, _ := strings.Cut(sent, ".")
	wantPage, _, _ := strings.Cut(want, ".")
	switch {
	case subtle.ConstantTimeCompare([]byte(sent), []byte(want)) == 1:
		return nil
	case subtle.ConstantTimeCompare([]byte(sentPage), []byte(wantPage)) == 1:
		return ErrUserChanged
	}
	return ErrForged
}

// FromOwnPage reports whether a browser sent r from the site, or from the origin of frontEnd, which may be
// empty. http.CrossOriginProtection would compare Origin with the Host header, which a proxy may have
// rewritten.
func FromOwnPage(r *http.Request, at site.Site, frontEnd string) bool {
	from, fetchSite := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	if from == "" || from == "null" {
		return fetchSite == "same-origin" || (from == "" && fetchSite == "")
	}
	return from == at.Origin || from == OriginOf(frontEnd)
}

// Token returns the value of csrf_token for the page's forms. It holds only in this browser, for this user and
// for the subject, such as the id of what the page asks about. Call it once for a page.
func (v *Visit) Token(subject string) string {
	return Token(formMark.Set(v.w, v.r, v.Site), subject, v.User)
}

// Form returns the posted form, if it came from a page that [Visit.Token] made for the same subject.
func (v *Visit) Form(subject string) (url.Values, error) {
	if v.r.Method != http.MethodPost || !FromOwnPage(v.r, v.Site, "") {
		return nil, ErrForged
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxFormBytes)
	if err := v.r.ParseForm(); err != nil {
		return nil, ErrBadForm
	}
	var err error = ErrForged
	for _, c := range formMark.Cookies(v.r, v.Site) {
		err = CheckToken(v.r.PostForm.Get("csrf_token"), Token(c.Value, subject, v.User))
		if err == nil {
			return v.r.PostForm, nil
		}
		if errors.Is(err, ErrUserChanged) {
			break
		}
	}
	return nil, err
}
