package result

import (
	"testing"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsonscan"
)

var reasons = map[string]string{
	`{"type":"about:blank","title":"Not Found","status":404,"detail":"No issue 42."}`:         "Not Found: No issue 42.",
	`{"title":"Invalid","errors":{"title":["is required","is short"],"age":"is negative"}}`:   "Invalid - title: is required; is short; age: is negative",
	`{"title":"Invalid","errors":[{"detail":"must be positive","pointer":"#/age"}]}`:          "Invalid - #/age: must be positive",
	`{"title":"Invalid","invalid-params":[{"name":"age","reason":"must be positive"}]}`:       "Invalid - age: must be positive",
	`{"detail":"bad","errors":[{"message":"too long","location":"body.title","value":"xx"}]}`: `bad - body.title: too long (value="xx")`,
	`{"detail":[{"loc":["body","tags",0],"msg":"not a string","type":"string_type"}]}`:        "body.tags.0: not a string",
	`{"errors":[{"status":"422","source":{"pointer":"/data/name"},"title":"Blank"}]}`:         "/data/name: Blank",
	`{"error":{"code":"locked","message":"The issue is locked."}}`:                            `The issue is locked. (code="locked")`,
	`{"error":"invalid_request","error_description":"No id."}`:                                "invalid_request: No id.",
	`{"errors":["one","two"]}`: "one; two",
	`{"email":["is taken"]}`:   `email=["is taken"]`,
	`{"message":"Conflict","existingId":9007199254740993,"stackTrace":"at Db.Save()","timestamp":"now"}`: "Conflict (existingId=9007199254740993)",
	`{"title":["is required"],"status":["is unknown"]}`:                                                  "title: is required; status: is unknown",
	`"just text"`: "just text",
	`null`:        "",
}

func TestReason(t *testing.T) {
	for doc, want := range reasons {
		if got := describeProblem([]byte(doc), everything); got != want {
			t.Errorf("%s:\n got %s\nwant %s", doc, got, want)
		}
	}
}

func TestWithoutExtensionsOnlyMessagesRemain(t *testing.T) {
	doc := `{"detail":"Stale","current":{"ssn":"123"},"errors":[{"field":"ssn","message":"differs","value":"123"}]}`
	if got, want := describeProblem([]byte(doc), onlyMessages), "Stale - ssn: differs"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzReason(f *testing.F) {
	for doc := range reasons {
		f.Add([]byte(doc))
	}
	f.Add([]byte(`{"errors":{"a":{"b":{"c":{"d":{"e":{"f":{"g":[[[[1]]]]}}}}}}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := jsonscan.Scan(data, nil, "")
		if err != nil {
			return
		}
		if got := describeProblem(doc.JSON, everything); !utf8.ValidString(got) || len(got) > 2*len(doc.JSON) {
			t.Fatalf("got %q", got)
		}
	})
}
