package skills

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/portico/portico/internal/text"
)

// maxLines is the length at which the Agent Skills format advises splitting SKILL.md.
const maxLines = 500

// Finding is a flaw in a skill's layout. The skill loads, but a model may miss part of it.
type Finding struct {
	// Skill is the skill's name.
	Skill string
	// File is a path within the skill.
	File string
	// Rule is broken-link, unlinked-reference, nested-reference or overlong.
	Rule string
	// Message gives the cause and the fix.
	Message string
}

// String returns the finding on one line.
func (f Finding) String() string {
	return text.Line(fmt.Sprintf("%s/%s: %s (%s)", f.Skill, f.File, f.Message, f.Rule))
}

// Lint finds links that lead nowhere, reference files that SKILL.md does not
// lead to in one step, and a SKILL.md of over 500 lines.
func Lint(skills []Skill) []Finding {
	var findings []Finding
	for _, s := range skills {
		lint(s, func(file, rule, format string, args ...any) {
			findings = append(findings, Finding{s.Name, file, rule, fmt.Sprintf(format, args...)})
		})
	}
	return findings
}

func lint(s Skill, report func(file, rule, format string, args ...any)) {
	exists := map[string]bool{}
	for _, f := range s.Files {
		for p := f.Path; !exists[p]; p = path.Dir(p) {
			exists[p] = true
		}
		if f.Path != mainFile {
			continue
		}
		if n := strings.Count(strings.TrimRight(f.Text(), "\n"), "\n") + 1; n > maxLines {
			report(mainFile, "overlong",
				"the file has %d lines: move detail to reference files until it has at most %d", n, maxLines)
		}
	}

	linkedFrom := map[string]string{} // the first file that leads to each; SKILL.md is read first
	follow := func(from, markdown string) {
		lead := func(to string) {
			if linkedFrom[to] == "" && to != from {
				linkedFrom[to] = from
			}
		}
		o := outlineOf(markdown)
		for _, link := range o.links {
			to, local := linkTarget(from, link)
			if !local {
				continue
			}
			switch {
			case to == ".." || strings.HasPrefix(to, "../") || path.IsAbs(to):
				report(from, "broken-link", "the link %q leaves the skill, where a model cannot follow it: "+
					"link a file of this skill by its relative path", link)
			case !exists[to]:
				report(from, "broken-link", "the link %q leads to no file: correct it or add %s", link, to)
			default:
				lead(to)
			}
		}
		for _, span := range o.code { // a path in backticks leads a model there as well as a link does
			lead(path.Clean(span))
		}
	}
	follow(mainFile, s.Body)
	refs := s.References()
	for _, f := range refs {
		follow(f.Path, f.Text())
	}

	for _, f := range refs {
		switch from := linkedFrom[f.Path]; {
		case from == "":
			report(f.Path, "unlinked-reference",
				"nothing links to the file: link it from SKILL.md and say when to read it")
		case from != mainFile:
			report(f.Path, "nested-reference", "the file is reached only through %s: link it from SKILL.md", from)
		case strings.Count(f.Path, "/") > 1:
			report(f.Path, "nested-reference", "the file is more than one folder deep: move it up")
		}
	}
}

// linkTarget returns the file that a link in from names, unless it is a URL or an anchor.
func linkTarget(from, link string) (file string, local bool) {
	if u, err := url.Parse(link); err == nil {
		if u.Scheme != "" || u.Host != "" || u.Path == "" {
			return "", false
		}
		link = u.Path
	}
	if path.IsAbs(link) {
		return link, true
	}
	return path.Join(path.Dir(from), link), true
}
