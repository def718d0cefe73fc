package install_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

// onlyHere matches the database drivers, routers and peers that only examples and tests may need.
var onlyHere = regexp.MustCompile(`sqlite|pgx|lib/pq|go-chi/|gin-gonic/|labstack/|/huma|kin-openapi|` +
	`libopenapi-validator|swaggo/|chromedp/|go-oidc|otel/sdk|mark3labs/`)

func TestRootGoMod(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(root, "go.mod"))
	check(t, err)
	goMod, err := modfile.Parse("go.mod", data, nil)
	check(t, err)
	if len(goMod.Replace)+len(goMod.Exclude) > 0 {
		t.Error("go.mod has a replace or exclude line, so go install refuses the command")
	}
	imported := func(dir string) []string {
		const module = "{{with .Module}}{{.Path}}{{end}}"
		return strings.Fields(run(t, dir, nil, "go", "list", "-deps", "-test", "-f", module, "./..."))
	}
	byRoot, byE2E := imported(root), imported("..")
	for _, r := range goMod.Require {
		path := r.Mod.Path
		if onlyHere.MatchString(path) || !r.Indirect && slices.Contains(byE2E, path) && !slices.Contains(byRoot, path) {
			t.Errorf("go.mod requires %s, which belongs in another module", path)
		}
	}
}

func TestAHostCompilesOnlyWhatItUses(t *testing.T) {
	for _, c := range []struct{ imports, never string }{
		{"./toolcatalog ./mcpapi", `^database/sql$|sqlite|pgx|redis|openapi|apidoc|goldmark|yaml|x/tools|oauthas`},
		{". ./store/sqlstore", `sqlite|pgx|redis|openapi|apidoc|goldmark|yaml|x/tools`},
		{"./cimd ./oauthas ./apikey ./skills", `modelcontextprotocol`},
	} {
		compiled := strings.Fields(run(t, root, []string{"GOWORK=off"}, strings.Fields("go list -deps "+c.imports)...))
		never := regexp.MustCompile(c.never)
		extra := slices.DeleteFunc(compiled, func(path string) bool { return !never.MatchString(path) })
		if len(extra) > 0 {
			t.Errorf("importing %s compiles %v", c.imports, extra)
		}
	}
}
