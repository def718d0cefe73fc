package mcpapi

import (
	"context"
	"fmt"
	"math"
	"strings"
)

// A denial is why a connection may not use a tool. One function decides it for
// lists, searches and calls, so that they cannot disagree.
type denial int

const (
	allowed denial = iota
	notSelected
	readOnlyConnection
	readOnlyCredential
	missingPermission
	narrowCredential
)

func (c *connection) deny(e *entry) denial {
	id, writes := &c.identity, !e.Hints.ReadOnly
	switch {
	case e.Toolset != "" && c.selection.toolsets != nil && !c.selection.toolsets[e.Toolset]:
		return notSelected
	case writes && c.selection.readOnly:
		return readOnlyConnection
	case writes && !id.CanWrite && len(id.StepUp) == 0:
		return readOnlyCredential
	case !id.Can(e.Permissions...):
		return missingPermission
	case e.builder != nil && !c.reachesAPI(e.Permissions):
		return narrowCredential
	}
	return allowed
}

func (c *connection) sees(e *entry) bool { return c.deny(e) == allowed }

// reachesAPI reports whether a tool that names these permissions may send the
// caller's requests to the API.
func (c *connection) reachesAPI(permissions []string) bool {
	return !c.identity.Narrowed || len(permissions) > 0 || c.apiChecksPermissions
}

const narrowReason = "this credential is limited to some permissions and the tool names none, " +
	"so it needs an unlimited credential"

// explain describes a denial, in words that make a model stop and tell the user what to change.
func (c *connection) explain(e *entry, d denial) string {
	switch d {
	case notSelected:
		return fmt.Sprintf("%s is in the toolset %q, which this connection did not select.", e.Name, e.Toolset)
	case readOnlyConnection:
		return e.Name + " changes data, and this connection is read-only."
	case readOnlyCredential:
		return e.Name + " changes data, and this credential is read-only."
	case missingPermission:
		return fmt.Sprintf("%s needs a permission that the caller does not have: %s.",
			e.Name, strings.Join(c.identity.Missing(e.Permissions...), ", "))
	default:
		return e.Name + " cannot be called: " + narrowReason + "."
	}
}

// throttle takes one call from a caller's rate, or says how long to wait.
func (s *Server) throttle(ctx context.Context, key string) (refusal string) {
	limits := &s.config.Limits
	wait, ok := s.config.Limiter.Allow(ctx, key, limits.CallsPerSecond, limits.Burst)
	if ok {
		return ""
	}
	return fmt.Sprintf("Rate limit exceeded: too many calls. Nothing was done; try again in %.0f s.",
		max(1, math.Ceil(wait.Seconds())))
}
