package mcpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// confirmedRoute is the route of a tool that needs confirming, served or not.
type confirmedRoute struct {
	*tool.Tool
	pattern route.Pattern
	outline tool.Route
}

// applyConfirmation gives the server's rule to each destructive tool that has none
// of its own, and returns the routes that a function cannot call freely.
func applyConfirmation(c *Config, tools []*tool.Tool) []confirmedRoute {
	var routes []confirmedRoute
	for i, t := range tools {
		if general := c.ConfirmDestructive; general != nil && t.Hints.Destructive && !t.Hints.ReadOnly {
			rule, changed := tool.Confirmation(*general), *t
			if t.Confirm != nil {
				rule = *t.Confirm
				rule.InBrowser = rule.InBrowser || general.InBrowser
			}
			changed.Confirm = &rule // t may belong to another server too
			t, tools[i] = &changed, &changed
		}
		if pattern, err := route.Parse(t.Path); err == nil && t.Confirm != nil {
			routes = append(routes, confirmedRoute{t, pattern, outline(t)})
		}
	}
	return routes
}

// checkConfirmer reports the served tools that need confirming when there is no way to ask anyone.
func checkConfirmer(c *Config, served []*entry) error {
	var faults startup.Faults
	for _, e := range served {
		if e.Confirm == nil {
			continue
		}
		if c.Confirmer == nil {
			return fmt.Errorf("%s needs confirming, and nothing keeps approvals: give portico.New a Store and "+
				"Secrets, or set mcpapi.Config.Confirmer to the desk from approval.New", e.Label())
		}
		faults.AddIf(e.Confirm.InBrowser && (!c.Confirmer.HasPage() || c.NoAuth),
			"%s must be confirmed in the browser, and no user can do that: set SignedIn, LoginURL and an "+
				"authenticator, or let the client ask", e.Label())
	}
	return faults.Err()
}

// permitConfirmed stops a function from bypassing a confirmation. A function may
// call the route of a tool that needs confirming only if a person agreed to the
// function's own call, or if that tool's rule would not ask about this request.
func (j *job) permitConfirmed(ctx context.Context, t *tool.Tool, raw json.RawMessage, built *request.Request) error {
	table := j.server.tools
	if len(table.confirmed) == 0 {
		return nil
	}
	at := outline(t)
	_, described := table.reads[at]
	for _, other := range table.confirmed {
		same := other.outline == at
		mayReach := !described && other.Method == t.Method &&
			slices.ContainsFunc(route.Routed(built.URL), other.pattern.MayMatch)
		agreed := j.approval == InBrowser || j.approval == InClient && !other.Confirm.InBrowser
		if !same && !mayReach || agreed {
			continue
		}
		needed, err := true, error(nil)
		if values, ok := asArguments(t, raw, other); ok && same && other.Confirm.When != nil && !j.judges {
			reader := j.server.ruleJob(j.exchange, other.Tool)
			needed, err = dispatch.Guard(func() (bool, error) {
				return other.Confirm.When(tool.WithInvoker(ctx, reader.invoke), tool.NewArguments(other.Tool, values))
			})
		}
		if err != nil && !errors.Is(err, tool.ErrUnclear) {
			return err
		}
		if needed || err != nil {
			j.server.config.Logger.ErrorContext(ctx, "a function's request was refused, since its route needs "+
				"confirming: give the function a Confirm that asks as that route's tool does",
				"tool", j.tool.Name, "route", t.Method+" "+t.Path)
			return &tool.VisibleError{Message: fmt.Sprintf(
				"%s stopped at a step that the user must confirm, as for %s. Do not retry.", j.tool.Name, other.Name)}
		}
	}
	return nil
}

// asArguments restates a function's request as a call of the tool that has its
// route. It reports false if the request has a part that the tool lacks.
func asArguments(t *tool.Tool, raw json.RawMessage, other confirmedRoute) (argument.Values, bool) {
	var sent argument.Values
	pattern, err := route.Parse(t.Path)
	if err != nil || json.Unmarshal(raw, &sent) != nil {
		return nil, false
	}
	values := argument.Values{}
	for _, p := range t.Params {
		value := sent[p.Arg]
		if value == nil {
			continue
		}
		// The two may give a wildcard different names.
		place := slices.IndexFunc(pattern.Wildcards(), func(w route.Wildcard) bool { return w.Name == p.Name })
		if theirs := other.pattern.Wildcards(); p.In == tool.InPath && place >= 0 && place < len(theirs) {
			p.Name = theirs[place].Name
		}
		i := slices.IndexFunc(other.Params, func(o tool.Param) bool {
			return o.In == p.In && o.File == p.File && (p.In == tool.InBody || o.SameAs(p))
		})
		if i < 0 {
			return nil, false
		}
		values[other.Params[i].Arg] = value
	}
	return values, true
}
