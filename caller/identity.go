// Package caller says who is making a request.
//
// An [Authenticator] turns a credential into an [Identity], which travels in
// the request's context. A tool call reaches the host's handlers with that
// context, so the host's authentication needs one more branch:
//
//	if id, ok := caller.FromContext(r.Context()); ok {
//		// The request is already authenticated as id.User.
//	}
//
// That is safe because a request from the network cannot set a context value.
package caller

import "slices"

// Kind is the kind of credential behind an [Identity].
type Kind string

// The kinds of credential.
const (
	Session   Kind = "session"    // a login: a person signed in to the host with a browser
	HostToken Kind = "host_token" // a token that the host issues and checks
	OAuth     Kind = "oauth"      // an OAuth access token
	APIKey    Kind = "api_key"    // a key from package apikey
	Anonymous Kind = "anonymous"  // no credential, on a server that allows that
)

// All is the permission that includes every other.
const All = "*"

// Identity is an authenticated caller. The zero value has no permissions and cannot write.
type Identity struct {
	// Kind is the kind of credential. If an Authenticator leaves it empty, it
	// is set to [HostToken].
	Kind Kind
	// User is the host's id for the user. It is empty for a service key.
	User string
	// Tenant is the host's id for the tenant, if it has tenants.
	Tenant string
	// Client is the id of the OAuth client that acts for the user, if any.
	Client string
	// Session is the short id of the OAuth session, if any, as its user sees it
	// among their connected apps. It tells apart two sessions of one client.
	Session string
	// Key is the id of the API key, if any. It is not the key itself.
	Key string
	// Label is the name of the client or key, for an activity log. A client
	// chooses its own name, so show it as text and base no decision on it.
	Label string
	// Permissions is what the caller may do now. [All] includes everything.
	Permissions []string
	// CanWrite lets the caller use tools that change something.
	CanWrite bool
	// Narrowed says that the credential was limited to some permissions. Such a
	// caller cannot reach the API through a tool that names no permission,
	// because an API that looks only at User would let it do all that the user
	// may do.
	Narrowed bool
	// StepUp is for a caller that cannot write. It lists all the OAuth scopes
	// that writing would take, including those already held. If it is set,
	// write tools stay listed, and calling one asks the client to sign in again
	// with these scopes.
	StepUp []string
	// Forward names the headers that hold the host's own credential, which a
	// tool call copies to the inner request. [Forward] sets it. It is ignored if
	// Kind is OAuth or APIKey.
	Forward []string
}

// Can reports whether the caller holds every one of the permissions.
func (id Identity) Can(permissions ...string) bool {
	return len(id.Missing(permissions...)) == 0
}

// Missing returns those of the permissions that the caller does not hold.
func (id Identity) Missing(permissions ...string) []string {
	if len(permissions) == 0 || slices.Contains(id.Permissions, All) {
		return nil
	}
	var missing []string
	for _, p := range permissions {
		if !slices.Contains(id.Permissions, p) {
			missing = append(missing, p)
		}
	}
	return missing
}
