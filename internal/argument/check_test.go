package argument

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

var (
	someNumbers = strings.Fields(`0 -0 0.0 0e9 1 1.0 10e-1 -1 2 2.5 25e-1 0.25 0.05 -2.5 -3 10 1E+1 100 1e2 1e60 ` +
		`9007199254740992 9007199254740993 9007199254740992.5 1e-30`)
	someScalars = append(strings.Fields(`null true false "" "a" "A" "ab" "é😀" "1" "true" "abc"`), someNumbers...)
)

type generator struct{ *rand.Rand }

func (g generator) one(of ...string) string { return of[g.IntN(len(of))] }

func (g generator) some(most int, part func(i int) string) string {
	parts := make([]string, g.IntN(most)+1)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, ",")
}

func (g generator) members(value func() string) string {
	order := g.Perm(3)
	return "{" + g.some(3, func(i int) string { return fmt.Sprintf(`"%c":%s`, 'a'+order[i], value()) }) + "}"
}

func (g generator) value(depth int) string {
	inner := func() string { return g.value(depth - 1) }
	switch g.IntN(1 + 2*depth) {
	case 1, 3:
		twice := inner()
		return g.one("[]", "["+g.some(3, func(int) string { return g.one(twice, inner()) })+"]")
	case 2, 4:
		return g.one("{}", g.members(inner), g.members(inner))
	default:
		return g.one(someScalars...)
	}
}

func (g generator) schema(depth int) string {
	inner := func() string { return g.schema(depth - 1) }
	keywords := []func() string{
		func() string {
			return `"type":` + g.one(`"integer"`, `"number"`, `"string"`, `"object"`, `"array"`, `["boolean","null"]`)
		},
		func() string { return `"enum":[` + g.some(6, func(int) string { return g.value(1) }) + `]` },
		func() string { return `"const":` + g.one(`"a"`, `"ab"`, `true`, `1`) },
		func() string { return g.one(`"minimum":`, `"exclusiveMinimum":`) + g.one(someNumbers...) },
		func() string { return g.one(`"maximum":`, `"exclusiveMaximum":`) + g.one(someNumbers...) },
		func() string { return `"multipleOf":` + g.one("2", "0.25", "1e1") },
		func() string {
			return g.one(`"min`, `"max`) + g.one(`Length":`, `Items":`, `Properties":`) + g.one("0", "1", "2")
		},
		func() string { return `"pattern":` + g.one(`"^a"`, `"b"`) },
		func() string { return `"uniqueItems":true` },
		func() string { return `"required":` + g.one(`["a"]`, `["b","c"]`) },
	}
	if depth > 0 {
		keywords = append(keywords,
			func() string { return `"items":` + inner() },
			func() string { return `"properties":` + g.members(inner) },
			func() string { return `"additionalProperties":` + g.one("false", inner()) },
			func() string {
				branch := func(int) string { return g.one(inner(), `{"properties":{"a":{"const":"a"}}}`) }
				return `"anyOf":[` + g.some(3, branch) + `]`
			})
	}
	order := g.Perm(len(keywords))
	return "{" + g.some(4, func(i int) string { return keywords[order[i]]() }) + "}"
}

// A rule accepts what a full validator accepts, and can say what is wrong with all else.
func FuzzRuleAgreesWithAValidator(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		for range 100 {
			s, err := schema.Parse([]byte(g.schema(2)))
			if err != nil {
				t.Fatal(err)
			}
			doc := s.AppendJSON(nil)
			decoded, _ := schema.Decode(doc)
			oracles := jsonschema.NewCompiler()
			if err := oracles.AddResource("urn:s", decoded); err != nil {
				t.Fatal(err)
			}
			oracle := oracles.MustCompile("urn:s")
			r := (&compiler{cleaner: schema.NewCleaner()}).compile(s, place{})
			for range 60 {
				value := []byte(g.value(g.IntN(3)))
				n, _ := jsontree.Parse(value, 0)
				instance, _ := schema.Decode(value)
				want := oracle.Validate(instance)
				if r.accepts(n) != (want == nil) || (len(r.faults(&n, nil)) == 0) != (want == nil) {
					t.Fatalf("%s under %s: accepted %v, but the validator says %v", value, doc, r.accepts(n), want)
				}
			}
		}
	})
}
