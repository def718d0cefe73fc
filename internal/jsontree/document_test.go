package jsontree_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/yamltree"
)

func decode(doc string) (v any) {
	dec := json.NewDecoder(strings.NewReader(doc))
	dec.UseNumber()
	_ = dec.Decode(&v) // the caller has checked it
	return v
}

func FuzzParseDocument(f *testing.F) {
	for _, doc := range []string{`{"b":1.50,"a":[null,true,"\u00e9\ud800"],"b":9007199254740993}`, `{"a":}`, `[1,]`, `1 2`, ``} {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, doc string) {
		root, err := jsontree.ParseDocument([]byte(doc))
		if (err == nil) != json.Valid([]byte(doc)) {
			t.Fatalf("encoding/json disagrees: %v", err)
		}
		if err == nil && utf8.ValidString(doc) && !reflect.DeepEqual(decode(doc), decode(string(root.AppendCompact(nil)))) {
			t.Errorf("it came back as %s", root.AppendCompact(nil))
		}
	})
}

func TestFind(t *testing.T) {
	root, err := jsontree.ParseDocument([]byte(`{"a/b":{"~":["x","y"]},"c d":"z","100%":"p","e":{"$anchor":"here"}}`))
	if err != nil {
		t.Fatal(err)
	}
	finder := jsontree.Finder{Root: root}
	for fragment, want := range map[string]string{
		jsontree.Pointer("a/b", "~", "1"): `"y"`, "/c%20d": `"z"`, "/100%": `"p"`, "here": `{"$anchor":"here"}`, "/a~1b/~0/2": "", "/gone/further": "",
	} {
		var got []byte
		if n := finder.Find(fragment); n != nil {
			got = n.AppendCompact(nil)
		}
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", fragment, got, want)
		}
	}
}

func TestTooManyValuesAreRefusedUnbuilt(t *testing.T) {
	list := []byte("[" + strings.Repeat("0,", jsontree.MaxNodes) + "0]")
	lines := []byte(strings.Repeat("-\n", jsontree.MaxNodes+1))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, asJSON := jsontree.ParseDocument(list)
	_, asFlow := yamltree.Parse(list)
	_, asBlock := yamltree.Parse(lines)
	runtime.ReadMemStats(&after)
	for _, err := range []error{asJSON, asFlow, asBlock} {
		if !errors.Is(err, jsontree.ErrTooManyNodes) {
			t.Error(err)
		}
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
		t.Errorf("refusing took %d bytes", allocated)
	}
	if _, err := jsontree.ParseDocument([]byte(`"` + strings.Repeat(",", jsontree.MaxNodes) + `"`)); err != nil {
		t.Errorf("commas in a string: %v", err)
	}
}
