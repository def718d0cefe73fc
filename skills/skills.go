// Package skills loads Agent Skills: folders of Markdown that tell a model how
// to work in one area of a product.
//
// A skill is a folder with a SKILL.md, whose YAML frontmatter gives its name
// and description. Every other Markdown file in the folder is a reference file.
// [Load] reads skills from any [io/fs.FS] and [Lint] checks their layout. Give
// them to mcpapi.Config.Skills to serve them.
package skills

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"
)

const mainFile = "SKILL.md"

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
		if f.Path != mainFile && isMarkdown(f.Path) {
			refs = append(refs, f)
		}
	}
	return refs
}

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }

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
