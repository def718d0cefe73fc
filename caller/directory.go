package caller

import "context"

// A Directory is how the host tells Portico whether a user is active in a
// tenant, and what they may do now. No token or key grants more than the
// Directory does.
type Directory interface {
	// Lookup returns the user's account. A user who is unknown, disabled or not
	// in the tenant gets the zero Account and no error. An error means that the
	// answer is not known, and the request gets 503.
	Lookup(ctx context.Context, tenant, user string) (Account, error)
}

// Account is what a [Directory] knows of a user.
type Account struct {
	// Active says that the user may use the product now.
	Active bool
	// Name is what the consent, approval and account pages call the user. Default: the user's id.
	Name string
	// Permissions is what the user may do now. [All] includes everything.
	Permissions []string
}

// DirectoryFunc turns a function into a [Directory].
type DirectoryFunc func(ctx context.Context, tenant, user string) (Account, error)

// Lookup calls f.
func (f DirectoryFunc) Lookup(ctx context.Context, tenant, user string) (Account, error) {
	return f(ctx, tenant, user)
}
