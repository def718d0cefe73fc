package toolcatalog_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/portico/portico/toolcatalog"
)

func TestDefaultsAreSent(t *testing.T) {
	type input struct {
		DryRun bool     `query:"dry_run" default:"true"`
		Limit  int      `query:"limit" default:"25" required:"true"`
		Labels []string `query:"label" default:""`
		Trace  string   `header:"X-Trace" default:"off"`
		Body   *struct {
			Size int `json:"size" default:"3"`
		}
	}
	api := func(w http.ResponseWriter, r *http.Request) {
		mirror(w, r)
		_, _ = fmt.Fprint(w, " ", r.Header.Get("X-Trace"))
	}
	try(t, routed("POST /p", toolcatalog.Tool{Input: input{}, Output: ""}), api, map[string]string{
		`{"requestBody":{}}`:                         `got ?dry_run=true&limit=25 {} off`,
		`{"dry_run":false,"limit":0,"X-Trace":"on"}`: `got ?dry_run=false&limit=0  on`,
		`{"dry_run":null}`:                           `dry_run must be a boolean`,
	})
	read := toolcatalog.Tool{Input: input{}, Output: "", ReadOnly: new(true), Hide: []string{"X-Trace"},
		Fix: map[string]any{"limit": 7}}
	try(t, routed("POST /p", read), api, map[string]string{`{"dry_run":null}`: `got ?dry_run=true&limit=7  `})
}
