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
	// Instructions tell the model how to use the server. Default: none.
	Instructions string

	// PublicURL is the address that clients use, like https://api.example.com or
	// https://example.com/reader. Every URL that the server names comes from it,
	// never from a request. A proxy in front may keep its path or strip it.
	// Required, unless Tenants is set.
	PublicURL string
	// Tenants takes the place of PublicURL on a host with a site for each
	// tenant. It must use r.Host or the start of r.URL.Path only to look the
	// site up, and never copy them into the URL that it returns. An empty URL
	// gives 404, and an error gives 503. An identity from another tenant is
	// refused. Default: one site, at PublicURL.
	Tenants func(r *http.Request) (publicURL, tenant string, err error)
	// Path is the endpoint's path, below PublicURL. Default: "/mcp".
	Path string
	// Gate is a feature flag that is asked on each request. While it is false,
	// the endpoint answers 404, before any authentication. Default: open.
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
	// no path value can reach another of its routes. Default: API, if that is a
	// ServeMux, though its "/" is then allowed to lead to another router. Register
	// a sub-mux, or a router of another kind, with toolcatalog.Catalog.Router.
	Mux *http.ServeMux

	// Auth lists the authenticators, which are tried in order. They never see
	// a cookie. Required, unless NoAuth is set.
	Auth []caller.Authenticator
	// NoAuth lets anyone who can reach the endpoint use every tool. Default: off.
	NoAuth bool
	// Issuers lists outside authorization servers to name in the endpoint's
	// metadata. An oauthas server in Auth need not be listed. Default: none.
	Issuers []caller.Issuer
	// APIChecksPermissions declares that the API enforces
	// caller.Identity.Permissions on every route. Default: off, so a key
	// limited to some permissions cannot reach the API through a tool that
	// names none.
	APIChecksPermissions bool
	// Delegate adds a credential of the host's own to each inner request, for
	// an API whose authentication cannot read caller.FromContext. It is not
	// called for a forwarded credential. If it returns an error from
	// caller.Refuse, the caller sees the reason. Other errors are hidden from
	// the caller. Default: no credential is added.
	Delegate func(inner *http.Request, id caller.Identity) error
	// CopyContext adds values from the MCP request's context, such as a
	// request's logger, to the inner one. Default: only the trace is kept.
	CopyContext func(inner, outer context.Context) context.Context
	// CopyHeaders lists headers to copy to the inner request, besides the usual
	// proxy, trace and request-id ones. To copy a credential, use
	// caller.Forward: New refuses one here. Default: none.
	CopyHeaders []string

	// Toolsets lists the only toolsets that are served. Default: all.
	Toolsets []string
	// DefaultToolsets lists the toolsets that a connection gets unless it names others, or asks for
	// "all". Default: all.
	DefaultToolsets []string
	// ReadOnly serves only the tools that change nothing. Default: off.
	ReadOnly bool
	// Search lists a search tool and dispatchers in place of the tools, unless
	// a connection asks for discovery=list. Default: off.
	Search bool
	// Pinned names the tools that stay listed in search mode. Default: none.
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
	// NoOffset removes the offset argument from every tool, so that a cut result
	// cannot be continued. Default: every read tool whose reply can be long has
	// that argument.
	NoOffset bool
	// NoFields removes the fields argument from every tool. Default: every read
	// tool that returns JSON has that argument.
	NoFields bool

	// ConfirmDestructive makes a person agree to each call of a destructive tool
	// that has no Confirm of its own. Its InBrowser also applies to destructive
	// tools that do have their own. Default: only a tool with Confirm asks.
	ConfirmDestructive *toolcatalog.Confirmation
	// Confirmer keeps track of the calls that need confirming: see package
	// approval. Required if any tool needs confirming.
	Confirmer Confirmer

	// Skills, from skills.Load, are served as prompts, through a tool and as resources.
	// Default: none.
	Skills []skill.Skill
	// SkillTool is the name of that tool. Default: "get_skill".
	SkillTool string

	// Limits bounds what callers can ask of the server. Default: as given for each field of
	// [Limits].
	Limits Limits
	// Limiter counts calls against Limits.CallsPerSecond. Default: one in
	// process memory, so that each replica counts alone.
	Limiter caller.Limiter

	// Audit is called once for each call of a tool, refused ones included,
	// before the caller is answered. [Server.Close] waits for it. Default:
	// none.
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
// The limits apply to each caller. A caller is a user, or failing that a
// service key, or failing that a network address. For CallsPerSecond and Burst
// only, each of a user's keys counts as a separate caller.
type Limits struct {
	// Timeout is how long a call may take, unless its tool has its own.
	// Default: 55 s, just under the
	// minute after which most clients give up.
	Timeout time.Duration
	// ConfirmWait is how long a call that is sent again waits for its user to
	// answer in the browser. After that, the model is told that there is no
	// answer yet. Default: 15 s.
	ConfirmWait time.Duration
	// ResultChars is the size to which a result is cut. Default: 40,000.
	ResultChars int
	// MaxResultChars is the largest size that a connection may ask for, with
	// result_chars, in place of ResultChars. Default: 1,000,000, or ResultChars if
	// that is more.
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
