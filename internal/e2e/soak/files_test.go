//go:build linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/portico/portico/skills"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

const hugeFile = 8 << 30 // sparse, so that it takes no room

func save(t *testing.T, path, text string) string {
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// aliasBomb is YAML that stands for 10^30 values.
func aliasBomb() string {
	text := "x-0: &a0 [x]\n"
	for level := 1; level <= 30; level++ {
		text += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d, ", level-1), 10))
	}
	return text
}

func TestDocumentLimits(t *testing.T) {
	refusal := func(path string) string {
		_, err := openapi.AddFile(toolcatalog.New(), path, openapi.Config{All: true, Logger: quiet})
		return fmt.Sprint(err)
	}
	document := func(t *testing.T, text string) string { return save(t, filepath.Join(t.TempDir(), "api"), text) }
	const asJSON, asYAML = `{"openapi": "3.1.0", "paths": {}, "x-data": `, "openapi: 3.1.0\npaths: {}\n"
	capped(t, "size", func(t *testing.T) {
		path := document(t, asYAML)
		check(t, os.Truncate(path, hugeFile))
		says(t, refusal(path), "larger than 64 MiB")
	})
	capped(t, "values", func(t *testing.T) {
		says(t, refusal(document(t, asJSON+"["+strings.Repeat("0,", 30_000_000)+"0]}")), "more than 4000000 values")
	})
	capped(t, "YAML_values", func(t *testing.T) {
		says(t, refusal(document(t, asYAML+"x-data: ["+strings.Repeat("0,", 30_000_000)+"0]")), "values")
	})
	capped(t, "nesting", func(t *testing.T) {
		says(t, refusal(document(t, asJSON+nested(1_000_000)+"}")), "depth")
	})
	capped(t, "YAML_aliases", func(t *testing.T) {
		says(t, refusal(document(t, asYAML+aliasBomb())), "aliases expand to more than")
	})
}

func TestSkillLimits(t *testing.T) {
	// load saves a skill with more frontmatter, and lets add put files beside it.
	load := func(t *testing.T, frontmatter string, add func(folder string)) string {
		root := t.TempDir()
		add(filepath.Dir(save(t, filepath.Join(root, "guide", "SKILL.md"), "---\nname: guide\ndescription: A guide.\n"+frontmatter+"---\nRead on.\n")))
		_, err := skills.Load(os.DirFS(root))
		return fmt.Sprint(err)
	}
	capped(t, "size", func(t *testing.T) {
		says(t, load(t, "", func(folder string) { check(t, os.Truncate(save(t, filepath.Join(folder, "film.bin"), ""), hugeFile)) }), "over 16 MiB")
	})
	capped(t, "files", func(t *testing.T) {
		says(t, load(t, "", func(folder string) {
			for n := range 512 {
				save(t, filepath.Join(folder, fmt.Sprint(n, ".txt")), "text")
			}
		}), "over 512 files")
	})
	capped(t, "YAML_aliases", func(t *testing.T) { says(t, load(t, aliasBomb(), func(string) {}), "alias") })
}
