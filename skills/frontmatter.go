package skills

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/yamltree"
)

// The limits of the Agent Skills format, in characters.
const (
	maxName        = 64
	maxDescription = 1024
)

var (
	validName = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	fence     = regexp.MustCompile(`(?m)^---[ \t]*$`)
)

// cutFrontmatter splits text. The frontmatter keeps its opening fence, so that
// YAML errors count lines as the file does.
func cutFrontmatter(text string) (frontmatter, body string, err error) {
	fences := fence.FindAllStringIndex(text, 2)
	if len(fences) == 0 || strings.TrimSpace(text[:fences[0][0]]) != "" {
		return "", text, errors.New(
			"there is no frontmatter: start the file with name and description between two lines of ---")
	}
	if len(fences) == 1 {
		return "", text, errors.New("the frontmatter does not end: close it with a line of ---")
	}
	return text[:fences[1][0]], strings.TrimLeft(text[fences[1][1]:], "\n"), nil
}

// parse reads the text of a SKILL.md.
func parse(text string) (Skill, startup.Faults) {
	frontmatter, body, err := cutFrontmatter(text)
	if err != nil {
		return Skill{}, startup.Faults{err}
	}
	doc, err := yamltree.ToJSON([]byte(frontmatter))
	if err != nil {
		return Skill{}, startup.Faults{fmt.Errorf(
			"the frontmatter is not valid YAML (a value that contains \": \" needs quotes): %w", err)}
	}
	var fields map[string]any
	if json.Unmarshal(doc, &fields) != nil {
		return Skill{}, startup.Faults{errors.New("the frontmatter is not a mapping: write it as lines of key: value")}
	}

	var faults startup.Faults
	field := func(key string, limit int) string {
		value, isText := fields[key].(string)
		switch n := utf8.RuneCountInString(value); {
		case !isText && fields[key] != nil:
			faults.Addf("the %s is not text: put it in quotes", key)
		case strings.TrimSpace(value) == "":
			faults.Addf("the frontmatter has no %s: add one", key)
			return ""
		case n > limit:
			faults.Addf("the %s has %d characters: shorten it to %d", key, n, limit)
		}
		return value
	}
	s := Skill{
		Name:        field("name", maxName),
		Description: strings.TrimSpace(field("description", maxDescription)),
		Frontmatter: doc,
		Body:        body,
	}
	if s.Name != "" && !validName.MatchString(s.Name) {
		faults.Addf("the name %q is not valid: use a to z, digits and single hyphens between them", s.Name)
	}
	s.Title = cmp.Or(titleOf(body), s.Name)
	return s, faults
}
