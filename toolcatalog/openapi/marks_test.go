package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

const markedDocument = v30 + `tags: [{name: admin}]
paths:
  /a/{id}:
    parameters: [{name: id, in: path}]
    get: {operationId: read, parameters: [{name: force, in: query}], responses: {200: {links: {l: {operationId: read}}}}}
    delete: {operationId: drop}
  /b:
    get: {operationId: list, x-mcp: {permissions: [read]}}
components: {schemas: {User: {properties: {admin: {}}}}}
`

func TestAnOverlaysRestrictionHoldsOrIsAnError(t *testing.T) {
	const (
		drop, a, b = "$.paths.*.delete", "$.paths['/a/{id}']", "$.paths['/b']"
		unread     = "where it is not read"
	)
	act := func(target, update string) string { return fmt.Sprintf("- {target: %q, update: %s}\n", target, update) }
	for name, c := range map[string]struct{ actions, want string }{
		"auto after false":     {act(drop, "{x-mcp: false}") + act(drop, "{x-mcp: {readOnly: false, enabled: auto}}"), "[read list]"},
		"a bare auto":          {act(drop, "{x-mcp: false}") + act(drop, "{x-mcp: auto}"), "[read list]"},
		"on a query parameter": {act("$..[?@.name == 'force']", "{x-mcp: false}"), unread},
		"on a member":          {act("$.components.schemas.User.properties.admin", "{x-mcp: false}"), unread},
		"on a tag":             {act("$.tags[0]", "{x-mcp: false}"), unread},
		"on the document":      {act("$", "{x-mcp: {permissions: [p]}}"), unread},
		"on a link too":        {act("$..[?@.operationId == 'read']", "{x-mcp: false}"), "[drop list]"},
		"on a path parameter":  {act("$..[?@.name == 'id']", "{x-mcp: {slashes: true}}"), "[read drop list]"},
		"misspelt":             {act(drop, "{x-mpc: false}"), "write x-mcp"},
		"without x-mcp":        {act(drop, "{permissions: [admin]}"), "inside x-mcp"},
		"a path that is gone":  {act("$.paths", "{/old: {delete: {x-mcp: false}}}"), "nothing but x-mcp"},
		"that, as a whole":     {act("$.paths", "{/old: {x-mcp: false}}"), "nothing but x-mcp"},
		"a new operation":      {act(b, "{put: {operationId: put, x-mcp: true}}"), "[read drop list put]"},
		"a path":               {act(a, "{x-mcp: false}"), "[list]"},
		"a path, then a hint":  {act(a, "{x-mcp: false}") + act(drop, "{x-mcp: {confirm: true}}"), "exposes it"},
		"that, with auto":      {act(a, "{x-mcp: false}") + act(drop, "{x-mcp: {confirm: true, enabled: auto}}"), "[list]"},
		"an exception":         {act(a, "{x-mcp: false}") + act(drop, "{x-mcp: true}"), "[drop list]"},
		"a marked operation":   {act(b, "{x-mcp: false}"), "exposes it"},
		"a key of its own":     {act(b, "{x-mcp: {permissions: [admin]}}"), `its own "permissions"`},
	} {
		report, err := openapi.Add(toolcatalog.New(), []byte(markedDocument), overlaid(c.actions))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(report.Tools)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnAcceptedSuggestionKeepsAMarkedOperationExposed(t *testing.T) {
	cfg := overlaid(`- {target: "$.paths['/b'].get", update: {x-mcp: {readOnly: false, enabled: auto}}}`)
	cfg.All = false
	if _, report := load(t, markedDocument, cfg); fmt.Sprint(report.Tools) != "[list]" {
		t.Error(report.Tools)
	}
}
