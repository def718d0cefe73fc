package apikey

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"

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
//	DELETE ?id=ID   revokes a key, and answers 204
//
// signedIn is as for oauthas: it returns the zero Identity for nobody, and Kind
// caller.Session for a browser login. Requests from other origins are refused.
func (m *Manager) Handler(signedIn func(*http.Request) (caller.Identity, error)) http.Handler {
	return http.NewCrossOriginProtection().Handler(Deny(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		id, err := signedIn(r)
		switch {
		case err != nil:
		case caller.Delegated(r.Context()) || inproc.HasDelegatedToken(r.Header):
			err = fmt.Errorf("%w: API keys are managed from a browser session", ErrForbidden)
		case id.User == "":
			site.Problem(w, http.StatusUnauthorized, "nobody is signed in")
			return
		default:
			err = m.answer(caller.NewContext(r.Context(), id), w, r)
		}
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

// answer writes a success, or returns an error and writes nothing.
func (m *Manager) answer(ctx context.Context, w http.ResponseWriter, r *http.Request) (err error) {
	var reply struct {
		Keys  []Key  `json:"keys,omitzero"`
		Token string `json:"token,omitzero"`
		Key   Key    `json:"key,omitzero"`
	}
	status := http.StatusOK
	switch r.Method {
	case http.MethodGet:
		reply.Keys, err = m.List(ctx)
	case http.MethodPost:
		var spec Spec
		if spec, err = readSpec(w, r); err == nil {
			status = http.StatusCreated
			reply.Token, reply.Key, err = m.Create(ctx, spec)
		}
	case http.MethodDelete:
		if err = m.Revoke(ctx, r.URL.Query().Get("id")); err == nil {
			w.WriteHeader(http.StatusNoContent)
		}
		return err
	default:
		w.Header().Set("Allow", "GET, POST, DELETE")
		site.Problem(w, http.StatusMethodNotAllowed, "this route takes GET, POST and DELETE")
		return nil
	}
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(reply) // fails only if the client has gone
	}
	return err
}

// readSpec refuses an unknown member, since a misspelt limit would widen the key.
func readSpec(w http.ResponseWriter, r *http.Request) (spec Spec, _ error) {
	// No form on another site can send this type.
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return spec, fmt.Errorf("%w: send application/json", ErrInvalid)
	}
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxSpecBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&spec); err != nil {
		return spec, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return spec, nil
}
