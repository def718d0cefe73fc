package jsonscan

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/schema"
)

var seeds = []string{
	``, ` `, `null`, `nul`, `nu ll`, `true`, `truefalse`, `true false`, `0`, `-0`, `-`, `- 1`, `01`, `1 2`, `1.`, `1 .5`, `1.5e+3`, `1e`, `1E-2`, `9007199254740993`,
	`""`, `"`, `"\`, `"a\"b"`, `"\x"`, `"\u12"`, `"\u00e9é😀"`, `"\ud83d\ude00"`, `"\ud83d"`, `"\ude00\ud83d\ude00x"`, `"\\ud83d"`, "\"a\nb\"", "\"long enough \x1f for a word\"",
	"\"\xff\xfe\"", "\"\xed\xa0\x80\"", "\"\\\xff\"", "[\xff]", "\"\uFFFD\x7f\"", `"a" "b"`,
	`[]`, `[ ]`, `[1,]`, `[,1]`, `[1 2]`, `[1,[2,[3]],{"a":[4]}]`, `[[1],[2]]`, `[1]]`, `[1}`,
	`{}`, `{"a"}`, `{"a":}`, `{"a":1,}`, `{a:1}`, `{"a":1,"a":2}`, `{"a":1}{"a":2}`, `{"\u006b":[]}`,
	"{\r\n\t\"k\" : [ 1 , \"é ]\" ],\n \"b\": {\"c\": [2]}, \"d\": [{}]\n}\n",
}

// FuzzScan holds the scanner to jsontext.
func FuzzScan(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		input := bytes.Clone(data)
		doc, err := Scan(input, nil, "k")
		if !bytes.Equal(input, data) {
			t.Fatal("the input was changed")
		}
		if errors.Is(err, ErrDepth) {
			return
		}
		duplicates := jsontext.AllowDuplicateNames(true)
		if valid := jsontext.Value(data).IsValid(duplicates, jsontext.AllowInvalidUTF8(true)); valid != (err == nil) {
			t.Fatalf("err = %v, but jsontext says valid = %v", err, valid)
		}
		if err != nil {
			return
		}
		if !jsontext.Value(doc.JSON).IsValid(duplicates) || doc.Chars != utf8.RuneCount(doc.JSON) {
			t.Fatalf("%q is not valid, or has not %d characters", doc.JSON, doc.Chars)
		}
		if unicode := jsontext.Value(data).IsValid(duplicates); doc.Repaired == unicode {
			t.Fatalf("Repaired = %v", doc.Repaired)
		}
		want := jsontext.Value(bytes.Clone(data))
		if err := want.Compact(); err != nil || !doc.Repaired && !bytes.Equal(doc.JSON, want) {
			t.Fatalf("got %q, want %q (%v)", doc.JSON, want, err)
		}
		if end := Skip(doc.JSON, 0); end != len(doc.JSON) {
			t.Fatalf("Skip = %d of %d", end, len(doc.JSON))
		}
		checkLists(t, doc)
		checkNestedLists(t, doc)
	})
}

func checkLists(t *testing.T, doc Document) {
	var arrays [][]byte
	hasKey := false
	switch doc.JSON[0] {
	case '[':
		arrays = append(arrays, doc.JSON)
	case '{':
		for name, value := range Members(doc.JSON) {
			hasKey = hasKey || name == "k"
			if value[0] == '[' {
				arrays = append(arrays, value)
			}
		}
	}
	if doc.HasKey != hasKey {
		t.Fatalf("HasKey = %v", doc.HasKey)
	}
	lists := doc.Lists
	for _, array := range arrays {
		want, got := []json.RawMessage{}, []json.RawMessage{}
		if err := json.Unmarshal(array, &want); err != nil {
			t.Fatal(err)
		}
		for item := range Items(array) {
			got = append(got, item)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("Items = %q, want %q", got, want)
		}
		if len(want) == 0 {
			continue
		}
		list := lists[0]
		lists = lists[1:]
		if !bytes.Equal(doc.JSON[list.Start-1:list.End+1], array) || list.Items != len(want) || list.Chars != utf8.RuneCount(array)-2 {
			t.Fatalf("%+v does not describe %s", list, array)
		}
	}
	if len(lists) > 0 {
		t.Fatalf("extra lists: %+v", lists)
	}
}

func checkNestedLists(t *testing.T, doc Document) {
	var direct []List
	for _, list := range doc.NestedLists() {
		var items []json.RawMessage
		inside := doc.JSON[list.Start:list.End]
		if err := json.Unmarshal(doc.JSON[list.Start-1:list.End+1], &items); err != nil || len(items) != list.Items || list.Chars != utf8.RuneCount(inside) {
			t.Fatalf("%+v does not describe %s: %v", list, inside, err)
		}
		if list.Parent == "" {
			direct = append(direct, list)
		}
	}
	if !reflect.DeepEqual(direct, doc.Lists) {
		t.Fatalf("got %+v, want %+v", direct, doc.Lists)
	}
}

func TestDepth(t *testing.T) {
	nest := func(n int) []byte { return []byte(strings.Repeat("[", n) + strings.Repeat("]", n)) }
	if _, err := Scan(nest(MaxDepth), nil, ""); err != nil {
		t.Error(err)
	}
	for _, data := range [][]byte{nest(MaxDepth + 1), bytes.Repeat([]byte(`{"a": `), 1<<20)} {
		if _, err := Scan(data, nil, ""); !errors.Is(err, ErrDepth) {
			t.Errorf("err = %v", err)
		}
	}
}

func TestListsAreBounded(t *testing.T) {
	doc, err := Scan([]byte("{"+strings.Repeat(`"a":[1],`, 2*MaxLists)+`"b":1}`), nil, "")
	if err != nil || len(doc.Lists) != MaxLists {
		t.Errorf("%d lists, %v", len(doc.Lists), err)
	}
}

func TestMismatch(t *testing.T) {
	s, err := schema.Parse([]byte(`{"type":"object","properties":{
		"id":{"type":"integer"},
		"tags":{"type":"array","items":{"type":["string","null"]}},
		"counts":{"type":"object","additionalProperties":{"type":"number"}},
		"pet":{"anyOf":[{"type":"object","properties":{"legs":{"type":"integer"}}},{"type":"object","properties":{"legs":{"type":"boolean"}}}]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	const none = "none"
	for data, want := range map[string]string{
		`{"tags":["a",null],"other":1,"id":5.0,"counts":{"a":1,"b":1.5},"pet":{"legs":true}}`: none,
		`{"id":12e2}`:                    none,
		`[]`:                             "",
		`{"id":1.5}`:                     "id",
		`{"id":1e-1}`:                    "id",
		`{"\u0069d":"7"}`:                "id",
		`{"id":1,"id":"again"}`:          "id",
		`{"id":1, "tags":["a", "b", 3]}`: "tags[2]",
		`{"counts":{"a":1,"b":{}}}`:      "counts.b",
		`{"pet":{"legs":"four"}}`:        "pet",
	} {
		doc, err := Scan([]byte(data), s, "")
		got := none
		if doc.Mismatch >= 0 {
			got = Path(doc.JSON, doc.Mismatch)
		}
		if err != nil || got != want {
			t.Errorf("%s: mismatch at %q, want %q (%v)", data, got, want, err)
		}
	}
}

func TestCompactInputIsNotCopied(t *testing.T) {
	data := []byte(`{"a":"é\n","b":{"c":[1,2]}}` + "\n")
	if allocs := testing.AllocsPerRun(10, func() { _, _ = Scan(data, nil, "") }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
