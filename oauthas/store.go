package oauthas

import (
	"context"
	"errors"
	"time"
)

// A Store keeps what replicas share. Nothing in it can be used as a handle, a
// code or a token.
//
// Every method is atomic and safe for concurrent use, compares strings byte
// for byte, and keeps times to the millisecond. A store never looks at the
// clock: it returns expired records until they are purged. Package storetest
// checks an implementation.
type Store interface {
	// CreateRequest saves a new request.
	CreateRequest(ctx context.Context, r Request) error
	// Request returns the request, or [ErrNotFound].
	Request(ctx context.Context, id string) (Request, error)
	// AnswerRequest deletes the request and saves code, unless that is nil.
	// If the request is gone, it saves nothing and returns [ErrConflict].
	AnswerRequest(ctx context.Context, id string, code *Code) error

	// Code returns the code, spent or not, or [ErrNotFound].
	Code(ctx context.Context, id string) (Code, error)
	// SpendCode marks the code spent and saves session, unless that is nil. If
	// the code is spent or gone, it saves nothing and returns [ErrConflict]; by
	// then the session of the call that spent it must be visible.
	SpendCode(ctx context.Context, id string, session *Session) error

	// Session returns the session, or [ErrNotFound].
	Session(ctx context.Context, id string) (Session, error)
	// Sessions returns a user's sessions, in any order.
	Sessions(ctx context.Context, tenant, user string) ([]Session, error)
	// RotateSession replaces the session's Rotation. It returns [ErrConflict]
	// unless the session exists and its generation is next.Generation - 1.
	RotateSession(ctx context.Context, id string, next Rotation) error
	// TouchSession sets LastUsedAt, and nothing else, if the session exists and
	// its LastUsedAt is zero or no later than stale.
	TouchSession(ctx context.Context, id string, at, stale time.Time) error
	// DeleteSession deletes the session, if it exists.
	DeleteSession(ctx context.Context, id string) error
	// DeleteSessions deletes a user's sessions and codes. A racing SpendCode
	// must not leave a session behind.
	DeleteSessions(ctx context.Context, tenant, user string) error

	// UseAssertion records the id of a client assertion. It returns
	// [ErrConflict] if the id is recorded already.
	UseAssertion(ctx context.Context, id string, expires time.Time) error
	// OpenSession records the id of an identity provider's assertion, as
	// UseAssertion does, and saves session. If the id is recorded already, it
	// saves nothing and returns [ErrConflict]; by then the session of the call
	// that recorded it must be visible.
	OpenSession(ctx context.Context, assertionID string, expires time.Time, session Session) error

	// Purge deletes requests, codes, sessions and assertions that expired
	// before the given time, at most limit of each, and returns how many.
	Purge(ctx context.Context, before time.Time, limit int) (int, error)
}

var (
	// ErrNotFound means that there is no such record.
	ErrNotFound = errors.New("oauthas: not found")
	// ErrConflict means that a [Store] changed nothing, because another call came first.
	ErrConflict = errors.New("oauthas: changed by another request")
)
