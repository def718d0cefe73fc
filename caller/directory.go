package caller

import "context"

// A Directory is the host's one answer to "is this user active in this tenant,
// and what may they do now?". No token or key grants more than it says.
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
	// Name is how the consent page names the user. Default: the user's id.
	Name string
	// Permissions is what the user may do now. [All] includes everything.
	Permissions []string
}

// DirectoryFunc is a function that is a [Directory].
type DirectoryFunc func(ctx context.Context, tenant, user string) (Account, error)

// Lookup calls f.
func (f DirectoryFunc) Lookup(ctx context.Context, tenant, user string) (Account, error) {
	return f(ctx, tenant, user)
}
