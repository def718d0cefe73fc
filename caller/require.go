package caller

import (
	"net/http"
	"strings"

	"github.com/portico/portico/internal/site"
)

// Require returns middleware that lets a request through only if its context
// carries an [Identity] with all of the permissions. It answers 401 without an
// identity, and 403, naming what is missing, without a permission.
func Require(permissions ...string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			id, ok := FromContext(r.Context())
			if !ok {
				w.Header().Set("WWW-Authenticate", "Bearer")
				site.Problem(w, http.StatusUnauthorized, "authentication is required")
				return
			}
			if missing := id.Missing(permissions...); len(missing) > 0 {
				site.Problem(w, http.StatusForbidden, "missing permission: "+strings.Join(missing, ", "))
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}
