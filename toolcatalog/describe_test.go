package toolcatalog_test

import (
	"strings"
	"testing"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/toolcatalog"
)

func TestDescribeReply(t *testing.T) {
	type folder struct {
		Name  string   `json:"name"`
		Owner string   `json:"owner"`
		Below []folder `json:"below"`
	}
	cat := toolcatalog.New()
	cat.Toolset("files").Describe("GET /folders", toolcatalog.Tool{
		Name: "list_folders", Description: "Lists the folders.", Output: []folder{},
	})
	toolcatalog.DescribeReply[folder](cat, map[string]string{"name": "Its name."})
	set, err := catalog.Of(cat).Resolve()
	if err != nil {
		t.Fatal(err)
	}
	top := set.Tools[0].Output.Schema.Items
	name, owner := top.Properties[0].Schema.Description, top.Properties[1].Schema.Description
	inner := top.Properties[2].Schema.Items.Properties[0].Schema.Description
	if name != "Its name." || inner != name || owner != "" {
		t.Errorf("the descriptions are %q, %q and %q", name, inner, owner)
	}

	toolcatalog.DescribeReply[*folder](cat, map[string]string{"title": "Its name."})
	toolcatalog.DescribeReply[[]folder](cat, nil)
	for _, want := range []string{`"title", which is no JSON member`, "give it a struct"} {
		if err := cat.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s in %v", want, err)
		}
	}
}
