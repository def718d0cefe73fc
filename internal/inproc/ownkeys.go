package inproc

import "context"

type ownKeysKey struct{}

// MarkOwnKeysOnly marks a request to the account page, where even an administrator
// manages only the keys that the page lists: their own.
func MarkOwnKeysOnly(ctx context.Context) context.Context {
	return context.WithValue(ctx, ownKeysKey{}, true)
}

// OwnKeysOnly reports whether ctx has the mark.
func OwnKeysOnly(ctx context.Context) bool { return ctx.Value(ownKeysKey{}) != nil }
