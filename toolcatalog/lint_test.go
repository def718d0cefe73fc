package toolcatalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/toolcatalog"
)

func rules(s toolcatalog.Snapshot) string {
	var found []string
	for _, f := range toolcatalog.Lint(s).Findings {
		found = append(found, string(f.Severity)+" "+f.Rule)
	}
	return strings.Join(found, ", ")
}

func withArgument(schema string) []byte {
	return []byte(`{"type":"object","properties":{"a":` + schema + `}}`)
}

func TestLint(t *testing.T) {
	type change = func(*toolcatalog.ToolInfo)
	input := func(s string) change { return func(i *toolcatalog.ToolInfo) { i.InputSchema = []byte(s) } }
	argument := func(s string) change { return input(string(withArgument(s))) }
	output := func(s string) change { return func(i *toolcatalog.ToolInfo) { i.OutputSchema = []byte(s) } }
	write := func(name, method, path string) change {
		return func(i *toolcatalog.ToolInfo) {
			i.Name, i.Method, i.Path, i.ReadOnly, i.Destructive = name, method, path, false, true
		}
	}
	for n, c := range []struct {
		want string
		edit change
	}{
		{"", argument(`{"type":"object","properties":{"$ref":{"type":"string"}},"additionalProperties":false}`)},
		{"fault name", func(i *toolcatalog.ToolInfo) { i.Name = "a.b" }},
		{"warning name-length", func(i *toolcatalog.ToolInfo) { i.Name = strings.Repeat("a", 41) }},
		{"warning description", func(i *toolcatalog.ToolInfo) { i.Description = "" }},
		{"warning description-length", func(i *toolcatalog.ToolInfo) { i.Description = strings.Repeat("é", 1025) }},
		{"warning hints", func(i *toolcatalog.ToolInfo) { i.Method = "DELETE" }},
		{"fault invalid-schema", input(`{`)},
		{"fault invalid-schema", argument(`{"type":"whole"}`)},
		{"fault root-type", input(`{"properties":{}}`)},
		{"fault root-properties", input(`{"type":"object"}`)},
		{"fault root-combinator", input(`{"type":"object","properties":{},"oneOf":[{}]}`)},
		{"fault argument-name", input(`{"type":"object","properties":{"$top":{"type":"string"}}}`)},
		{"fault ref", argument(`{"$ref":"#"}`)},
		{"fault array-items", argument(`{"anyOf":[{"type":["array","null"]}]}`)},
		{"fault boolean-schema", argument(`{"type":"array","items":true}`)},
		{"fault numeric-enum", argument(`{"enum":[1,2]}`)},
		{"warning untyped-argument", argument(`{}`)},
		{"warning x-mcp-header", argument(`{"type":"string","x-mcp-header":"A"}`)},
		{"warning schema-size", argument(`{"type":"string","description":"` + strings.Repeat("a", 5000) + `"}`)},
		{"note dropped-keywords", argument(`{"type":"string","pattern":"^(?!a)"}`)},
		{"fault root-type", output(`{"type":"array"}`)},
		{"warning output-format", output(string(withArgument(`{"format":"date"}`)))},
		{"warning issues-credential", output(`{"type":"object","properties":{"result":{"items":{"properties":{"accessToken":{}}}}}}`)},
		{"warning issues-credential", write("createAPIKey", "POST", "/api-keys")},
		{"warning issues-credential", write("create", "POST", "/users/{id}/access_tokens")},
		{"warning issues-credential", write("session", "POST", "/login")},
		{"", write("revoke_token", "POST", "/tokens/{id}/revoke")},
		{"", write("drop", "DELETE", "/tokens/{id}")},
		{"", write("accept_invite", "POST", "/invites/{token}")},
	} {
		tool := info("t")
		c.edit(&tool)
		if got := rules(snapshot(tool)); got != c.want {
			t.Errorf("case %d: got %q, want %q\n%v", n, got, c.want, toolcatalog.Lint(snapshot(tool)))
		}
	}
	if got := rules(snapshot(info("a"), info("a"))); got != "fault duplicate-name" {
		t.Errorf("duplicates: %s", got)
	}
}

func TestLintCounts(t *testing.T) {
	for n, want := range map[int]string{100: "", 101: "warning search-mode", 129: "warning search-mode, warning tool-count"} {
		var s toolcatalog.Snapshot
		for i := range n {
			s.Tools = append(s.Tools, info(fmt.Sprint("t", i)))
		}
		s.Tools[7].Toolset, s.Tools[7].Title = "small", strings.Repeat("a", 100)
		if got := rules(s); got != want {
			t.Errorf("%d tools: got %q, want %q", n, got, want)
		}
		r := toolcatalog.Lint(s)
		if len(r.Largest) != 10 || r.Largest[0].Name != "t7" || r.Toolsets[0].Tools != n-1 || r.Toolsets[0].Bytes+r.Toolsets[1].Bytes != r.Total.Bytes {
			t.Errorf("sizes:\n%v", r)
		}
	}
}

func TestReportsHoldNoControlCharacters(t *testing.T) {
	s := snapshot(info("a\x1b[2J"))
	if text := toolcatalog.Lint(s).String() + toolcatalog.Diff(s, snapshot()).String(); strings.Contains(text, "\x1b") {
		t.Errorf("%q", text)
	}
}
