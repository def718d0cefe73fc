package toolcatalog_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
)

func TestAFunctionGetsTheDefaultsWithinItsArguments(t *testing.T) {
	type safety struct {
		DryRun bool `json:"dry_run" default:"true"`
	}
	type line struct {
		Quantity int     `json:"quantity" default:"1"`
		Safety   *safety `json:"safety,omitempty"`
	}
	type input struct {
		Lines  []line  `json:"lines,omitempty"`
		Safety *safety `json:"safety,omitempty"`
	}
	cat := toolcatalog.New()
	toolcatalog.AddFunc(cat.Toolset("s"), func(_ context.Context, in input) (input, error) { return in, nil },
		toolcatalog.Tool{Name: "order", Description: "Returns its input."})
	server, err := mcpapi.New(mcpapi.Config{Name: "s", PublicURL: "https://example.com", Catalog: cat, NoAuth: true})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	client := mcptest.Connect(t, server, "", caller.Identity{User: "u", CanWrite: true})
	for sent, want := range map[string]string{
		`{}`:                            `{}`,
		`{"safety":{}}`:                 `{"safety":{"dry_run":true}}`,
		`{"safety":{"dry_run":false}}`:  `{"safety":{"dry_run":false}}`,
		`{"lines":[{},{"quantity":0}]}`: `{"lines":[{"quantity":1},{"quantity":0}]}`,
		`{"lines":[{"safety":{}}]}`:     `{"lines":[{"quantity":1,"safety":{"dry_run":true}}]}`,
	} {
		var got json.RawMessage
		if client.Call("order", sent, &got); string(got) != want {
			t.Errorf("%s arrives as %s, want %s", sent, got, want)
		}
	}
}
