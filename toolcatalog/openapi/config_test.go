package openapi_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

const shop = v30 + `paths:
  /marked: {get: {operationId: marked, x-mcp: true}}
  /tagged: {get: {operationId: tagged, tags: [a, Orders]}}
  /plain: {post: {operationId: plain}}
  /never: {get: {operationId: never, tags: [Orders], x-mcp: false}}
  /broken: {get: {operationId: broken, tags: [Orders], parameters: [{$ref: "#/gone"}]}}
`

func TestExposure(t *testing.T) {
	for want, cfg := range map[string]openapi.Config{
		"[marked] 0":              {},
		"[marked tagged] 1":       {Tags: []string{"orders"}},
		"[marked tagged plain] 0": {IDs: []string{"tagged", "POST /plain"}},
		"[marked plain] 0":        {Select: func(op openapi.Operation) bool { return op.Method == http.MethodPost }},
		"[marked tagged plain] 1": {All: true},
	} {
		cfg.Logger = all.Logger
		_, report := load(t, shop, cfg)
		if got := fmt.Sprint(report.Tools, len(report.Skipped)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		for _, p := range report.Skipped {
			if p.Pointer != "/paths/~1broken/get" || !strings.Contains(p.Reason, `"#/gone"`) {
				t.Error(p)
			}
		}
	}
}

func TestMistakesComeAtOnce(t *testing.T) {
	cat := toolcatalog.New()
	_, err := openapi.Add(cat, []byte(shop+"  /typo: {get: {x-mcp: {permission: [admin]}}}\n  /hide: {get: {x-mcp: {hide: [nothing], name: 9lives}}}"),
		openapi.Config{IDs: []string{"broken", "never", "absent"}, Tags: []string{"none"}, BasePath: "https://example.com/v1"})
	for _, want := range []string{"/paths/~1broken/get", "x-mcp: false", `"absent"`, `"none"`, `unknown field "permission"`, `"nothing"`, "name is missing or illegal", "BasePath"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v\nlacks %s", err, want)
		}
	}
	if set := resolve(t, cat); len(set.Tools)+len(set.Routes.Documented) > 0 {
		t.Error("the catalogue was changed")
	}
	if _, err := openapi.Add(cat, []byte(v30+"paths: {/a: {get: {}}}"), openapi.Config{}); err == nil || !strings.Contains(err.Error(), "x-mcp") {
		t.Errorf("nothing exposed: %v", err)
	}
	if _, report := load(t, v30+"paths: {/a: {get: {x-mcp: {permission: [admin]}}}}", all); len(report.Tools) != 0 || len(report.Skipped) != 1 {
		t.Errorf("a misspelt permission under All: %+v", report)
	}
}

func TestExtensionAndHook(t *testing.T) {
	set, _ := load(t, v30+`paths:
  /search:
    post:
      parameters: [{name: debug, in: query}, {name: org, in: query, schema: {type: integer}}, {name: q, in: query}, {name: v, in: query}]
      x-mcp: {name: find, title: T, description: D, toolset: s, skill: k, permissions: [read], readOnly: true, hide: [debug], fix: {org: 9007199254740993}}
`, openapi.Config{Customize: func(_ openapi.Operation, t *openapi.Tool) {
		if slices.Contains(t.Arguments, "v") {
			t.Name, t.Fix["v"], t.OpenWorld = t.Name+"_things", "2", new(true)
		}
	}})
	made := set.Tools[0]
	if got := fmt.Sprintln(made.Name, made.Title, made.Description, made.Toolset, made.Skill, made.Permissions); got != "find_things T D s k [read]\n" ||
		made.Hints != (tool.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true}) {
		t.Error(got, made.Hints)
	}
	if got := send(set, `{"q":"x"}`); got != "POST /search org=9007199254740993&q=x&v=2" {
		t.Error(got)
	}
	for _, arguments := range []string{`{"debug":"1"}`, `{"org":1}`} {
		if got := send(set, arguments); !strings.HasPrefix(got, "refused") {
			t.Error(got)
		}
	}
}

// named returns the name of the tool for each entry of paths.
func named(t *testing.T, entries ...string) []string {
	t.Helper()
	_, report := load(t, v30+"paths: {"+strings.Join(entries, ", ")+"}", all) // which checks that they are legal and unique
	return report.Tools
}

func TestNames(t *testing.T) {
	long := strings.Repeat("long", 20)
	entries := []string{
		`/1: {get: {operationId: repos/get}}`, `/2: {get: {operationId: 2fa}}`, `"/pets/{id}": {get: {}}`, `/a/b: {get: {}}`, `/a_b: {get: {}}`,
		`/3: {get: {operationId: ` + long + `1}}`, `/4: {get: {operationId: ` + long + `2}}`, `/5: {get: {operationId: 查询}}`,
	}
	full := named(t, entries...)
	if len(full) != len(entries) || !slices.Equal(full[:4], []string{"repos_get", "op_2fa", "get_pets_by_id", "get_a_b"}) {
		t.Fatal(full)
	}
	for i := range entries {
		if alone := named(t, entries[i]); alone[0] != full[i] {
			t.Errorf("%s is %s among others", alone[0], full[i])
		}
	}
}

func TestRivalsForAName(t *testing.T) {
	rivals := []string{`/a: {get: {}}`, `/1: {delete: {operationId: get_a}}`, `/2: {delete: {operationId: get_a}}`, `/3: {put: {operationId: get/a}}`}
	full := named(t, rivals...)
	for i, a := range rivals {
		for j, b := range rivals {
			// Only an id that is the name itself keeps it, and not against another such.
			want := []string{full[i], full[j]}
			switch first, second := strings.Contains(a, "get_a"), strings.Contains(b, "get_a"); {
			case i == j:
				continue
			case first && !second:
				want[0] = "get_a"
			case second && !first:
				want[1] = "get_a"
			}
			if got := named(t, a, b); !slices.Equal(got, want) || slices.Contains(full, "get_a") {
				t.Errorf("%s and %s are %q, want %q", a, b, got, want)
			}
		}
	}
	for _, mark := range []string{"false", "{name: other}"} {
		if got := named(t, rivals[0], `/1: {get: {operationId: get_a, x-mcp: `+mark+`}}`); got[0] != "get_a" {
			t.Errorf("x-mcp: %s does not settle it: %q", mark, got)
		}
	}
	if _, report := load(t, v30+"paths: {"+rivals[1]+", "+rivals[2]+"}", all); len(report.Warnings) != 2 {
		t.Errorf("the clash is not reported: %v", report.Warnings)
	}
}

func TestToolsets(t *testing.T) {
	set, _ := load(t, v30+`paths: {/a: {get: {tags: [Pets]}}, /b: {get: {x-mcp: {toolset: pets}}}, /c: {get: {tags: [All]}}, /d: {get: {}}}`, all)
	var got []string
	for _, made := range set.Tools {
		got = append(got, made.Toolset)
	}
	if !slices.Equal(got, []string{"Pets", "Pets", "All-tag", "default"}) {
		t.Error(got)
	}
}
