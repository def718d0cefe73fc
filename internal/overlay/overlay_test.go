package overlay

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/theory/jsonpath"
	"pgregory.net/rapid"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/yamltree"
)

func parse(t testing.TB, text string) *jsontree.Node {
	t.Helper()
	n, err := yamltree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// apply returns the document after the actions, or their faults.
func apply(t *testing.T, document, actions string) string {
	t.Helper()
	root := parse(t, document)
	before := string(root.AppendCompact(nil))
	d := NewDocument(root)
	faults, err := d.Apply(parse(t, "{overlay: 1.1.0, actions: ["+actions+"]}"))
	if after := string(root.AppendCompact(nil)); after != before {
		t.Errorf("the original became %s", after)
	}
	if err != nil || faults != nil {
		return fmt.Sprint(err, faults)
	}
	return string(d.Tree().AppendCompact(nil))
}

func TestActions(t *testing.T) {
	for _, c := range []struct{ name, document, actions, want string }{
		{"order and numbers", `{z: 1.10, m: 9007199254740993, a: {y: 1e3}}`,
			`{target: $, update: {n: 0.30000000000000000001, a: {x: 2.0, y: 1E+40}, b: 1}}`,
			`{"z":1.10,"m":9007199254740993,"a":{"y":1E+40,"x":2.0},"n":0.30000000000000000001,"b":1}`},
		{"lists", `{a: [1], b: [1], c: [1]}`,
			`{target: $.a, update: [2, 3]}, {target: $.b, update: {k: 2}}, {target: $, update: {c: [2]}}`,
			`{"a":[1,2,3],"b":[1,{"k":2}],"c":[1,2]}`},
		{"single values", `{a: x, b: [x, y], c: null}`,
			`{target: $.a, update: null}, {target: "$.b[-1]", update: 2}, {target: $.c, update: {k: 1}}`,
			`{"a":null,"b":["x",2],"c":{"k":1}}`},
		{"several from one list", `{a: [1, 2, 3, 2], b: 1}`,
			`{target: "$.a[?@ == 2]", remove: true}, {target: $.b, remove: true, update: 2}`, `{"a":[1,3]}`},
		{"one inside another", `{a: [[[1], 2], 3]}`, `{target: "$..[0]", remove: true}`, `{"a":[3]}`},
		{"selected twice", `{a: []}`, `{target: "$['a','a']", update: 1}`, `{"a":[1]}`},
		{"rename", `{a: {k: [1]}}`,
			`{target: $, update: {b: {}}}, {target: $.b, copy: $.a}, {target: $.a, remove: true}`, `{"b":{"k":[1]}}`},
		{"copy into itself", `{a: {k: 1}}`, `{target: $.a, copy: $}`, `{"a":{"k":1,"a":{"k":1}}}`},
		{"aliases part ways", `{a: &x {k: [1]}, b: *x}`, `{target: $.a.k, update: 2}`,
			`{"a":{"k":[1,2]},"b":{"k":[1]}}`},
		{"targets part ways", `{a: {}, b: {}}`, `{target: $.*, update: {k: [1]}}, {target: $.a.k, update: 2}`,
			`{"a":{"k":[1,2]},"b":{"k":[1]}}`},
		{"a filter sees earlier actions", `{a: {k: [1]}, b: {k: [2]}}`,
			`{target: $.a.k, update: 2}, {target: "$.b.k[0]", update: 3}, {target: "$[?@.k[?@ == 2]]", remove: true}`,
			`{"b":{"k":[3]}}`},
		{"a bare target", `{a: 1}`, `{target: $.a, x-note: 1}`, `{"a":1}`},
		{"a short mark over a long one", `{x-a: {x-mcp: {permissions: [p]}}}`, `{target: $.*, update: {x-mcp: true}}`,
			`{"x-a":{"x-mcp":{"permissions":["p"],"enabled":true}}}`},
		{"a long mark over a short one", `{x-a: {x-mcp: false}}`, `{target: $.*, update: {x-mcp: {name: n}}}`,
			`{"x-a":{"x-mcp":{"enabled":false,"name":"n"}}}`},
	} {
		if got := apply(t, c.document, c.actions); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestFaults(t *testing.T) {
	const document = `{paths: {/pets: {get: {tags: [a]}}, /cats: {$ref: "#/x"}}}`
	for actions, want := range map[string]string{
		`{target: "$.paths['/pet'].get", remove: true}`:  `matches nothing: $.paths has no ["/pet"], and the nearest is ["/pets"]`,
		`{target: $.paths.*.put}`:                        `none of 2 values, from $.paths['/pets'] on, has ["put"]`,
		`{target: "$.paths['/cats'].get"}`:               `only a $ref`,
		`{target: $.paths./pets}`:                        `not an RFC 9535 JSONPath`,
		`{update: {}}`:                                   `"target" is missing`,
		`a`:                                              `not an object`,
		`{target: $, Update: {}}`:                        `"Update" is unknown`,
		`{target: $, x-mcp: false}`:                      `put it inside`,
		`{target: $, target: $.paths}`:                   `"target" is written twice`,
		`{target: $, update: {a: {b: 1, b: 2}}}`:         `"b" twice`,
		`{target: $.paths, remove: "no"}`:                `not a boolean`,
		`{target: $, remove: true}`:                      `whole document`,
		`{target: $, update: {}, copy: $}`:               `both`,
		`{target: $, copy: $.paths.*}`:                   `matches 2 values`,
		`{target: $, copy: $.gone}`:                      `the copy $.gone matches nothing`,
		`{target: $..get, update: {tags: b}}`:            `$.paths['/pets'].get.tags is a list, which cannot be merged with a single value`,
		`{target: $.a}, {target: $}, {target: $.b}`:      `} {2 the target $.b`,
		strings.Repeat(`{target: $..tags, copy: $},`, 9): `more than 1000000 values`,
	} {
		if got := apply(t, document, actions); !strings.Contains(got, want) {
			t.Errorf("%s:\n got %.300s\nwant %s", actions, got, want)
		}
	}
}

// After any actions, a query must select what the library selects in a fresh reading of the document.
func TestQueriesAgreeWithTheLibrary(t *testing.T) {
	segments := rapid.SampledFrom([]string{".a", ".b", ".*", "..a", "..*", "[0]", "[-1]", "[::-1]", "..[1:]",
		"['a','b']",
		"[?@.a == 1]", "..[?@.a == 1]", "..[?@ == 2]", "[?@.b[0]]", "..[?@.a != 1]", "..[?!@.a]", "..[?@.a == @.b]",
		"..[?@.a == 1 && @.b]", "..[?@.a == 1 || @.b == 's']", "..[?(@.b == 's')]", "..[?$.a.a == 1]",
		"..[?@.b.a == 1]"})
	targets := rapid.Custom(func(t *rapid.T) string {
		return "$" + strings.Join(rapid.SliceOfN(segments, 1, 2).Draw(t, "segments"), "")
	})
	changes := rapid.SampledFrom([]string{"remove: true", "update: 2", "update: {a: 1}", "update: [1, {b: s}]"})
	rapid.Check(t, func(rt *rapid.T) {
		d := NewDocument(parse(t, `{a: {a: 1, b: [1, [2, {a: 1, b: s}], {a: 2}]}, b: [{b: {a: 1}}, [], 2]}`))
		for range 4 {
			target := targets.Draw(rt, "target")
			path := jsonpath.MustParse(target)
			want, got := map[string]bool{}, map[string]bool{}
			fresh := NewDocument(d.Tree()).root.plain
			for _, n := range path.SelectLocated(fresh) {
				want[n.Path.String()] = true
			}
			found, _ := (&query{segments: path.Query().Segments()}).find(d.root)
			for _, v := range found {
				got[jsonpath.MustParse(v.path()).SelectLocated(fresh)[0].Path.String()] = true
			}
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(d.root.plain, fresh) {
				rt.Fatalf("%s in %v (%v) selects %v, want %v", target, fresh, d.root.plain, got, want)
			}
			_, _ = d.Apply(parse(t, fmt.Sprintf("{overlay: 1.0.0, actions: [{target: %q, %s}]}", target,
				changes.Draw(rt, "change"))))
		}
	})
}

func TestTargetQuotesAnyName(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		name := rapid.String().Draw(rt, "name")
		path, err := jsonpath.Parse(Target(name))
		if err != nil || len(path.Select(map[string]any{name: 1})) != 1 {
			rt.Fatalf("%s: %v", Target(name), err)
		}
	})
}
