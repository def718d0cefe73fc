package request_test

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/tool"
)

const form = "application/x-www-form-urlencoded"

func TestBodies(t *testing.T) {
	for _, c := range []struct {
		e           tool.Encoding
		value, want string
	}{
		{tool.Encoding{}, `{"z":null,"a":1.0}`, `application/json {"z":null,"a":1.0}`},
		{tool.Encoding{}, `null`, `application/json null`},
		{tool.Encoding{MediaType: "*/*"}, `"a"`, `application/json "a"`},
		{tool.Encoding{MediaType: "application/merge-patch+json"}, `{"a":null}`, `application/merge-patch+json {"a":null}`},
		{tool.Encoding{MediaType: "application/json-patch+json"}, `[{"op":"remove"}]`, `application/json-patch+json [{"op":"remove"}]`},
		{tool.Encoding{MediaType: "text/plain"}, `"a\n\"é\""`, "text/plain a\n\"é\""},
		{tool.Encoding{MediaType: "application/xml"}, `"<a/>"`, "application/xml <a/>"},
		{tool.Encoding{MediaType: "application/x-ndjson"}, `[{"a": 1},2]`, "application/x-ndjson {\"a\":1}\n2\n"},
		{tool.Encoding{MediaType: form}, `{"z":"a&b","t":[1,2],"meta":{"k":"v"},"csv":[]}`, form + " z=a%26b&t=1&t=2&meta%5Bk%5D=v&csv="},
		{tool.Encoding{MediaType: "image/png", File: true}, `{"base64":"AP8="}`, "image/png \x00\xff"},
		{tool.Encoding{MediaType: "image/*", File: true}, `{"base64":"AP\r\n8","type":"image/gif","name":"a b.gif"}`,
			"image/gif \x00\xff" + `attachment; filename="a b.gif"`},
		{tool.Encoding{File: true}, `{"base64":""}`, "application/octet-stream "},
	} {
		p := param(tool.InBody, "v", c.e)
		p.Parts = map[string]tool.Encoding{"meta": {Style: tool.DeepObject}, "csv": {Style: tool.Form}}
		r, err := build(t, "POST /p", `{"v":`+c.value+`}`, p)
		if err != nil {
			t.Errorf("%s: %v", c.value, err)
		} else if got := r.Header.Get("Content-Type") + " " + string(r.Body) + r.Header.Get("Content-Disposition"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestBodyRefusals(t *testing.T) {
	for _, c := range []struct {
		e           tool.Encoding
		value, want string
	}{
		{tool.Encoding{MediaType: form}, `{"a":null}`, "v.a is null, which a form cannot carry"},
		{tool.Encoding{MediaType: form}, `[1]`, "must be an object"},
		{tool.Encoding{MediaType: "multipart/form-data"}, `{"a\r\nb":1}`, "line break"},
		{tool.Encoding{MediaType: "multipart/form-data"}, `{"a":null}`, "cannot carry"},
		{tool.Encoding{MediaType: form}, `{"` + strings.Repeat("a", 257) + `":[1,2]}`, "limit of 256 bytes"},
		{tool.Encoding{MediaType: "multipart/form-data"}, `{"` + strings.Repeat("a", 257) + `":[1,2]}`, "limit of 256 bytes"},
		{tool.Encoding{MediaType: "application/xml"}, `{}`, "must be a string"},
		{tool.Encoding{File: true}, `"AP8="`, "must be a file"},
		{tool.Encoding{File: true}, `{"base64":"data:image/png;base64,AP8="}`, "v.base64 must be"},
		{tool.Encoding{File: true}, `{"base64":"","name":"../x"}`, "v.name must be"},
		{tool.Encoding{File: true}, `{"base64":"","type":"a/b\r\nX: 1"}`, "v.type must be a media type"},
		{tool.Encoding{File: true}, `{"base64":"","type":"` + form + `"}`, "not of a form"},
		{tool.Encoding{File: true, MediaType: "image/*"}, `{"base64":"","type":"text/html"}`, "must be image/*"},
	} {
		if _, err := build(t, "POST /p", `{"v":`+c.value+`}`, param(tool.InBody, "v", c.e)); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %v, want %s", c.value, err, c.want)
		}
	}
}

func TestMultipart(t *testing.T) {
	p := param(tool.InBody, "v", tool.Encoding{MediaType: "multipart/form-data"})
	p.Parts = map[string]tool.Encoding{
		"files": {File: true, MediaType: "image/png, text/*"},
		"list":  {MediaType: "application/json"},
		"deep":  {Style: tool.DeepObject},
	}
	r, err := build(t, "POST /p", `{"v":{"a\"b":"x\ny","tags":[1,2],"meta":{"k":null},"list":[1],"deep":{"k":"a&b","\r\nX: 1":2},
		"files":[{"base64":"aGk=","name":"é \"q\".txt","type":"text/plain"},{"base64":"AP8="}]}}`, p)
	if err != nil {
		t.Fatal(err)
	}
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	reader := multipart.NewReader(bytes.NewReader(r.Body), params["boundary"])
	var got []string
	for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
		data, _ := io.ReadAll(part)
		got = append(got, strings.Join([]string{part.FormName(), part.FileName(), part.Header.Get("Content-Type"), string(data)}, "|"))
	}
	if diff := cmp.Diff([]string{
		"a\"b|||x\ny", "tags|||1", "tags|||2", `meta||application/json|{"k":null}`, "list||application/json|[1]", "deep[k]|||a&b",
		"deep[%0D%0AX: 1]|||2",
		`files|é "q".txt|text/plain|hi`, "files|files|image/png|\x00\xff",
	}, got); diff != "" {
		t.Error(diff)
	}
}
