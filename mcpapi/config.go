package mcpapi

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/skills/skill"
	"github.com/portico/portico/toolcatalog"
)

// Config describes an MCP endpoint. Most hosts set only Name, PublicURL,
// Catalog, API, Mux and Auth.
type Config struct {
	// Name identifies the server to clients. Required.
	Name string
	// Version is the host's version. Default: "0".
	Version string
	// Instructions tell the model how to use the server.
	Instructions string

	// PublicURL is the address that clients use, like https://api.example.com or
	// https://example.com/reader. Every URL that the server names comes from it,
	// never from a request. A proxy in front may keep its path or strip it.
	PublicURL string
	// Tenants takes the place of PublicURL on a host with a site for each
	// tenant. It must look r.Host or the start of r.URL.Path up, and never echo
	// either. An empty URL gives 404 and an error 503. An identity from another
	// tenant is refused.
	Tenants func(r *http.Request) (publicURL, tenant string, err error)
	// Path is the endpoint's path, below PublicURL. Default: "/mcp".
	Path string
	// Gate is asked on each request, and false gives 404 ahead of
	// authentication. Default: open.
	Gate func(r *http.Request) bool
	// AllowedOrigins lists the web origins, besides the server's own, whose
	// pages may call the endpoint. Default: none.
	AllowedOrigins []string

	// Catalog holds the tools and prompts. Required. Later changes to it are
	// not seen.
	Catalog *toolcatalog.Catalog
	// API is the host's whole handler chain, middleware included. Required,
	// unless every tool is a function that does not call it.
	API http.Handler
	// Mux is the ServeMux inside API that has the tools' routes, if there is one.
	// With it, New refuses a tool that has no route or only a catch-all page, and
	// no path value can reach another of its routes. An API that is a ServeMux is
	// consulted without this, though its "/" may then lead to another router. Name
	// a sub-mux, or a router of another kind, with toolcatalog.Catalog.Router.
	Mux *http.ServeMux

	// Auth lists the authenticators, which are tried in order. They never see
	// a cookie. Required, unless NoAuth is set.
	Auth []caller.Authenticator
	// NoAuth lets anyone who can reach the endpoint use every tool.
	NoAuth bool
	// Issuers lists outside authorization servers to name in the endpoint's
	// metadata. An oauthas server in Auth is named without this.
	Issuers []caller.Issuer
	// APIChecksPermissions declares that the API enforces
	// caller.Identity.Permissions on every route. Without it, a key limited to
	// some permissions cannot reach the API through a tool that names none.
	APIChecksPermissions bool
	// Delegate adds a credential of the host's own to each inner request, for
	// an API whose authentication cannot read caller.FromContext. It is not
	// called for a forwarded credential. The caller sees the reason of an error
	// from caller.Refuse, and no other.
	Delegate func(inner *http.Request, id caller.Identity) error
	// CopyContext adds values from the MCP request's context, such as a
	// request's logger, to the inner one. Default: only the trace is kept.
	CopyContext func(inner, outer context.Context) context.Context
	// CopyHeaders lists headers to copy to the inner request, besides the usual
	// proxy, trace and request-id ones. A credential is refused here: see
	// caller.Forward.
	CopyHeaders []string

	// Toolsets lists the only toolsets that are served. Default: all.
	Toolsets []string
	// DefaultToolsets is what a connection gets unless it chooses. Default: all.
	DefaultToolsets []string
	// ReadOnly serves only the tools that change nothing.
	ReadOnly bool
	// Search lists a search tool and dispatchers in place of the tools, unless
	// a connection asks for discovery=list.
	Search bool
	// Pinned names the tools that stay listed in search mode.
	Pinned []string

	// ReplyHeaders names more reply headers for the model to see, from every tool.
	// Default: Link, Location, ETag, Retry-After, Content-Range and the usual counts.
	ReplyHeaders []string
	// ExplainFailure says what the model may learn from a 5xx, when the tool's own
	// ExplainFailure has nothing to say. Default: the reason goes only to the log.
	ExplainFailure func(ctx context.Context, failure toolcatalog.Failure) toolcatalog.Explanation
	// KeepUndeclared passes on the members of a reply that its tool's Output lacks,
	// for every tool. Default: they are left out.
	KeepUndeclared bool
	// NoOffset takes the offset argument from every tool, so that a result which is
	// cut cannot be continued. Default: a read whose reply can be long has it.
	NoOffset bool
	// NoFields takes the fields argument from every tool. Default: a read that
	// returns JSON has it.
	NoFields bool

	// ConfirmDestructive makes a person agree to each call of a destructive tool
	// that has no Confirm of its own. Its InBrowser holds for those that have one
	// too. Default: only a tool with Confirm asks.
	ConfirmDestructive *toolcatalog.Confirmation
	// Confirmer keeps track of those calls: see package approval. Required if any
	// tool needs confirming.
	Confirmer Confirmer

	// Skills, from skills.Load, are served as prompts, through a tool and as resources.
	// Default: none.
	Skills []skill.Skill
	// SkillTool is the name of that tool. Default: "get_skill".
	SkillTool string

	// Limits bounds what callers can ask of the server.
	Limits Limits
	// Limiter counts calls against Limits.CallsPerSecond. Default: one in
	// process memory, so that each replica counts alone.
	Limiter caller.Limiter

	// Audit is called once for each call of a tool, refused ones included,
	// before the caller is answered. [Server.Close] waits for it.
	Audit func(ctx context.Context, call Call)
	// Logger gets faults, never a credential or an argument.
	// Default: slog.Default().
	Logger *slog.Logger
	// TracerProvider gets a span for each message. Default: the global one.
	TracerProvider trace.TracerProvider
	// MeterProvider gets each message's duration. Default: the global one.
	MeterProvider metric.MeterProvider
}

// Limits bounds time, size and concurrency. A zero field takes its default.
//
// A caller is a user, or else a service key, or else a network address. For the
// rate alone, each of a user's keys is a caller of its own.
type Limits struct {
	// Timeout is how long a call may take, unless its tool has its own.
	// Default: 55 s, just under the
	// minute after which most clients give up.
	Timeout time.Duration
	// ConfirmWait is how long a repeated call waits for its user to answer in the
	// browser, before it says that they have not. Default: 15 s.
	ConfirmWait time.Duration
	// ResultChars is the size to which a result is cut. Default: 40,000.
	ResultChars int
	// MaxResultChars is the largest size that a connection may choose in its place,
	// with result_chars. Default: 1,000,000, or ResultChars if that is more.
	MaxResultChars int
	// RequestBytes is the size of the largest MCP request. Default: 4 MiB.
	RequestBytes int64
	// CallsPerSecond is the rate at which one caller may call. Default: 50.
	CallsPerSecond float64
	// Burst is how many calls one caller may make at once. Default: 200.
	Burst int
	// CallerCalls is how many calls one caller may have in flight. A call is in
	// flight until its handler really returns. Default: 200.
	CallerCalls int
	// ProcessCalls is the same for all callers together. Default: 2,000.
	ProcessCalls int
	// CallerBytes is how much memory one caller's requests and replies may take.
	// A buffered byte counts three times, for its copies and its garbage.
	// Default: 128 MiB.
	CallerBytes int64
	// ProcessBytes is the same for all callers together. Resident memory stays
	// within 1.5 times this above idle. Default: 384 MiB, for a 1 GiB container.
	ProcessBytes int64
}
