package mcpapi

import (
	"cmp"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel"

	"github.com/portico/portico/internal/ratelimit"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// withDefaults returns c with every default filled in.
func (c Config) withDefaults() Config {
	c.Version = cmp.Or(c.Version, "0")
	c.Path = strings.TrimSuffix(cmp.Or(c.Path, "/mcp"), "/")
	c.SkillTool = cmp.Or(c.SkillTool, "get_skill")
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.Limiter == nil {
		c.Limiter = ratelimit.New()
	}
	if c.TracerProvider == nil {
		c.TracerProvider = otel.GetTracerProvider()
	}
	if c.MeterProvider == nil {
		c.MeterProvider = otel.GetMeterProvider()
	}
	l := &c.Limits
	l.Timeout = cmp.Or(l.Timeout, 55*time.Second)
	l.ConfirmWait = cmp.Or(l.ConfirmWait, 15*time.Second)
	l.ResultChars = cmp.Or(l.ResultChars, result.DefaultMaxChars)
	l.MaxResultChars = cmp.Or(l.MaxResultChars, max(1_000_000, l.ResultChars))
	l.RequestBytes = cmp.Or(l.RequestBytes, 4<<20)
	l.CallsPerSecond = cmp.Or(l.CallsPerSecond, 50)
	l.Burst = cmp.Or(l.Burst, 200)
	l.CallerCalls = cmp.Or(l.CallerCalls, 200)
	l.ProcessCalls = cmp.Or(l.ProcessCalls, 2000)
	l.CallerBytes = cmp.Or(l.CallerBytes, 128<<20)
	l.ProcessBytes = cmp.Or(l.ProcessBytes, 384<<20)
	return c
}

var legalScope = regexp.MustCompile(`^[!#-\[\]-~]*$`) // RFC 6749 §3.3

// check returns the faults that show without looking at the catalogue.
func (c Config) check() error {
	var faults startup.Faults
	faults.AddIf(c.Name == "", "Name is empty: set it to the name that clients should show")
	faults.AddIf(!site.IsPlainPath(c.Path), "Path %q is not a plain path: write it like /mcp", c.Path)
	faults.AddIf(len(c.Auth) == 0 && !c.NoAuth,
		"Auth is empty: add an authenticator, or set NoAuth to let anyone call every tool")
	faults.AddIf(len(c.Auth) > 0 && c.NoAuth, "both Auth and NoAuth are set: keep one")
	faults.AddIf(slices.Contains(c.Auth, nil), "Auth holds a nil authenticator: remove it")
	faults.AddIf(!tool.IsName(c.SkillTool),
		"SkillTool %q is not a legal tool name: use up to 64 letters, digits, _ and -", c.SkillTool)
	for _, issuer := range c.Issuers {
		faults.AddIf(!strings.HasPrefix(issuer.URL, "https://") && !strings.HasPrefix(issuer.URL, "http://"),
			"Issuers: %q is not a URL: use the issuer exactly as its metadata gives it", issuer.URL)
		faults.AddIf(!legalScope.MatchString(issuer.ReadScope+issuer.WriteScope),
			"Issuers: %s has a scope with a space or a quote: give one scope in each field", issuer.URL)
	}
	if here, err := site.Parse(cmp.Or(c.PublicURL, "https://tenant.example")); err == nil {
		base, isEndpoint := strings.CutSuffix(here.URL, c.Path)
		faults.AddIf(isEndpoint && strings.HasSuffix(here.Path, c.Path),
			"PublicURL ends with the endpoint's own path, which is added to it: use %s", base)
		for _, issuer := range c.issuersAt(here.URL) {
			faults.AddIf(issuer.Resource != "" && !strings.EqualFold(issuer.Resource, here.URL+c.Path),
				"an issuer makes tokens for %s, and this endpoint is %s: give both the same PublicURL or Tenants, "+
					"and the same path", issuer.Resource, here.URL+c.Path)
		}
	}
	for _, name := range c.CopyHeaders {
		faults.AddIf(tool.IsCredentialHeader(name),
			"CopyHeaders: %s is a credential: remove it, and wrap its authenticator in caller.Forward", name)
	}
	faults.Add(c.resultSettings().Check())
	l := c.Limits
	negative := min(l.Timeout, l.ConfirmWait) < 0 || l.CallsPerSecond < 0 ||
		min(l.RequestBytes, l.CallerBytes, l.ProcessBytes) < 0 ||
		min(l.ResultChars, l.Burst, l.CallerCalls, l.ProcessCalls) < 0
	faults.AddIf(negative, "Limits has a negative field: use zero for its default")
	faults.AddIf(l.MaxResultChars < l.ResultChars,
		"Limits.MaxResultChars is under ResultChars, which is %d: raise it, or lower ResultChars", l.ResultChars)
	return faults.Err()
}
