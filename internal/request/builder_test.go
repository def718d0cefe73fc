package request_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
)

func param(in tool.Location, name string, e tool.Encoding) tool.Param {
	return tool.Param{Arg: name, Name: name, In: in, Encoding: e}
}

// known returns a table of the path and /p/all.
func known(path string) *route.Table {
	table, _ := route.Sources{Listed: []route.Route{{Path: path}, {Path: "/p/all"}}}.Table("") // only a router can fail
	return table
}

func build(t *testing.T, pattern, args string, params ...tool.Param) (*request.Request, error) {
	t.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	b, err := request.New(&tool.Tool{Method: method, Path: path, Params: params, Hints: tool.DefaultHints(method)}, known(path))
	if err != nil {
		t.Fatal(err)
	}
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(args), &values); err != nil {
		t.Fatal(err)
	}
	return b.Build(values, "")
}

// send returns how one parameter is written, or the error.
func send(t *testing.T, method string, in tool.Location, e tool.Encoding, value string) string {
	path := "/p/"
	if in == tool.InPath {
		path += "{v}"
	}
	r, err := build(t, method+" "+path, `{"offset":1,"v":`+value+`}`, param(in, "v", e))
	if err != nil {
		return err.Error()
	}
	return strings.TrimPrefix(r.URL.EscapedPath(), "/p/") + r.URL.RawQuery + r.Header.Get("V")
}

