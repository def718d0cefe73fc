package jsontree

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestKeepsOrderAndText(t *testing.T) {
	n, err := Parse([]byte(` { "z" : [ 1.10 , 1E3 ] , "a" : "\u00e9<" , "n" : null } `), 0)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(n.AppendCompact(nil)); got != `{"z":[1.10,1E3],"a":"é<","n":null}` {
		t.Error(got)
	}
	if got := string(n.Items[0].JSON()); got != `[ 1.10 , 1E3 ]` {
		t.Error(got)
	}
}

// What Parse takes, encoding/json takes and reads the same way, in either form.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{``, `1 2`, `[1,]`, `{"a":1,"a":2}`, `{"a":[{},[],true,null,-0.0e1,"\n"]}`, `[}`, `{1:2}`, "\"\xff\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		n, bad := Parse(data, 0)
		if bad != nil {
			return
		}
		for _, form := range [][]byte{data, n.JSON(), n.AppendCompact(nil)} {
			var want any
			decoder := json.NewDecoder(bytes.NewReader(form))
			decoder.UseNumber()
			if err := decoder.Decode(&want); err != nil || !json.Valid(form) {
				t.Fatalf("%q is not JSON: %v", form, err)
			}
			if diff := cmp.Diff(want, n.Any()); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
