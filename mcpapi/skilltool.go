package mcpapi

import (
	"fmt"
	"path"
	"strings"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/skills/skill"
)

var lookUp = tool.Hints{ReadOnly: true, Idempotent: true}

// addSkillTool lists the tool with which a model fetches a skill by itself. It
// has no output schema, under which a client would show the text escaped.
func (t *toolTable) addSkillTool(c *Config) error {
	if len(c.Skills) == 0 {
		return nil
	}
	if t.find(selection{search: true}, c.SkillTool) != nil {
		return fmt.Errorf("tool %s: the skill tool has that name: set Config.SkillTool to another", c.SkillTool)
	}
	e := builtIn(&tool.Tool{
		Name:        c.SkillTool,
		Title:       "Get skill",
		Description: describeSkills(c.Skills),
		Hints:       lookUp,
		Params: []tool.Param{
			stringParam("name", "The skill's name.", true),
			stringParam("file",
				"A reference file, by the path that the skill links it with. Leave out for the skill itself.", false),
		},
	})
	e.answer = func(_ *connection, args argument.Values) result.Result {
		return fetchSkill(c.Skills, stringArg(args, "name"), stringArg(args, "file"))
	}
	t.byName[e.Name], t.plain, t.search = e, append(t.plain, e), append(t.search, e)
	return nil
}

// describeSkills divides the available space among the skills, so that even the last one is named.
func describeSkills(all []skill.Skill) string {
	var b strings.Builder
	b.WriteString("Returns guidance for working in one area of this server. " +
		"Read an area's skill before you use its tools. Skills:")
	for i, guide := range all {
		room := (tool.MaxDescription-b.Len())/(len(all)-i) - len("\n- : "+guide.Name)
		b.WriteString("\n- " + guide.Name)
		if room >= 20 {
			b.WriteString(": " + text.Clip(guide.Summary(), room))
		}
	}
	return b.String()
}

func fetchSkill(all []skill.Skill, name, file string) result.Result {
	for _, guide := range all {
		if !strings.EqualFold(guide.Name, strings.TrimSpace(name)) {
			continue
		}
		linked, _, _ := strings.Cut(file, "#")
		if linked = path.Clean(linked); linked == "." || strings.EqualFold(linked, "SKILL.md") {
			return textResult(guide.Body)
		}
		var paths []string
		for _, reference := range guide.References() {
			if strings.EqualFold(reference.Path, linked) || strings.EqualFold(escapePath(reference.Path), linked) {
				return textResult(reference.Text())
			}
			paths = append(paths, reference.Path)
		}
		return result.Error(result.Refused, fmt.Sprintf("The skill %s has no file %.200q. Its files: %s.",
			guide.Name, file, strings.Join(append([]string{"SKILL.md"}, paths...), ", ")))
	}
	return result.Error(result.Refused,
		fmt.Sprintf("There is no skill %.100q. The skills: %s.", name, strings.Join(skillNames(all), ", ")))
}

func textResult(text string) result.Result {
	return result.Result{Blocks: []result.Block{{Text: text}}}
}

func skillNames(all []skill.Skill) []string {
	names := make([]string, len(all))
	for i, guide := range all {
		names[i] = guide.Name
	}
	return names
}

// instructions returns the host's instructions and how to fetch a skill.
func (s *Server) instructions() string {
	c := &s.config
	if len(c.Skills) == 0 {
		return c.Instructions
	}
	return strings.TrimSpace(fmt.Sprintf("%s\n\nBefore working in an area, call %s with the name of its skill: %s.",
		c.Instructions, c.SkillTool, strings.Join(skillNames(c.Skills), ", ")))
}
