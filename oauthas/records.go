package oauthas

import (
	"encoding/json"
	"time"
)

// ClientKind says how a client became known.
type ClientKind string

// The ways in which a client becomes known.
const (
	DocumentClient      ClientKind = "document"      // its id is the URL of its metadata
	PreregisteredClient ClientKind = "preregistered" // it is in Config.Clients
	RegisteredClient    ClientKind = "registered"    // it registered itself, so nothing vouches for it
)

// Client is what was known of a client when it asked for access.
type Client struct {
	ID   string     `json:"id"`
	Kind ClientKind `json:"kind"`
	// Name is the client's own claim, without characters that could disguise it.
	Name string `json:"name,omitempty"`
	// Host is the host name at which a [DocumentClient] keeps its metadata. It is what identifies
	// the client.
	Host string `json:"host,omitempty"`
	// Public says that the client need not authenticate.
	Public bool `json:"public,omitempty"`
	// JWKSURI or JWKS gives the keys of a client that signs assertions.
	JWKSURI string          `json:"jwks_uri,omitempty"`
	JWKS    json.RawMessage `json:"jwks,omitempty"`
}

// Access is how much a client asked for or was given.
type Access string

// The levels of access.
const (
	// ReadWrite is both scopes, mcp:read and mcp:write.
	ReadWrite Access = "write"
	// Read is the read scope, for a client that asked for no more. It may ask again.
	Read Access = "read"
	// ReadOnly is the read scope by the user's choice. The client is not prompted to ask again.
	ReadOnly Access = "read_only"
)

// Grant says who lets which client do what, and where.
type Grant struct {
	Tenant string
	// User is empty in a stored [Request].
	User   string
	Client Client
	// Resource is the canonical URL of the MCP endpoint.
	Resource string
	Access   Access
	// Provider is the issuer of the identity provider that vouched for the user.
	// It is empty if the user gave consent, and so in every [Request] and [Code].
	Provider string
}

// Request is an authorization request that awaits the user's answer.
type Request struct {
	// ID is the hash of the request's handle.
	ID string
	Grant
	RedirectURI string
	State       string
	// Challenge is the PKCE challenge, by S256.
	Challenge string
	// Browser is the hash of a cookie in the browser that began the request.
	Browser   string
	ExpiresAt time.Time
}

// Code is an approved request.
type Code struct {
	// ID is the hash of the code.
	ID string
	Grant
	RedirectURI string
	Challenge   string
	// SessionID is the id of the session that the code opens.
	SessionID string
	Spent     bool
	ExpiresAt time.Time
}

// Session is one connection of a client to a user's account.
type Session struct {
	ID string
	Grant
	// Salt is an input to each refresh token. It cannot be used to make one without Config.Secrets.
	Salt      string
	CreatedAt time.Time
	// Destination and Loopback say where the code went, as in [SessionInfo].
	Destination string
	Loopback    bool
	// LastUsedAt is zero until an access token has been used.
	LastUsedAt time.Time
	Rotation
}

// shortID has 48 random bits, which is plenty among one user's sessions.
func (s Session) shortID() string { return s.ID[:min(8, len(s.ID))] }

// Rotation is the part of a [Session] that a refresh changes.
type Rotation struct {
	// Generation counts the refreshes.
	Generation int64
	// SecretVersion is the version of the secret behind the current refresh token.
	SecretVersion int
	// Retired says when the latest generations were replaced, newest first.
	Retired []time.Time
	// AuthMethod is how the client authenticated when it opened the session:
	// "none", "private_key_jwt" or "client_secret". If that was not recorded,
	// it is empty until the first refresh that has credentials.
	AuthMethod string
	// RefreshedAt is when the current refresh token was issued.
	RefreshedAt time.Time
	// ExpiresAt is when the session ends, unless it is refreshed.
	ExpiresAt time.Time
}
