package doctree_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/portico/portico/internal/doctree"
)

func decode(doc string) (v any) {
	dec := json.NewDecoder(strings.NewReader(doc))
	dec.UseNumber()
	_ = dec.Decode(&v) // the caller has checked it
	return v
}

func FuzzParse(f *testing.F) {
	for _, doc := range []string{`{"b":1.50,"a":[null,true,"\u00e9\ud800"],"b":9007199254740993}`, `{"a":}`, `[1,]`, `1 2`, ``} {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, doc string) {
		root, err := doctree.Parse([]byte(doc))
		if (err == nil) != json.Valid([]byte(doc)) {
			t.Fatalf("encoding/json disagrees: %v", err)
		}
		if err == nil && utf8.ValidString(doc) && !reflect.DeepEqual(decode(doc), decode(string(root.AppendJSON(nil)))) {
			t.Errorf("it came back as %s", root.AppendJSON(nil))
		}
	})
}

func TestFind(t *testing.T) {
	root, err := doctree.Parse([]byte(`{"a/b":{"~":["x","y"]},"c d":"z","100%":"p","e":{"$anchor":"here"}}`))
	if err != nil {
		t.Fatal(err)
	}
	finder := doctree.Finder{Root: root}
	for fragment, want := range map[string]string{
		doctree.Pointer("a/b", "~", "1"): `"y"`, "/c%20d": `"z"`, "/100%": `"p"`, "here": `{"$anchor":"here"}`, "/a~1b/~0/2": "", "/gone/further": "",
	} {
		var got []byte
		if n := finder.Find(fragment); n != nil {
			got = n.AppendJSON(nil)
		}
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", fragment, got, want)
		}
	}
}

func TestTooManyValuesAreRefusedUnbuilt(t *testing.T) {
	list := []byte("[" + strings.Repeat("0,", doctree.MaxNodes) + "0]")
	lines := []byte(strings.Repeat("-\n", doctree.MaxNodes+1))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, asJSON := doctree.Parse(list)
	_, asFlow := doctree.ParseYAML(list)
	_, asBlock := doctree.ParseYAML(lines)
	runtime.ReadMemStats(&after)
	for _, err := range []error{asJSON, asFlow, asBlock} {
		if !errors.Is(err, doctree.ErrTooManyNodes) {
			t.Error(err)
		}
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
		t.Errorf("refusing took %d bytes", allocated)
	}
	if _, err := doctree.Parse([]byte(`"` + strings.Repeat(",", doctree.MaxNodes) + `"`)); err != nil {
		t.Errorf("commas in a string: %v", err)
	}
}

func FuzzParseYAML(f *testing.F) {
	for _, doc := range []string{"a: &a {b: 1.50, c: 007}\nd: {<<: [*a], b: .5}\n---\n", "? [a]\n: !!int x", "&a [*a]", "a: !!float .inf", ""} {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, doc string) {
		if converted, err := doctree.YAMLToJSON([]byte(doc)); err == nil && !json.Valid(converted) {
			t.Errorf("it came out as %s", converted)
		}
	})
}
