package skills_test

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/skills"
)

const head = "---\nname: a\ndescription: Does a.\n---\n"

// tree takes pairs of path and content. Content that starts with "->" is a symbolic link.
func tree(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		fsys[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
		if target, ok := strings.CutPrefix(pairs[i+1], "->"); ok {
			fsys[pairs[i]] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func load(t *testing.T, fsys fs.FS) []skills.Skill {
	t.Helper()
	all, err := skills.Load(fsys)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestLayouts(t *testing.T) {
	for name, fsys := range map[string]fstest.MapFS{
		"at the root":    tree("a/SKILL.md", head, "a/r/x.md", "x", "README.md", "", "evals/README.md", ""),
		"under folders":  tree("x/y/a/SKILL.md", head, "x/y/a/r/x.md", "x", "x/NOTES.md", ""),
		"itself a skill": tree("SKILL.md", head, "r/x.md", "x"),
		"letter case":    tree("a/skill.MD", head, "a/r/x.md", "x"),
		"hidden files": tree("a/SKILL.md", head, "a/r/x.md", "x", "a/.env", "", "a/r/.x.md",
			"", "a/.git/x.md", "", ".old/a/SKILL.md", head),
		"mounted volume": tree("..1/a/SKILL.md", head, "..1/a/r/x.md", "x", "..data", "->..1", "a", "->..data/a"),
		"shared file":    tree("a/SKILL.md", head, "a/r/x.md", "->../../x.md", "x.md", "x"),
	} {
		want := []skills.Skill{{
			Name: "a", Title: "a", Description: "Does a.",
			Frontmatter: json.RawMessage(`{"name":"a","description":"Does a."}`),
			Files:       []skills.File{{Path: "SKILL.md", Data: []byte(head)}, {Path: "r/x.md", Data: []byte("x")}},
		}}
		if diff := cmp.Diff(want, load(t, fsys)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

//go:embed testdata/.agents/skills
var underHiddenFolder embed.FS

func TestEmbeddedFromHiddenFolder(t *testing.T) {
	if all := load(t, underHiddenFolder); len(all) != 1 || all[0].Name != "a" {
		t.Errorf("got %+v", all)
	}
}

func TestSavedAnyWay(t *testing.T) {
	const body = "```\n# no\n```\n# *Заказы* &amp; `co` #\n\n---\n"
	const text = "---\nname: a\ndescription: >\n  注文を扱います。\n  次の文。\nmetadata: {since: 2026-01-02, 1: x}\n--- \n\n" +
		body
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		s := load(t, tree("a/SKILL.md", saved))[0]
		got := []string{s.Title, s.Summary(), s.Body, string(s.Frontmatter), string(s.Files[0].Data), s.Files[0].Text()}
		want := []string{"Заказы & co", "注文を扱います。", body,
			`{"name":"a","description":"注文を扱います。 次の文。\n","metadata":{"since":"2026-01-02","1":"x"}}`, saved, text}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFaults(t *testing.T) {
	main := func(text string) fstest.MapFS { return tree("a/SKILL.md", text) }
	many := main(head)
	for i := range 512 {
		many[fmt.Sprintf("a/%d.txt", i)] = &fstest.MapFile{}
	}
	maze := main(head) // each folder is reached by twice as many paths as the one before
	for i := range 16 {
		maps.Copy(maze, tree(fmt.Sprintf("a/.%d/l", i), fmt.Sprintf("->../.%d", i+1),
			fmt.Sprintf("a/.%d/r", i), fmt.Sprintf("->../.%d", i+1)))
	}
	maps.Copy(maze, tree("a/in", "->.0", "a/.16/.end", ""))
	for want, fsys := range map[string]fstest.MapFS{
		"links lead to this folder over 64 times":  maze,
		"skills: a\ufffd[2J/SKILL.md: the name":    tree("a\x1b[2J/SKILL.md", head),
		"no folder holds a SKILL.md":               tree(),
		"a/SKILL.md: there is no frontmatter":      main("# A\n---\nx\n---\n"),
		"a/SKILL.md: the frontmatter does not end": main("---\nname: a\n"),
		"a/SKILL.md: the frontmatter is not valid YAML": main(
			"---\nname: a\ndescription: b: c\n---\n"),
		`the key "name" twice`: main(
			"---\nname: a\nname: a\n---\n"),
		"is not a mapping": main("---\n- a\n---\n"),
		"has no name: add one\nskills: a/SKILL.md: the frontmatter has no description": main("---\n---\n"),
		"the description is not text": main(
			"---\nname: a\ndescription: [b]\n---\n"),
		"the description has 1025 characters": main(strings.Replace(head,
			"Does a.", strings.Repeat("é", 1025), 1)),
		"the name has 65 characters": main(strings.Replace(head,
			"name: a", "name: "+strings.Repeat("a", 65), 1)),
		`the name "a--b" is not valid`: main(strings.Replace(head,
			"name: a", "name: a--b", 1)),
		`the name "a" is not the folder's, "b"`: tree("b/SKILL.md", head),
		`y/a/SKILL.md: the name "a" is taken by x/a`: tree("x/a/SKILL.md",
			head, "y/a/SKILL.md", head),
		"b: the folder has SKILLS.md but no": tree("a/SKILL.md",
			head, "b/SKILLS.md", head),
		"two files are named SKILL.md": tree("a/SKILL.md",
			head, "a/skill.md", head),
		"a/x.md: the file is not UTF-8": tree("a/SKILL.md",
			head, "a/x.md", "\xff\xfex\x00"),
		"a: the skill has over 512 files": many,
		"a: the skill is over 16 MiB": tree("a/SKILL.md",
			head, "a/x", strings.Repeat("x", 16<<20)),
		"a/x.md: the symbolic link leaves": tree("a/SKILL.md",
			head, "a/x.md", "->../../secret"),
		"a/y.md: the symbolic link leaves": tree("a/SKILL.md",
			head, "a/y.md", "->.up/secret", "a/.up", "->/"),
		"a/up: the symbolic link leads back": tree("a/SKILL.md",
			head, "a/up", "->.."),
		"a/me: the symbolic link leads back": tree("a/SKILL.md",
			head, "a/me", "->me"),
	} {
		if _, err := skills.Load(fsys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTitleBeforeTextThatIsSlowToParse(t *testing.T) {
	if s := load(t, tree("a/SKILL.md", head+"# T\n\n"+strings.Repeat("[a](", 1<<20)))[0]; s.Title != "T" {
		t.Error(s.Title)
	}
}

func TestSummary(t *testing.T) {
	for description, want := range map[string]string{
		"One. Two.":                       "One.",
		"No\nend":                         "No end",
		"Edits v1.2 files, e.g. a.md. Go": "Edits v1.2 files, e.g. a.md.",
		`Says "hi!" Then stops.`:          `Says "hi!"`,
	} {
		if got := (skills.Skill{Description: description}).Summary(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLint(t *testing.T) {
	fsys := tree(
		"a/SKILL.md", head+
			"[1](./r/one.md#top) [2][two] `r/three.md` [4](r/deep/four.md) ![](gone.png) [](../b/SKILL.md) [](r/)\n"+
			"[](https://example.com/x.md) [](#here) `[](code.md)`\n\n[two]: r/t%20wo.md\n"+strings.Repeat("x\n", 493),
		"a/r/one.md", "[](second.md) [](../SKILL.md) [](r/one.md)", "a/r/t wo.md", "", "a/r/three.md",
		"", "a/r/deep/four.md", "",
		"a/r/second.md", "", "a/r/alone.md", "[](alone.md)", "a/script.sh", "",
		"b/SKILL.md", strings.Replace(head, "name: a", "name: b", 1)+strings.Repeat("x\n", 496),
	)
	var got []string
	for _, f := range skills.Lint(load(t, fsys)) {
		got = append(got, f.Skill+"/"+f.File+" "+f.Rule)
	}
	want := []string{
		"a/SKILL.md overlong", "a/SKILL.md broken-link", "a/SKILL.md broken-link", "a/r/one.md broken-link",
		"a/r/alone.md unlinked-reference", "a/r/deep/four.md nested-reference", "a/r/second.md nested-reference",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFindingCannotSteerATerminal(t *testing.T) {
	if got := skills.Lint(load(t, tree("a/SKILL.md", head+"[](%1b%0a.md)")))[0].String(); strings.ContainsAny(got,
		"\x1b\n") {
		t.Errorf("%q", got)
	}
}

func TestCorpus(t *testing.T) {
	corpus := os.Getenv("PORTICO_CORPUS")
	if corpus == "" {
		t.Skip("PORTICO_CORPUS is not set")
	}
	all := load(t, os.DirFS(filepath.Join(corpus, "skills")))
	if len(all) != 4 || len(skills.Lint(all)) > 0 {
		t.Errorf("got %d skills and the findings %v", len(all), skills.Lint(all))
	}
	for _, s := range all {
		if !strings.HasPrefix(s.Body, "# "+s.Title+"\n") || strings.Contains(s.Body+s.Description, "\r") {
			t.Errorf("%s has the title %q and starts %.60q", s.Name, s.Title, s.Body)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(head + "# T\n[x](y%zz) `z`")
	f.Add("---\r\nname: &n a\r\ndescription: *n\r\n<<: {k: .inf}\r\n---")
	f.Add("---\nname: a\ndescription: d\nk: &k [*k]\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		all, err := skills.Load(fstest.MapFS{"a/SKILL.md": {Data: []byte(text)}})
		if err != nil {
			return
		}
		skills.Lint(all)
		if s := all[0]; s.Name != "a" || s.Title == "" || s.Summary() == "" || !json.Valid(s.Frontmatter) ||
			!strings.HasSuffix(s.Files[0].Text(), s.Body) {
			t.Errorf("loaded %+v", s)
		}
	})
}
