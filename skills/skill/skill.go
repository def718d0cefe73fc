// Package skill describes a loaded skill. Hosts use it through package skills. It
// is a separate package so that a host with no skills compiles no Markdown or
// YAML parser.
package skill

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"
)

// Skill is one skill folder.
type Skill struct {
	// Name is the frontmatter's name, which is also the folder's.
	Name string
	// Title is the first heading of SKILL.md, or Name if its first 8 KiB have none.
	Title string
	// Description is the frontmatter's description.
	Description string
	// Frontmatter is the whole frontmatter, as a JSON object.
	Frontmatter json.RawMessage
	// Body is SKILL.md without its frontmatter, with LF line ends.
	Body string
	// Files is every file that is not hidden, SKILL.md included, in path order.
	Files []File
}

// File is one file of a skill.
type File struct {
	// Path is slash-separated and relative to the skill's folder.
	Path string
	// Data is the file, byte for byte.
	Data []byte
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text returns the file without a byte order mark and with LF line ends.
func (f File) Text() string {
	return lineEnds.Replace(strings.TrimPrefix(string(f.Data), "\ufeff"))
}

// References returns the Markdown files other than SKILL.md, in path order.
func (s Skill) References() []File {
	var refs []File
	for _, f := range s.Files {
		if f.Path != "SKILL.md" && strings.EqualFold(path.Ext(f.Path), ".md") {
			refs = append(refs, f)
		}
	}
	return refs
}

var (
	sentenceEnd  = regexp.MustCompile(`[.!?]["')”’]* |[。！？।؟]`)
	abbreviation = regexp.MustCompile(`(?i)\b(e\.g|i\.e|vs|cf|incl|approx)\. $`)
)

// Summary returns the first sentence of the description, on one line.
func (s Skill) Summary() string {
	line := strings.Join(strings.Fields(s.Description), " ")
	for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
		if sentence := line[:end[1]]; !abbreviation.MatchString(sentence) {
			return strings.TrimSpace(sentence)
		}
	}
	return line
}
