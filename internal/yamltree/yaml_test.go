package yamltree_test

import (
	"encoding/json"
	"testing"

	"github.com/portico/portico/internal/yamltree"
)

func FuzzParseYAML(f *testing.F) {
	for _, doc := range []string{"a: &a {b: 1.50, c: 007}\nd: {<<: [*a], b: .5}\n---\n", "? [a]\n: !!int x", "&a [*a]", "a: !!float .inf", ""} {
		f.Add(doc)
	}
	f.Fuzz(func(t *testing.T, doc string) {
		if converted, err := yamltree.ToJSON([]byte(doc)); err == nil && !json.Valid(converted) {
			t.Errorf("it came out as %s", converted)
		}
	})
}
