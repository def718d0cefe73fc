package account

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/site"
)

const (
	defaultDays = "90"
	never       = "never"
)

// KeyForm is the form for a new key: empty, or as it was sent if it had errors.
type KeyForm struct {
	// RequestID is the value of the form field "create_key". It ensures that the form makes only
	// one key, however often it is sent.
	RequestID string
	// Name is the form field "name".
	Name string
	// Write says that the form field "access" is "write". Otherwise the key is read-only.
	Write bool
	// Limited says that the form field "scope" is not "all". The key then has only Permissions.
	Limited bool
	// Permissions holds the values of the form field "permission".
	Permissions []string
	// Days is the form field "days": the number of days until the key expires, or "never".
	Days string
	// Errors has an entry for each of "name", "permissions", "days" and "form" that is wrong. Its
	// value is the key of the message in package words.
	Errors map[string]string
}

// Lifetimes returns the values of days that the built-in page offers.
func (KeyForm) Lifetimes() []string { return []string{"7", "30", defaultDays, "365", never} }

// Has reports whether the permission is ticked.
func (f KeyForm) Has(permission string) bool { return slices.Contains(f.Permissions, permission) }

// readKeyForm reads a missing field as the choice that grants less.
func readKeyForm(form url.Values) KeyForm {
	return KeyForm{
		RequestID: form.Get("create_key"), Name: form.Get("name"), Write: form.Get("access") == "write",
		Limited: form.Get("scope") != "all", Permissions: form["permission"], Days: form.Get("days"),
	}
}

// spec returns what the form asks for. It leaves wrong values wrong, so that the manager reports them all at once.
func (f KeyForm) spec(offered []string) apikey.Spec {
	spec := apikey.Spec{RequestID: f.RequestID, Name: f.Name, ReadOnly: !f.Write, Permissions: f.Permissions}
	if slices.ContainsFunc(f.Permissions, func(p string) bool { return !slices.Contains(offered, p) }) {
		spec.Permissions = nil
	}
	if !f.Limited {
		spec.Permissions = []string{caller.All}
	}
	if f.Days != never {
		spec.ExpiresAt = time.Now()
	}
	if days, err := strconv.ParseUint(f.Days, 10, 16); err == nil {
		spec.ExpiresAt = spec.ExpiresAt.AddDate(0, 0, int(days))
	}
	return spec
}

func (s *Server) createKey(ctx context.Context, at site.Site, p *Page, sent url.Values) (int, error) {
	form := readKeyForm(sent)
	token, key, err := s.config.Keys.Create(ctx, form.spec(p.Permissions))
	form.Errors = formErrors(err)
	switch {
	case len(form.Errors) > 0:
		p.Form, p.Notice = form, &Notice{Word: "account.key_refused"}
		return http.StatusBadRequest, nil
	case errors.Is(err, apikey.ErrRepeated):
		p.Notice = &Notice{Word: "account.key_repeated", Name: key.Name, ID: key.Masked}
	case err != nil:
		return 0, err
	default:
		p.Notice = &Notice{Word: "account.key_made", Name: key.Name, ID: key.Masked, Done: true}
		p.NewKey, p.Setups = token, s.setups(at, token)
	}
	if p.findKey(key.ID) < 0 {
		p.Keys = slices.Insert(p.Keys, 0, key)
	}
	return http.StatusOK, nil
}

// formErrors puts an error of Create in the form's words. It returns none for an error that is not the form's.
func formErrors(err error) map[string]string {
	if errors.Is(err, apikey.ErrTooMany) {
		return map[string]string{"form": "account.form_full"}
	}
	wrong, ok := errors.AsType[*apikey.SpecError](err)
	if !ok {
		return nil
	}
	words := map[string]string{}
	for _, field := range wrong.Fields {
		if field == "expires_at" {
			field = "days"
		}
		words[field] = "account.form_" + field + "_error"
	}
	return words
}
