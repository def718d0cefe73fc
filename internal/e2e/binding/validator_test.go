package binding

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-playground/validator/v10"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func serve(t *testing.T, cat *toolcatalog.Catalog, api http.Handler) *mcpapi.Server {
	t.Helper()
	server, err := mcpapi.New(mcpapi.Config{
		Name: "binding", PublicURL: "http://localhost", Catalog: cat, API: api, NoAuth: true,
		Limits: mcpapi.Limits{Burst: 1_000_000}, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

// call returns the text of a tool's result.
func call(t *testing.T, server http.Handler, name, args string) string {
	t.Helper()
	r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(
		fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, name, args)))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	w := httptest.NewRecorder()
	server.ServeHTTP(w, r)
	var answer struct {
		Result struct{ Content []struct{ Text string } }
	}
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || len(answer.Result.Content) == 0 {
		t.Fatalf("%s: %s", args, w.Body)
	}
	return answer.Result.Content[0].Text
}

type inner struct {
	A string `json:"a" validate:"required,max=2"`
	B int    `json:"b"`
}

// Embedded is exported so that reflect can embed it.
type Embedded struct {
	V string `json:"v" validate:"required,max=2"`
}

// upper is not what was sent, so no rule for it says anything of the JSON.
type upper string

func (u *upper) UnmarshalText(text []byte) error {
	*u = upper(strings.ToUpper(strings.TrimSpace(string(text))))
	return nil
}

var (
	texts = []string{`""`, `"a"`, `"ab"`, `" ab "`, `"éé"`, `"a b"`, `"a,b"`, `"abcd"`, `"12"`, `"-1.5"`, `"a@b.co"`,
		`"2025-01-02"`}
	numbers = []string{`-1`, `0`, `1`, `2`, `3`, `8`, `16`, `17`}
	lists   = []string{`[]`, `[""]`, `["a"]`, `["a","a"]`, `["a","ab"]`, `["a","ab","abcd"]`}
	records = []string{`{}`, `{"a":""}`, `{"a":"x"}`, `{"a":"xyz"}`, `{"b":1}`}
	sizes   = []string{"required", "min=2", "max=2", "len=2", "gt=1", "lt=2", "gte=1,lte=3", "min=2|eq=1", "ne=2"}
)

func each(format string, values []string) (all []string) {
	for _, v := range values {
		all = append(all, fmt.Sprintf(format, v))
	}
	return all
}

// Each rule is tried on each type, and on a pointer to it, after each word that skips rules.
var kinds = []struct {
	value         any
	rules, values []string
	exact         []string // rules by which Portico also refuses every value that the validator does
}{
	{"", append([]string{"oneof=a ab", "oneof='a b' a0x2Cb", "email", "alpha", "alphanum", "number", "numeric", "eq=ab",
		"datetime=2006-01-02", "required_with=Other", "isdefault", "min=2,omitempty"}, sizes...), texts,
		[]string{"required", "min=2", "max=2", "len=2", "gt=1", "lt=2", "oneof=a ab", "oneof='a b' a0x2Cb", "alpha", "numeric"}},
	{upper(""), []string{"required", "max=2", "oneof=A AB"}, texts, nil},
	{0, append([]string{"oneof=1 2 8", "max=0x10", "max=010", "eq=2", "number"}, sizes...), numbers,
		[]string{"min=2", "max=2", "len=2", "gt=1", "lt=2", "gte=1,lte=3", "oneof=1 2 8", "max=0x10", "max=010", "eq=2"}},
	{0.0, []string{"required", "gt=0.5,lt=2.5", "min=1"}, append(numbers, `0.5`, `0.75`, `2.5`, `0.0`), []string{"gt=0.5,lt=2.5"}},
	{time.Duration(0), []string{"min=2ns", "max=8"}, numbers, []string{"min=2ns", "max=8"}},
	{false, []string{"required", "eq=true"}, []string{`true`, `false`}, nil},
	{time.Time{}, []string{"required", "gt"}, []string{`"2999-01-02T00:00:00Z"`}, nil},
	{[]byte{}, []string{"required", "max=2"}, []string{`""`, `"YWI="`, `"YWJj"`}, nil},
	{[]string{}, append([]string{"unique", "dive,required", "min=1,dive,max=2", "dive,omitempty,oneof=a ab"}, sizes...), lists,
		[]string{"unique", "dive,required", "min=1,dive,max=2", "dive,omitempty,oneof=a ab", "max=2"}},
	{[][]string{}, []string{"dive,max=1", "dive,dive,min=2"}, each("[%s]", lists), []string{"dive,max=1", "dive,dive,min=2"}},
	{map[string]int{}, []string{"min=1", "dive,min=2", "dive,keys,min=3,endkeys,max=2", "dive,keys,max=3,endkeys"},
		append(each(`{"key":%s}`, numbers), `{}`), []string{"min=1", "dive,min=2", "dive,keys,min=3,endkeys,max=2"}},
	{inner{}, []string{"", "required", "-", "structonly", "nostructlevel"}, records, []string{"", "required"}},
	{[]inner{}, []string{"required", "dive", "dive,omitempty", "dive,structonly"}, each("[%s]", records), []string{"dive"}},
	{[]*inner{}, []string{"dive,required", "dive,omitempty"}, append(each("[%s]", records), `[null]`), []string{"dive,required"}},
	{map[string]inner{}, []string{"required", "dive"}, each(`{"key":%s}`, records), []string{"dive"}},
	{Embedded{}, []string{"", "-", "omitempty"}, texts, nil},
}

