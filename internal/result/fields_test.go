package result

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/jsonscan"
)

var selections = []struct {
	doc, paths, want string
	misses           []fieldMiss
}{
	{`{"b":1.50,"a":9007199254740993,"c":3}`, "a b", `{"b":1.50,"a":9007199254740993}`, nil},
	{`[{"id":1,"o":{"n":"x","m":2}},{"o":null},7,[{"id":2,"z":0}]]`, "id o.n", `[{"id":1,"o":{"n":"x"}},{"o":null},7,[{"id":2}]]`, nil},
	{`{"o":{"n":1,"m":2}}`, "o.n o", `{"o":{"n":1,"m":2}}`, nil},
	{`{"o":{"n":1,"m":2}}`, "o o.nothing", `{"o":{"n":1,"m":2}}`, nil},
	{`{"@odata.count":5,"@odata.x":1,"\u0069d":2}`, "@odata.count id", `{"@odata.count":5,"\u0069d":2}`, nil},
	{`{"items":[],"owner":null}`, "items.id owner.name", `{"items":[],"owner":null}`, nil},
	{`[{"id":1},{"id":2,"title":"t"}]`, "id titel", `[{"id":1},{"id":2}]`, []fieldMiss{{Path: "titel", Keys: []string{"id", "title"}}}},
	{`{"o":[{"n":1}]}`, "o.x.y", `{"o":[{}]}`, []fieldMiss{{Path: "o.x.y", Under: "o", Keys: []string{"n"}}}},
	{`{"id":1}`, "id.x", `{"id":1}`, []fieldMiss{{Path: "id.x", Under: "id"}}},
	{`"text"`, "id", `"text"`, []fieldMiss{{Path: "id"}}},
}

func TestSelect(t *testing.T) {
	for _, c := range selections {
		got, misses := selectFields(nil, []byte(c.doc), strings.Fields(c.paths))
		if string(got) != c.want {
			t.Errorf("%s of %s = %s, want %s", c.paths, c.doc, got, c.want)
		}
		if diff := cmp.Diff(c.misses, misses); diff != "" {
			t.Errorf("%s of %s: %s", c.paths, c.doc, diff)
		}
	}
}

func TestKeysAreBounded(t *testing.T) {
	wide := map[int]int{}
	for i := range 1000 {
		wide[i] = i
	}
	doc, _ := json.Marshal(wide)
	if _, misses := selectFields(nil, doc, []string{"x"}); len(misses[0].Keys) != maxKeys || !misses[0].MoreKeys {
		t.Errorf("got %+v", misses)
	}
}

func FuzzSelect(f *testing.F) {
	for _, c := range selections {
		f.Add([]byte(c.doc), c.paths)
	}
	f.Fuzz(func(t *testing.T, data []byte, list string) {
		doc, err := jsonscan.Scan(data, nil, "")
		if err != nil {
			return
		}
		paths := strings.Fields(list)
		once, _ := selectFields(nil, doc.JSON, paths)
		if !json.Valid(once) || len(once) > len(doc.JSON) {
			t.Fatalf("got %s", once)
		}
		if twice, _ := selectFields(nil, once, paths); string(twice) != string(once) {
			t.Fatalf("%s became %s", once, twice)
		}
	})
}
