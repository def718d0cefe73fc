package argument_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

func issueParams(t testing.TB) []tool.Param {
	id := query(t, "id", `{"type":"integer","minimum":1}`)
	id.In = tool.InPath
	return []tool.Param{
		id, query(t, "state", state), query(t, "page_size", integer), query(t, "labels", texts),
		query(t, "filter", `{"type":"object","properties":{"assignee":{"type":"string"}}}`),
		body(t, `{"type":"object","additionalProperties":false,"properties":{
			"title":{"type":"string","minLength":1,"maxLength":5,"pattern":"^[a-z]*$"},
			"ratio":{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1,"multipleOf":0.25},
			"ids":{"type":"array","items":{"type":"integer"},"uniqueItems":true,"minItems":1,"maxItems":20},
			"owner":{"type":"object","minProperties":1,"maxProperties":2,"properties":{"role":{"enum":["user"]}}},
			"any":{},
			"pet":{"oneOf":[
				{"type":"object","required":["kind"],"properties":{"kind":{"const":"cat"},"lives":{"type":"integer"}}},
				{"type":"object","required":["kind"],"properties":{"kind":{"const":"dog"}}}]}}}`),
	}
}

func TestMessageNamesEveryMistake(t *testing.T) {
	_, _, err := binder(false, issueParams(t)...).Bind([]byte(`{"state":"done","pageSize":5,"title":"x","zzz":1,"labels":null,
		"filter":{"asignee":"me"},"requestBody":{"titel":"x","ids":[1,"two"],"ratio":2,"pet":{"kind":"cat","lives":"many"}}}`))
	want := `Invalid arguments, so nothing was done. Correct them and call again:
- filter.asignee is not a known member; did you mean "assignee"?
- id is required: expected an integer (at least 1).
- labels must be an array (each item a string), but is null; give a value, or leave it out if it is optional and none is meant.
- requestBody.ids[1] must be an integer, but is the string "two".
- requestBody.pet.lives must be an integer, but is the string "many".
- requestBody.ratio must be a number (above 0; below 1; a multiple of 0.25), but is the number 2.
- requestBody.titel is not a known member; did you mean "title"?
- state must be one of "open", "Closed", but is the string "done".
- pageSize is not an argument of this tool; did you mean "page_size"?
- zzz is not an argument of this tool; the valid names, nearest first, are id, state, labels, filter, page_size, requestBody.`
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Error(diff)
	}
}

var refusals = map[string]string{
	`[1]`:                                  `The input must be an object`,
	`{"id":1`:                              `ends too soon`,
	`{"id":1} x`:                           `more follows`,
	`{"id":1,"a\nb":1}`:                    `- "a\nb" is not`,
	`{"issue_id":1}`:                       `did you mean "id"?`,
	`{"id":1e999999999}`:                   `id is a number past the limit`,
	`{"id":1,"requestBody":"{\"title\":"}`: `read as JSON, "requestBody.title" is not valid JSON`,
	`{"id":1,"requestBody":{"title":"\ud800"}}`: `requestBody.title is not valid JSON`,
	`{"id":1,"requestBody":{"pet":{}}}`:         `an object (with kind = "cat") or an object (with kind = "dog")`,
}

func TestRefusals(t *testing.T) {
	b := binder(false, issueParams(t)...)
	for args, want := range refusals {
		if _, _, err := b.Bind([]byte(args)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v\nwant %s", args, err, want)
		}
	}
}

func TestValidationAndTheAPISeeOneValue(t *testing.T) {
	b := binder(false, issueParams(t)...)
	for args, want := range map[string]string{
		`{"id":1,"id":2}`:                                                 `id is given twice`,
		`{"id":1,"\u0069d":2}`:                                            `id is given twice`,
		`{"id":1,"requestBody":{"any":[{"a":1,"a":2}]}}`:                  `requestBody.any[0].a is given twice`,
		`{"id":1,"requestBody":"{\"title\":\"A\",\"title\":\"a\"}"}`:      `is given twice`,
		`{"id":1,"requestBody":{"owner":{"role":"user","Role":"admin"}}}`: `requestBody.owner.Role is not a known member; did you mean "role"?`,
		`{"id":1,"requestBody":{"owner":{"ROLE":"admin"}}}`:               `did you mean "role"?`,
	} {
		if _, _, err := b.Bind([]byte(args)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v\nwant %s", args, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	b := binder(false, body(t, `{}`))
	for want, value := range map[string]func(past int) string{
		"64 levels": func(past int) string {
			n := jsontree.MaxDepth - 1 + past
			return strings.Repeat("[", n) + strings.Repeat("]", n)
		},
		"100000 values":   func(past int) string { return "[" + strings.Repeat("0,", jsontree.MaxValues-3+past) + "0]" },
		"400 characters":  func(past int) string { return strings.Repeat("9", jsontree.MaxNumberLength+past) },
		"exponent of 400": func(past int) string { return fmt.Sprint("1e-", jsontree.MaxExponent+past) },
	} {
		if _, _, err := b.Bind([]byte(`{"requestBody":` + value(0) + `}`)); err != nil {
			t.Errorf("at %s: %v", want, err)
		}
		if _, _, err := b.Bind([]byte(`{"requestBody":` + value(1) + `}`)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("past %s: %v", want, err)
		}
	}
}

func TestMessageIsBounded(t *testing.T) {
	var args strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&args, `"a%d%s":1,`, i, strings.Repeat("é", 100))
	}
	_, _, err := binder(false, issueParams(t)...).Bind(fmt.Appendf(nil, `{%s"state":"%s","requestBody":{"ids":[%s1]}}`,
		&args, strings.Repeat("x", 1<<20), strings.Repeat(`"x",`, 5000)))
	message := fmt.Sprint(err)
	if len(message) > tool.MaxMistakeBytes {
		t.Errorf("%d bytes", len(message))
	}
	for _, want := range []string{"- id is required", "- state must be", "ids[2] ", "requestBody has at least 12 more", "Also wrong"} {
		if !strings.Contains(message, want) {
			t.Errorf("no %q in %s", want, message)
		}
	}
}

func TestJSONTextCountsTowardsTheLimit(t *testing.T) {
	b := binder(false, body(t, `{"type":"array","items":{"type":"array"}}`))
	piece := `"[` + strings.Repeat("0,", jsontree.MaxValues/2) + `0]"`
	if _, _, err := b.Bind([]byte(`{"requestBody":[` + piece + `,` + piece + `]}`)); !strings.Contains(fmt.Sprint(err), "100000 values") {
		t.Errorf("%.200v", err)
	}
}
