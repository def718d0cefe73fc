package doctree_test

import (
	"encoding/json"
	"reflect"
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
