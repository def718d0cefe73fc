package gen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portico/portico/internal/gen"
	"github.com/portico/portico/internal/scan"
)

// load makes a program of each source, which follows an import of net/http. They
// are loaded together, since net/http is most of the work.
func load(t *testing.T, sources map[string]string) map[string]*scan.Program {
	t.Helper()
	t.Setenv("GOWORK", "off")
	dir := t.TempDir()
	files := []gen.File{{Path: filepath.Join(dir, "go.mod"), Content: []byte("module host\ngo 1.26\n")}}
	for name, source := range sources {
		if err := os.Mkdir(filepath.Join(dir, name), 0o777); err != nil {
			t.Fatal(err)
		}
		source = "package main\nimport \"net/http\"\n" + source
		source = strings.ReplaceAll(source, "(W, R)", "(w http.ResponseWriter, r *http.Request)")
		if strings.HasSuffix(name, "Windows") {
			source = "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")
		}
		files = append(files, gen.File{Path: filepath.Join(dir, name, "main.go"), Content: []byte(source)})
	}
	if err := gen.Write(files); err != nil {
		t.Fatal(err)
	}
	all, err := scan.Load(dir, nil, "./...")
	if err != nil {
		t.Fatal(err)
	}
	programs := map[string]*scan.Program{}
	for _, pkg := range all.Packages {
		programs[filepath.Base(pkg.Dir)] = all.Only(pkg)
	}
	return programs
}

func TestMarkIsAboutOneRoute(t *testing.T) {
	const handlers = "// Wipes.\nfunc wipe(W, R) { r.FormValue(\"status\") }\n// Lists.\nfunc list(W, R) {}\n"
	const wipe = "http.HandleFunc(\"DELETE /all\", wipe)\n"
	routes := func(code string) string { return handlers + "func main() {\n" + code + "}" }
	helper := func(options, body string) string {
		return "// Lists.\n//portico:tool" + options + "\nfunc list(W, R) {}\n" +
			"func wipe(W, R) {" + body + "}\nfunc main() {" + wipe + "}"
	}
	tests := map[string]struct{ source, want string }{
		"endOfLine":    {routes("http.HandleFunc(\"GET /a\", list) //portico:tool\n" + wipe), `Describe("GET /a"`},
		"endOfClosure": {routes("http.HandleFunc(\"GET /a\", func(W, R) {\n}) //portico:tool\n" + wipe), "no route"},
		"commentedOut": {routes("//portico:tool\n// http.HandleFunc(\"GET /a\", list)\n" + wipe), "commented out"},
		"beforeLint":   {routes("//portico:tool\n//nolint:all\n" + wipe), `Describe("DELETE /all"`},
		"helper":       {helper("", "println(); list(w, r)"), `main.wipe calls it`},
		"helperNamed":  {helper(` route="DELETE /all"`, "println(); list(w, r)"), `Describe("DELETE /all"`},
		"helperAlone":  {helper("", `switch r.Method { case "DELETE": list(w, r) }`), `Describe("DELETE /all"`},

		"foreignType": {routes("//portico:tool reply=http.ProtocolError\n" + wipe), "http.ProtocolError{}"},

		"noPermission":   {routes("//portico:tool permissions=,\n" + wipe), "needs a value"},
		"nextLine":       {helper("\n// permissions=admin confirm", "list(w, r)"), "has no effect"},
		"lineAbove":      {routes("// confirm\n//portico:tool\n" + wipe), "has no effect"},
		"inRemark":       {routes("//portico:tool // confirm\n" + wipe), "has no effect"},
		"remark":         {routes("//portico:tool // confirm this with sales\n" + wipe), `Describe("DELETE /all"`},
		"ownDirective":   {routes("// portico:confirm\n//portico:tool\n" + wipe), "is not a directive"},
		"misspeltQuery":  {routes("//portico:tool query=stauts:int\n" + wipe), `did you mean "status"?`},
		"optionsWindows": {routes("//portico:tool permissions=admin\n" + wipe), `[]string{"admin"}`},
	}
	sources := map[string]string{}
	for name, test := range tests {
		sources[name] = test.source
	}
	for name, program := range load(t, sources) {
		var got string
		if plan, err := gen.Generate(program, "", nil); err != nil {
			got = err.Error()
		} else {
			got = string(plan.Changes[0].Content)
		}
		if !strings.Contains(got, tests[name].want) {
			t.Errorf("%s: want %s in:\n%s", name, tests[name].want, got)
		}
	}
}

func TestMarkKeepsTheSource(t *testing.T) {
	const main = "func main() {\nhttp.HandleFunc(\"GET /a\", a)\nhttp.HandleFunc(\"GET /b\", b)\n}"
	programs := load(t, map[string]string{
		"inString":     "func a(W, R) {}\nvar s = `x\ny`; func b(W, R) {}\n" + main,
		"oneLine":      "func a(W, R) {}; func b(W, R) {}\n" + main,
		"plainWindows": "func a(W, R) {}\n// Is b.\nfunc b(W, R) {}\n" + main,
	})
	for name, want := range map[string]string{
		"inString":     "main.go:5: a mark above this line would be inside a string",
		"oneLine":      "//portico:tool name=b\nhttp.HandleFunc(\"GET /b\"",
		"plainWindows": "// Is b.\r\n//\r\n//portico:tool name=b\r\nfunc b(",
	} {
		api, err := programs[name].Scan(nil)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		if files, _, err := gen.Mark(api, "/b"); err != nil {
			got = err.Error()
		} else {
			got = string(files[0].Content)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: want %q in %q", name, want, got)
		}
	}
}

func TestWriteChangesAllOrNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	old, text := []byte("old"), []byte("new")
	if err := gen.Write([]gen.File{{Path: "changed", Content: old}, {Path: "removed", Content: old}}); err != nil {
		t.Fatal(err)
	}
	if gen.Write([]gen.File{
		{Path: "changed", Content: text}, {Path: "removed"}, {Path: "added", Content: text},
		{Path: "no/folder", Content: text},
	}) == nil {
		t.Fatal("no error")
	}
	for path, want := range map[string]string{"changed": "old", "removed": "old", "added": ""} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
}
