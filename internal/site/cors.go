package site

import "net/http"

// AnyOrigin is the [CORS] origin of a route that reads no cookie and that any page may call.
const AnyOrigin = "*"

// CORS lets the scripts of an origin call a route. The route decides which origins it trusts.
type CORS struct {
	Origin  string // as the browser wrote it, or AnyOrigin
	Methods string // like "GET, POST"
	Cookies bool   // whether the scripts may send the user's cookies
}

// Allow sets the CORS headers of the answer to r. The route still answers a preflight itself, with 204.
func (c CORS) Allow(h http.Header, r *http.Request) {
	h.Set("Access-Control-Allow-Origin", c.Origin)
	h.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
	if c.Origin != AnyOrigin {
		h.Add("Vary", "Origin")
	}
	if c.Cookies {
		h.Set("Access-Control-Allow-Credentials", "true")
	}
	if r.Method == http.MethodOptions {
		h.Set("Access-Control-Allow-Methods", c.Methods)
		h["Access-Control-Allow-Headers"] = r.Header["Access-Control-Request-Headers"]
		h.Add("Vary", "Access-Control-Request-Headers")
		h.Set("Access-Control-Max-Age", "7200")
	}
}