func TestStyles(t *testing.T) {
	values := []string{`"a"`, `["a",2]`, `{"y":1,"x":true}`}
	for _, c := range []struct {
		in   tool.Location
		e    tool.Encoding
		want string // for each value
	}{
		{tool.InPath, tool.Encoding{}, "a a,2 y,1,x,true"},
		{tool.InPath, tool.Encoding{Style: tool.Simple, Explode: true}, "a a,2 y=1,x=true"},
		{tool.InPath, tool.Encoding{Style: tool.Label}, ".a .a,2 .y,1,x,true"},
		{tool.InPath, tool.Encoding{Style: tool.Label, Explode: true}, ".a .a.2 .y=1.x=true"},
		{tool.InPath, tool.Encoding{Style: tool.Matrix}, ";v=a ;v=a,2 ;v=y,1,x,true"},
		{tool.InPath, tool.Encoding{Style: tool.Matrix, Explode: true}, ";v=a ;v=a;v=2 ;y=1;x=true"},
		{tool.InPath, tool.Encoding{MediaType: "application/json"}, "%22a%22 %5B%22a%22,2%5D %7B%22y%22:1,%22x%22:true%7D"},
		{tool.InHeader, tool.Encoding{}, "a a,2 y,1,x,true"},
		{tool.InHeader, tool.Encoding{Explode: true}, "a a,2 y=1,x=true"},
		{tool.InHeader, tool.Encoding{MediaType: "application/json"}, `"a" ["a",2] {"y":1,"x":true}`},
		{tool.InQuery, tool.Encoding{}, "v=a v=a,2 v=y,1,x,true"},
		{tool.InQuery, tool.Encoding{Explode: true}, "v=a v=a&v=2 y=1&x=true"},
		{tool.InQuery, tool.Encoding{Style: tool.SpaceDelimited}, "v=a v=a%202 v=y%201%20x%20true"},
		{tool.InQuery, tool.Encoding{Style: tool.PipeDelimited}, "v=a v=a%7C2 v=y%7C1%7Cx%7Ctrue"},
		{tool.InQuery, tool.Encoding{Style: tool.PipeDelimited, Explode: true}, "v=a v=a&v=2 y=1&x=true"},
		{tool.InQuery, tool.Encoding{Style: tool.TabDelimited}, "v=a v=a%092 v=y%091%09x%09true"},
		{tool.InQuery, tool.Encoding{Style: tool.DeepObject}, "v=a v%5B0%5D=a&v%5B1%5D=2 v%5By%5D=1&v%5Bx%5D=true"},
		{tool.InQuery, tool.Encoding{MediaType: "application/json"}, "v=%22a%22 v=%5B%22a%22%2C2%5D v=%7B%22y%22%3A1%2C%22x%22%3Atrue%7D"},
	} {
		for i, want := range strings.Fields(c.want) {
			if got := send(t, "GET", c.in, c.e, values[i]); got != want {
				t.Errorf("%s %+v %s: got %s, want %s", c.in, c.e, values[i], got, want)
			}
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, c := range []struct {
		method      string
		in          tool.Location
		e           tool.Encoding
		value, want string
	}{
		{"GET", tool.InPath, tool.Encoding{}, `9007199254740993`, "9007199254740993"},
		{"GET", tool.InPath, tool.Encoding{}, `"a?b#c d%"`, "a%3Fb%23c%20d%25"},
		{"GET", tool.InQuery, tool.Encoding{}, `1234567`, "v=1234567"},
		{"GET", tool.InQuery, tool.Encoding{}, `"a&b=c+d e;"`, "v=a%26b%3Dc%2Bd%20e%3B"},
		{"GET", tool.InQuery, tool.Encoding{}, `["a,b","c"]`, "v=a%2Cb,c"},
		{"GET", tool.InQuery, tool.Encoding{Style: tool.DeepObject}, `{"a":{"gt":1}}`, "v%5Ba%5D%5Bgt%5D=1"},
		{"GET", tool.InHeader, tool.Encoding{MediaType: "application/json"}, "{\n\"a\":\"\\n\"}", `{"a":"\n"}`},
	} {
		if got := send(t, c.method, c.in, c.e, c.value); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.in, c.value, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		in          tool.Location
		e           tool.Encoding
		value, want string
	}{
		{tool.InPath, tool.Encoding{}, `"all"`, "v cannot take this value"},
		{tool.InPath, tool.Encoding{}, `["all"]`, "another route"},
		{tool.InPath, tool.Encoding{}, `null`, "v must not be empty"},
		{tool.InPath, tool.Encoding{}, `[]`, "v must not be empty"},
		{tool.InPath, tool.Encoding{}, `["a,b"]`, `v[0] must not contain ","`},
		{tool.InPath, tool.Encoding{}, `["a","b/c"]`, `must not contain "/"`},
		{tool.InPath, tool.Encoding{Style: tool.Label}, `""`, "must not be empty"},
		{tool.InPath, tool.Encoding{Style: tool.Label}, `"."`, `".."`},
		{tool.InPath, tool.Encoding{Style: tool.Label, Explode: true}, `["",""]`, `".."`},
		{tool.InPath, tool.Encoding{Style: tool.Label, Explode: true}, `["1.5"]`, `must not contain "."`},
		{tool.InPath, tool.Encoding{Style: tool.Matrix}, `"a;admin=1"`, `must not contain ";"`},
		{tool.InPath, tool.Encoding{Style: tool.Matrix}, `"a/b"`, `must not contain "/"`},
		{tool.InHeader, tool.Encoding{}, `"a\r\nX-Admin: 1"`, "line break"},
		{tool.InHeader, tool.Encoding{}, `["a\n"]`, "line break"},
		{tool.InQuery, tool.Encoding{}, `["a,b"]`, `v[0] must not contain ","`},
		{tool.InQuery, tool.Encoding{Style: tool.SpaceDelimited}, `["a b"]`, `must not contain " "`},
		{tool.InQuery, tool.Encoding{Style: tool.DeepObject}, `{"a][b":1}`, "square bracket"},
	} {
		if got := send(t, "DELETE", c.in, c.e, c.value); !strings.Contains(got, c.want) {
			t.Errorf("%s %+v %s: got %s, want %s", c.in, c.e, c.value, got, c.want)
		}
	}
}

func TestAWriteDropsNoFilter(t *testing.T) {
	for _, c := range []struct {
		in    tool.Location
		e     tool.Encoding
		value string
	}{
		{tool.InQuery, tool.Encoding{}, `[]`},
		{tool.InQuery, tool.Encoding{Explode: true}, `[]`},
		{tool.InQuery, tool.Encoding{Explode: true}, `null`},
		{tool.InQuery, tool.Encoding{Explode: true}, `[null]`},
		{tool.InQuery, tool.Encoding{Explode: true}, `{"a":[]}`},
		{tool.InQuery, tool.Encoding{Style: tool.DeepObject}, `{}`},
		{tool.InQuery, tool.Encoding{Style: tool.DeepObject}, `{"a":{"b":null}}`},
		{tool.InHeader, tool.Encoding{}, `null`},
	} {
		if got := send(t, "DELETE", c.in, c.e, c.value); !strings.Contains(got, "could widen this write") {
			t.Errorf("write %s: %s", c.value, got)
		}
		if got := send(t, "GET", c.in, c.e, c.value); got != "" {
			t.Errorf("read %s: %s", c.value, got)
		}
	}
}

func TestAMemberCannotPoseAsAParameter(t *testing.T) {
	tenant := param(tool.InQuery, "tenant", tool.Encoding{})
	tenant.Fixed = json.RawMessage(`"acme"`)
	exploded := param(tool.InBody, "v", tool.Encoding{MediaType: form})
	exploded.Parts = map[string]tool.Encoding{"a": {Style: tool.Form, Explode: true}}
	for _, c := range []struct {
		p     tool.Param
		value string
	}{
		{param(tool.InQuery, "v", tool.Encoding{Explode: true}), `{"Tenant":"x"}`},
		{param(tool.InQuery, "v", tool.Encoding{Explode: true}), `{"tenant[]":"x"}`},
		{param(tool.InBody, "v", tool.Encoding{MediaType: form}), `{"tenant":"x"}`},
		{exploded, `{"a":{"tenant":"x"}}`},
		{param(tool.InBody, "v", tool.Encoding{MediaType: form}), `"a=1&%74enant=x"`},
		{param(tool.InBody, "v", tool.Encoding{MediaType: "multipart/form-data"}), `{"tenant":"x"}`},
	} {
		_, err := build(t, "POST /p", `{"tenant":"acme","v":`+c.value+`}`, c.p, tenant)
		if !strings.Contains(fmt.Sprint(err), "name of another parameter") {
			t.Errorf("%s: %v", c.value, err)
		}
	}
	_, err := build(t, "POST /p", `{"v":{"_method":"DELETE"}}`, param(tool.InBody, "v", tool.Encoding{MediaType: form}))
	if !strings.Contains(fmt.Sprint(err), "request's method") {
		t.Error(err)
	}
}

func TestNewReportsEveryProblem(t *testing.T) {
	_, err := request.New(&tool.Tool{Method: "GET", Path: "/p/{id}", Params: []tool.Param{
		param(tool.InPath, "key", tool.Encoding{}), param(tool.InQuery, "q", tool.Encoding{Style: tool.Matrix}),
	}}, nil)
	for _, want := range []string{`wildcard "id"`, `parameter "key"`, "style matrix"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("no %s in %v", want, err)
		}
	}
}

func TestAccept(t *testing.T) {
	for want, out := range map[string]tool.Output{
		"application/json, */*;q=0.5":      {},
		"application/json, text/csv;q=0.5": {MediaTypes: []string{"text/csv", "application/hal+json", "application/json"}},
		"application/vnd.api+json":         {MediaTypes: []string{"application/vnd.api+json"}},
		"image/png, image/gif":             {MediaTypes: []string{"image/png", "image/gif"}},
	} {
		b, _ := request.New(&tool.Tool{Method: "GET", Path: "/", Output: out}, nil)
		if r, _ := b.Build(nil, ""); r.Header.Get("Accept") != want || r.Body != nil {
			t.Errorf("got %q, want %q", r.Header.Get("Accept"), want)
		}
	}
}

func TestFuncInput(t *testing.T) {
	source := &tool.Tool{Params: []tool.Param{{Arg: "a_b", Name: `a"b`}, {Arg: "gone", Name: "gone"}, {Arg: "n", Name: "n"}}}
	got := request.FuncInput(source, map[string]json.RawMessage{"n": []byte("null"), "a_b": []byte("1.0"), "offset": []byte("2")})
	if string(got) != `{"a\"b":1.0,"n":null}` {
		t.Error(string(got))
	}
}

func BenchmarkBuild(b *testing.B) {
	builder, _ := request.New(&tool.Tool{Method: "GET", Path: "/p/{id}", Params: []tool.Param{param(tool.InPath, "id", tool.Encoding{})}},
		known("/p/{id}"))
	values := map[string]json.RawMessage{"id": []byte("42")}
	for b.Loop() {
		if _, err := builder.Build(values, ""); err != nil {
			b.Fatal(err)
		}
	}
}
