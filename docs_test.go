package portico_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// files returns the text of every file in the repository with that extension.
func files(t *testing.T, extension string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, d.Name()):
			return fs.SkipDir
		case filepath.Ext(path) != extension:
			return nil
		}
		data, err := os.ReadFile(path)
		found[path] = strings.ReplaceAll(string(data), "\r\n", "\n")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// bare returns code without the spacing that its surroundings decide.
func bare(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestCodeInTheDocsIsCompiled(t *testing.T) {
	var sources []string
	for _, source := range files(t, ".go") {
		sources = append(sources, bare(source))
	}
	blocks, gap := regexp.MustCompile("(?s)```go\n(.*?)```"), regexp.MustCompile(`(?m)^\s*// \.\.\.$`)
	checked := 0
	for name, page := range files(t, ".md") {
		for _, block := range blocks.FindAllStringSubmatch(page, -1) {
			checked++
			if !slices.ContainsFunc(sources, func(source string) bool { return holdsInOrder(source, gap.Split(block[1], -1)) }) {
				t.Errorf("%s: no Go file holds this block:\n%s", name, block[1])
			}
		}
	}
	if checked == 0 {
		t.Error("no code was found in the docs")
	}
}

func holdsInOrder(source string, pieces []string) (ok bool) {
	for _, piece := range pieces {
		if _, source, ok = strings.Cut(source, bare(piece)); !ok {
			return false
		}
	}
	return true
}

func TestTheDocsLinkToFilesAndNameTestsThatExist(t *testing.T) {
	declared := map[string]bool{}
	for _, source := range files(t, ".go") {
		for _, match := range regexp.MustCompile(`(?m)^func (\w+)\(`).FindAllStringSubmatch(source, -1) {
			declared[match[1]] = true
		}
	}
	links, tests := regexp.MustCompile(`\]\(([^):# ]+)[#)]`), regexp.MustCompile(`\b(Test|Fuzz|Benchmark)[A-Z]\w+`)
	for name, page := range files(t, ".md") {
		for _, link := range links.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(name), link[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
		for _, test := range tests.FindAllString(page, -1) {
			if !declared[test] {
				t.Errorf("%s: there is no %s", name, test)
			}
		}
	}
}

func TestTheDocsLinkToHeadingsThatExist(t *testing.T) {
	code, punctuation := regexp.MustCompile("(?s)```.*?```"), regexp.MustCompile(`[^\w -]`)
	headings, links := regexp.MustCompile(`(?m)^#+ (.+)$`), regexp.MustCompile(`\]\(([^):# ]*)#([^)]+)\)`)
	pages, anchors := files(t, ".md"), map[string]bool{}
	for name, page := range pages {
		for _, heading := range headings.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
			anchors[name+"#"+strings.ReplaceAll(words, " ", "-")] = true
		}
	}
	for name, page := range pages {
		for _, link := range links.FindAllStringSubmatch(code.ReplaceAllString(page, ""), -1) {
			target := name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(name), link[1])
			}
			if !anchors[target+"#"+link[2]] {
				t.Errorf("%s: %s has no heading #%s", name, target, link[2])
			}
		}
	}
}
