package jsontree_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/jsontree"
)

func TestKeepsOrderAndText(t *testing.T) {
	n, sources, err := jsontree.ParseWithSources([]byte(` { "z" : [ 1.10 , 1E3 ] , "a" : "\u00e9<" , "n" : null } `), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(n.AppendCompact(nil)); got != `{"z":[1.10,1E3],"a":"é<","n":null}` {
		t.Error(got)
	}
	if got := string(sources[0]); got != `[ 1.10 , 1E3 ]` {
		t.Error(got)
	}
}

// What Parse takes, encoding/json takes and reads the same way.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{``, `1 2`, `[1,]`, `{"a":1,"a":2}`, `{"a":[{},[],true,null,-0.0e1,"\n"]}`, `[}`, `{1:2}`, "\"\xff\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n, bad := jsontree.Parse(data, 0)
		if bad != nil {
			return
		}
		if !json.Valid(data) {
			t.Fatalf("%q is not JSON", data)
		}
		if diff := cmp.Diff(decode(string(data)), decode(string(n.AppendCompact(nil)))); diff != "" {
			t.Fatal(diff)
		}
	})
}