func TestNothingThatTheValidatorAcceptsIsRefused(t *testing.T) {
	type tried struct {
		body   reflect.Type
		values []string
		exact  bool
	}
	var tools []tried
	cat := toolcatalog.New()
	for _, k := range kinds {
		base := reflect.TypeOf(k.value)
		for _, typ := range []reflect.Type{base, reflect.PointerTo(base)} {
			for _, skip := range []string{"", "omitempty,", "omitnil,", "omitzero,"} {
				for _, rule := range k.rules {
					if rule == "-" && skip != "" {
						continue
					}
					field := reflect.StructField{Name: "V", Type: typ,
						Tag: reflect.StructTag(fmt.Sprintf(`json:"v" validate:%q`, strings.TrimSuffix(skip+rule, ",")))}
					if base == reflect.TypeFor[Embedded]() {
						field.Name, field.Anonymous, field.Tag = "Embedded", true, field.Tag[len(`json:"v" `):]
					}
					values := append(each(`{"v":%s}`, k.values), `{}`)
					if typ != base && !field.Anonymous {
						values = append(values, `{"v":null}`)
					}
					body := reflect.StructOf([]reflect.StructField{field, {Name: "Other", Type: reflect.TypeFor[int]()}})
					cat.Toolset("t").Describe("POST /", toolcatalog.Tool{Name: fmt.Sprint("t", len(tools)),
						Description: "Validates.", Body: reflect.Zero(body).Interface(), Output: ""})
					tools = append(tools, tried{body, values, skip == "" && slices.Contains(k.exact, rule)})
				}
			}
		}
	}
	server := serve(t, cat, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "reached") }))
	validate, calls := validator.New(), 0
	for i, tool := range tools {
		for _, value := range tool.values {
			decoded := reflect.New(tool.body).Interface()
			if err := json.Unmarshal([]byte(value), decoded); err != nil {
				t.Fatal(err)
			}
			refusal := validate.Struct(decoded)
			got := call(t, server, fmt.Sprint("t", i), `{"requestBody":`+value+`}`)
			calls++
			if refusal == nil && got != "reached" {
				t.Errorf("%v accepts %s, but: %s", tool.body, value, got)
			}
			if isGiven := value != `{}` && value != `{"v":null}`; tool.exact && isGiven && refusal != nil && got == "reached" {
				t.Errorf("%v refuses %s, which was let through", tool.body, value)
			}
		}
	}
	t.Logf("%d values on %d fields", calls, len(tools))
}
