// Package skills loads Agent Skills: folders of Markdown that tell a model how
// to work in one area of a product.
//
// A skill is a folder with a SKILL.md, whose YAML frontmatter gives its name
// and description. Every other Markdown file in the folder is a reference file.
// [Load] reads skills from any [io/fs.FS] and [Lint] checks their layout. Give
// them to mcpapi.Config.Skills to serve them:
//
//	//go:embed skills
//	var skillFiles embed.FS
//	...
//	all, err := skills.Load(skillFiles)
//	...
//	server, err := mcpapi.New(mcpapi.Config{..., Skills: all})
package skills

import (
	"path"
	"strings"

	"github.com/portico/portico/skills/skill"
)

const mainFile = "SKILL.md"

// Skill is one skill folder.
type Skill = skill.Skill

// File is one file of a skill.
type File = skill.File

func isMarkdown(name string) bool { return strings.EqualFold(path.Ext(name), ".md") }
