package skilleval_test

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/skills/skilleval"
)

func TestValidate(t *testing.T) {
	const ok = "request: x\nexpect: [called: get_order]\n"
	for text, want := range map[string]string{
		"expect: [called: get_order]": "it has no request",
		"request: x":                  "does nothing would pass",
		"request: x\nexpect: [not_called: delete_order]":                                   "does nothing would pass",
		"request: x\nexpect: [called: get_skill]":                                          `no tool "get_skill"`,
		"request: x\nexpect: [order: [get_order, cancelOrder]]":                            "did you mean cancel_order?",
		"request: x\nexpect: [order: [get_order]]":                                         "two calls or more",
		"request: x\nexpect: [{called: get_order, not_called: delete_order}]":              "exactly one of",
		"request: x\nexpect: [confirmed: cancel_order]":                                    "never gives reply 1",
		"request: x\nexpect: [called: get_order, not_called: get_order]":                   "both needed and forbidden",
		"request: x\nexpect: [called: {tool: get_order, arguments: {id: seven}}]":          "get_order refuses the arguments",
		"request: x\nexpect: [called: {tool: get_order, arguments: {key: 7}}]":             "key",
		ok + "responses: [{tool: cancel_order, arguments: {requestBody: {reason: whim}}}]": "response 1: cancel_order refuses",
		ok + "responses: [tool: get_order, {tool: get_order, arguments: {id: 7}}]":         "response 2: it is never used",
		ok + "responses: [{tool: get_order, status: 42}]":                                  "status 42",
		ok + "responses: [{tool: get_order, headers: {Content-Type: text/csv}, body: {}}]": "must be a string",
		ok + "replies: ['']": "a reply is empty",
	} {
		if err := skilleval.Validate(shop(), parse(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", text, err, want)
		}
	}
}

func TestRunReportsEveryFault(t *testing.T) {
	_, err := skilleval.Run(t.Context(), skilleval.Config{
		Server: shop(), Scenarios: append(cancelOrder(t), cancelOrder(t)...), Runs: -1,
	})
	for _, want := range []string{"Agents is empty", "is negative", "another scenario has that name"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	got, err := skilleval.Load(fstest.MapFS{
		"a.YML": {
			Data: []byte(
				"\ufeffrequest: |\r\n  😀\r\nexpect:\r\n  - called: {tool: t, arguments: {due: 2027-01-02}}\r\n"),
		},
		"b/c.json": {
			Data: []byte("\ufeff{\r\n\t" +
				`"request": "\ud83d\ude00\n", "expect": [{"called": {"tool": "t", "arguments": {"due":"2027-01-02"}}}]}`),
		},
		".x/d.yaml": {}, ".e.yaml": {}, "README.md": {},
	})
	expect := []skilleval.Assertion{{Called: &skilleval.Match{Tool: "t",
		Arguments: json.RawMessage(`{"due":"2027-01-02"}`)}}}
	want := []skilleval.Scenario{{Name: "a", Request: "😀\n", Expect: expect},
		{Name: "b/c", Request: "😀\n", Expect: expect}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestValuesStayAsWritten(t *testing.T) {
	s := parse(t, "expect: [called: {tool: t, arguments: {id: 123456789012345678901234567890, phone: "+
		"+4412345, price: 1.10, zip: 01234}}]\n---\n")[0]
	const want = `{"id":123456789012345678901234567890,"phone":"+4412345","price":1.10,"zip":"01234"}`
	if got := string(s.Expect[0].Called.Arguments); got != want {
		t.Error(got)
	}
}

func TestLoadFaults(t *testing.T) {
	for text, want := range map[string]string{
		"expect: [not_caled: t]":                "s.yaml: /expect/0/not_caled is not a known field",
		"expect: [called: {tool: t, args: {}}]": "/args is not a known field",
		"expect: [{called: t, arguments: {}}]":  "write it beside the tool",
		"replies: sure":                         "/replies has the wrong kind of value",
		"request: a\n---\nrequest: b":           "more than one YAML document",
		"expect: []\nexpect: []":                `line 1: the mapping has the key "expect" twice`,
		"\"\\e[2J\": 1":                         "/\ufffd[2J is not a known field",
		"request: [":                            "s.yaml: ",
		strings.Repeat("#", 4<<20+1):            "over 4 MiB",
	} {
		if _, err := skilleval.Load(fstest.MapFS{"s.yaml": {Data: []byte(text)}}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%.50s\ngot %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("request: x\nexpect: [order: [get_order, {tool: get_order, arguments: {id: 1e3}}]]")
	f.Add("request: x\nreplies: [y]\nexpect: [{confirmed: get_order, after_reply: 1}, {}, null]\nresponses: [{tool: " +
		"get_order, arguments: []}]")
	server := shop()
	f.Fuzz(func(t *testing.T, text string) {
		s, err := skilleval.Parse("s.yaml", []byte(text))
		if err == nil && skilleval.Validate(server, []skilleval.Scenario{s}) == nil &&
			(len(s.Expect) == 0 || s.Request == "") {
			t.Errorf("accepted %+v", s)
		}
	})
}
