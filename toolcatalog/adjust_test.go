package toolcatalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/toolcatalog"
)

func TestAdjust(t *testing.T) {
	cat := toolcatalog.New()
	cat.Adjust("purge", func(t *toolcatalog.Tool) { t.Permissions = append(t.Permissions, "admin") })
	cat.Toolset("notes").Describe("DELETE /notes", toolcatalog.Tool{
		Name: "purge", Description: "Deletes every note.", Permissions: []string{"write"},
	})
	for range 2 {
		set, err := catalog.Of(cat).Resolve()
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Sorted(slices.Values(set.Tools[0].Permissions)); !slices.Equal(got, []string{"admin", "write"}) {
			t.Errorf("the permissions are %v", got)
		}
	}
	cat.Adjust("prune", func(*toolcatalog.Tool) {})
	if err := cat.Check(); err == nil || !strings.Contains(err.Error(), `no tool of a route is named "prune"`) {
		t.Errorf("a misspelt name gives %v", err)
	}
}
