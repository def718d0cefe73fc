package apikey

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Errors of the methods that manage keys, for [errors.Is]. The text of an error
// that matches one of them is fit to show to the user.
var (
	// ErrForbidden means that the caller may not do this.
	ErrForbidden = errors.New("not allowed")
	// ErrInvalid means that the [Spec] is wrong.
	ErrInvalid = errors.New("the API key cannot be created")
	// ErrTooMany means that the user has reached the limit on keys. It also matches ErrInvalid.
	ErrTooMany = fmt.Errorf("%w: a user can have %d keys, revoked ones included: delete some",
		ErrInvalid, maxKeysPerUser)
	// ErrRepeated means that a [Spec] with the same RequestID has made a key already.
	ErrRepeated = errors.New("this request has made its API key already, and the key cannot be shown again")
	// ErrNotFound means that there is no such key, or that it is somebody else's.
	ErrNotFound = errors.New("no such API key")
	// ErrCacheUnreachable means that the store has the change but the cache does
	// not. Replicas that reach the cache may accept the key until its entry is
	// removed or expires. The call can be repeated.
	ErrCacheUnreachable = errors.New(
		"the change is saved, but the cache could not be reached, so the API key may work a little longer; try again")
)

// SpecError says which fields of a [Spec] are wrong. It matches [ErrInvalid].
type SpecError struct {
	// Fields has the JSON names of the wrong fields: "name", "permissions" or "expires_at".
	Fields []string
	fixes  []string
}

func (e *SpecError) Error() string { return ErrInvalid.Error() + ": " + strings.Join(e.fixes, "; ") }
func (e *SpecError) Unwrap() error { return ErrInvalid }

// HTTPStatus returns the HTTP status for a non-nil error from a method that
// manages keys: 400, 403, 404, 409, or 503 for an outage.
func HTTPStatus(err error) int {
	switch {
	case errors.Is(err, ErrInvalid):
		return http.StatusBadRequest
	case errors.Is(err, ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, ErrRepeated):
		return http.StatusConflict
	}
	return http.StatusServiceUnavailable
}
