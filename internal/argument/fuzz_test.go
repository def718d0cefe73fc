package argument_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/tool"
)

func decode(t testing.TB, data []byte) any {
	v, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return v
}

// Whatever Bind lets through is valid under the advertised schema, as compiled
// from its JSON, and needs no second repair.
func FuzzBind(f *testing.F) {
	for args := range refusals {
		f.Add(args, false)
	}
	for _, c := range repairs {
		for _, name := range []string{"state", "page_size", "labels", "filter", "requestBody"} {
			f.Add(`{"id":"1","`+name+`":`+c.sent+`}`, len(name)%2 == 0)
		}
	}
	for _, member := range []string{`"title":""`, `"title":"abcdef"`, `"title":"A"`, `"title":"ab"`, `"ratio":0`, `"ratio":1`,
		`"ratio":0.3`, `"ratio":"0.5"`, `"ids":[]`, `"ids":[1,1.0]`, `"ids":7`, `"owner":{}`, `"owner":{"a":1,"b":2,"c":3}`,
		`"owner":{"role":"USER"}`, `"pet":{"kind":"Cat","lives":"9"}`, `"pet":{"kind":"fox"}`} {
		f.Add(`{"id":1,"requestBody":{`+member+`}}`, false)
	}

	binders := map[bool]*argument.Binder{true: binder(true, issueParams(f)...), false: binder(false, issueParams(f)...)}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("urn:input", decode(f, cleaned(&tool.Tool{Params: issueParams(f)}).AppendJSON(nil))); err != nil {
		f.Fatal(err)
	}
	advertised := compiler.MustCompile("urn:input")

	f.Fuzz(func(t *testing.T, args string, read bool) {
		values, _, err := binders[read].Bind([]byte(args))
		if err != nil {
			if len(err.Error()) > tool.MaxMistakeBytes {
				t.Fatalf("a message of %d bytes", len(err.Error()))
			}
			return
		}
		bound, err := json.Marshal(values)
		if err != nil {
			t.Fatal(err)
		}
		if err := advertised.Validate(decode(t, bound)); err != nil {
			t.Fatalf("%s: %v", bound, err)
		}
		again, _, err := binders[read].Bind(bound)
		if err != nil {
			t.Fatal(err)
		}
		rebound, _ := json.Marshal(again)
		if diff := cmp.Diff(decode(t, bound), decode(t, rebound)); diff != "" {
			t.Fatal(diff)
		}
	})
}
