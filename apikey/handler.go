package apikey

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/site"
)

const maxSpecBytes = 64 << 10

// Handler lets the host's own pages manage the keys of the user who is signed in,
// through one route:
//
//	GET             answers {"keys": [Key]}
//	POST with Spec  answers 201 and {"token": "ptk_...", "key": Key}
//	DELETE ?id=ID   revokes a key, and answers 204; with &forget=true it deletes the record too
//
// signedIn works like oauthas.Config.SignedIn: it returns the zero Identity if
// nobody is signed in, and one of Kind caller.Session for a login. Requests
// from other origins are refused.
func (m *Manager) Handler(signedIn func(*http.Request) (caller.Identity, error)) http.Handler {
	return http.NewCrossOriginProtection().Handler(Deny(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		err := m.answer(w, r, signedIn)
		if err == nil {
			return
		}
		status, reason := HTTPStatus(err), err.Error()
		if status == http.StatusServiceUnavailable && !errors.Is(err, ErrCacheUnreachable) {
			m.log.ErrorContext(r.Context(), "API keys could not be managed", "error", err)
			reason = "API keys cannot be managed just now; try again"
		}
		site.Problem(w, status, reason)
	})))
}

// answer writes a reply, or returns an error and writes nothing.
func (m *Manager) answer(
	w http.ResponseWriter, r *http.Request, signedIn func(*http.Request) (caller.Identity, error),
) error {
	id, err := signedIn(r)
	if _, refused := errors.AsType[*caller.RefusedError](err); refused || errors.Is(err, caller.ErrNotMine) {
		id, err = caller.Identity{}, nil // an Authenticator's ways to say nobody
	}
	if err != nil {
		return err
	}
	if caller.Delegated(r.Context()) || inproc.HasDelegatedToken(r.Header) {
		return fmt.Errorf("%w: API keys are managed from a browser login", ErrForbidden)
	}
	if id.User == "" {
		site.Problem(w, http.StatusUnauthorized, "nobody is signed in")
		return nil
	}
	ctx := caller.NewContext(r.Context(), id)
	switch r.Method {
	case http.MethodGet:
		return m.serveList(ctx, w)
	case http.MethodPost:
		return m.serveCreate(ctx, w, r)
	case http.MethodDelete:
		return m.serveEnd(ctx, w, r.URL.Query())
	}
	w.Header().Set("Allow", "GET, POST, DELETE")
	site.Problem(w, http.StatusMethodNotAllowed, "this route takes GET, POST and DELETE")
	return nil
}

func (m *Manager) serveList(ctx context.Context, w http.ResponseWriter) error {
	keys, err := m.List(ctx)
	if err != nil {
		return err
	}
	site.JSON(w, http.StatusOK, map[string][]Key{"keys": keys})
	return nil
}

func (m *Manager) serveCreate(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
	// No form on another site can send this type.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return fmt.Errorf("%w: send application/json", ErrInvalid)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxSpecBytes))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	// Ignoring a misspelt or repeated limit would give the key more access, so both are refused.
	var spec Spec
	err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &spec, json.RejectUnknownMembers(true))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if spec.Service && inproc.OwnKeysOnly(ctx) {
		return fmt.Errorf("%w: this route makes only the user's own keys, and no service key", ErrForbidden)
	}
	token, key, err := m.Create(ctx, spec)
	if err != nil {
		return err
	}
	site.JSON(w, http.StatusCreated, struct {
		Token string `json:"token"`
		Key   Key    `json:"key"`
	}{token, key})
	return nil
}

func (m *Manager) serveEnd(ctx context.Context, w http.ResponseWriter, query url.Values) error {
	end := m.Revoke
	if query.Get("forget") == "true" {
		end = m.Delete
	}
	if err := end(ctx, query.Get("id")); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
