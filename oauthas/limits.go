package oauthas

import (
	"context"
	"errors"
	"math"
	"net/http"

	"github.com/portico/portico/internal/site"
)

// All addresses together may make crowd times as many requests as one address. An attacker can get many addresses,
// so this total is what bounds the rows and fetches that strangers can cause.
const crowd = 20

// limit counts one event against key's allowance for a minute.
func (s *Server) limit(ctx context.Context, key string, perMinute int) error {
	if wait, ok := s.config.Limiter.Allow(ctx, "oauth:"+key, float64(perMinute)/60, perMinute); !ok {
		return &refusal{
			status: http.StatusTooManyRequests, code: "temporarily_unavailable",
			description: "there have been too many requests; wait a moment and try again", retryAfter: wait,
		}
	}
	return nil
}

// limitAddress applies a limit to the caller's address. It logs a warning if
// that address looks like a proxy's, because all users behind the proxy would
// share one allowance.
func (s *Server) limitAddress(r *http.Request, name string, perMinute int) error {
	from := s.proxies.Of(r)
	err := s.limit(r.Context(), name+":"+from.Bucket(), perMinute)
	if from.Forwarded {
		s.proxyAdvice.Do(func() {
			s.config.Logger.WarnContext(r.Context(), "oauthas: a forwarded request came from an address that is not "+
				"in Config.TrustedProxies; if it is your proxy, add it, or all its users share one rate limit",
				"address", from.Addr)
		})
	}
	if err != nil && (from.Addr.IsPrivate() || from.Addr.IsLoopback()) {
		s.sharedAdvice.Do(func() {
			s.config.Logger.ErrorContext(r.Context(), "oauthas: a private address has reached its rate limit; if it "+
				"is your proxy, have it set X-Forwarded-For, and list it in Config.TrustedProxies",
				"address", from.Addr)
		})
	}
	return err
}

// limitAuthorize counts an authorization request. A user who is signed in has
// an allowance to fall back on, so neither a shared address nor a flood locks them out.
func (s *Server) limitAuthorize(r *http.Request, at site.Site) error {
	ctx, perMinute := r.Context(), s.config.Limits.Authorize
	limited := s.limitAddress(r, "authorize", perMinute)
	if limited == nil { // so that one address cannot use up the crowd's allowance
		limited = s.limit(ctx, "authorize-all", min(perMinute, math.MaxInt/crowd)*crowd)
		if limited == nil {
			return nil
		}
		s.crowdAdvice.Do(func() {
			s.config.Logger.ErrorContext(ctx, "oauthas: all addresses together have reached the limit on "+
				"authorization requests, so only users who are signed in get through; "+
				"if this is no flood, raise Config.Limits.Authorize")
		})
	}
	if user, err := s.pages.User(r, at); err == nil {
		return s.limit(ctx, "authorize-user:"+digest(user.Tenant)+user.User, perMinute)
	}
	return limited
}

// countingFailures limits e's refusals by address. It checks the limit only
// after e has run, because cloud clients share addresses and a valid request
// must succeed.
func (s *Server) countingFailures(e endpoint) endpoint {
	return func(w http.ResponseWriter, r *http.Request, at site.Site) error {
		err := e(w, r, at)
		if refused, ok := errors.AsType[*refusal](err); ok && refused.status < http.StatusTooManyRequests {
			if limited := s.limitAddress(r, "failures", s.config.Limits.Failures); limited != nil {
				return limited
			}
		}
		return err
	}
}
