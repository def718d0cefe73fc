package mcpapi

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/skills/skill"
)

// skillsExtension is the extension that serves skills as resources.
const skillsExtension = "io.modelcontextprotocol/skills"

type skillEntry struct {
	URI         string          `json:"uri"`
	Frontmatter json.RawMessage `json:"frontmatter"`
	Resources   []skillResource `json:"resources"`
}

type skillResource struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int    `json:"size"`
}

type skillParams struct {
	mcp.ParamsBase
	URI    string `json:"uri"`
	Cursor string `json:"cursor"`
}

// skillResult has the fields that the SDK adds only to its own methods.
type skillResult struct {
	mcp.ResultBase
	mcp.Cacheable
	ResultType string          `json:"resultType"`
	Skills     json.RawMessage `json:"skills,omitempty"`
	Skill      json.RawMessage `json:"skill,omitempty"`
}

// addSkills serves each skill as a prompt and through the extension.
func (s *Server) addSkills() error {
	if len(s.config.Skills) == 0 {
		return nil
	}
	list := []byte("[")
	byURI := map[string]json.RawMessage{}
	for _, guide := range s.config.Skills {
		entry := skillEntry{URI: skillURI(guide, "SKILL.md"), Frontmatter: guide.Frontmatter}
		if byURI[entry.URI] != nil {
			return fmt.Errorf("skill %s is in Config.Skills twice: keep one", guide.Name)
		}
		if _, err := url.Parse(entry.URI); err != nil {
			return fmt.Errorf("skill %q has an illegal name: get skills from skills.Load", guide.Name)
		}
		s.addSkillPrompt(guide)
		for _, file := range guide.Files {
			entry.Resources = append(entry.Resources, s.addSkillFile(guide, file))
		}
		encoded, err := json.Marshal(entry)
		if err != nil {
			return fmt.Errorf("skill %s: %w", guide.Name, err)
		}
		byURI[entry.URI], list = encoded, append(append(list, encoded...), ',')
	}
	list[len(list)-1] = ']'

	return errors.Join(
		mcp.AddReceivingCustomMethod(s.sdk, "skills/list", func(
			_ context.Context, _ *mcp.ServerSession, p *skillParams,
		) (*skillResult, error) {
			if p != nil && p.Cursor != "" {
				return nil, invalidParams("unknown cursor: the list of skills has one page")
			}
			return &skillResult{Cacheable: uncached, ResultType: "complete", Skills: list}, nil
		}),
		mcp.AddReceivingCustomMethod(s.sdk, "skills/get", func(
			_ context.Context, _ *mcp.ServerSession, p *skillParams,
		) (*skillResult, error) {
			if p == nil || byURI[p.URI] == nil {
				return nil, invalidParams("there is no skill at that uri: skills/list gives those that exist")
			}
			return &skillResult{Cacheable: uncached, ResultType: "complete", Skill: byURI[p.URI]}, nil
		}))
}

func (s *Server) addSkillPrompt(guide skill.Skill) {
	texts := []string{guide.Body}
	for _, reference := range guide.References() {
		texts = append(texts, reference.Text())
	}
	// Model APIs refuse an empty message.
	texts = slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
	s.sdk.AddPrompt(&mcp.Prompt{Name: guide.Name, Title: guide.Title, Description: guide.Description},
		func(_ context.Context, _ *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return promptResult(guide.Description, texts...), nil
		})
}

// addSkillFile serves a file byte for byte, since clients check its digest.
func (s *Server) addSkillFile(guide skill.Skill, file skill.File) skillResource {
	resource := &mcp.Resource{URI: skillURI(guide, file.Path), Name: guide.Name + "/" + file.Path,
		Size: int64(len(file.Data)), MIMEType: "text/markdown"}
	if extension := strings.ToLower(path.Ext(file.Path)); extension != ".md" {
		resource.MIMEType = cmp.Or(mime.TypeByExtension(extension), http.DetectContentType(file.Data))
	}
	if file.Path == "SKILL.md" {
		resource.Name, resource.Title, resource.Description = guide.Name, guide.Title, guide.Description
	}
	isText := utf8.Valid(file.Data)
	s.sdk.AddResource(resource, func(_ context.Context, _ *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		contents := new(mcp.ResourceContents)
		if isText {
			contents.Text = string(file.Data)
		} else {
			contents.Blob = file.Data
		}
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
	})
	return skillResource{resource.URI, fmt.Sprintf("sha256:%x", sha256.Sum256(file.Data)), len(file.Data)}
}

func skillURI(guide skill.Skill, file string) string {
	return "skill://" + guide.Name + "/" + escapePath(file)
}

func escapePath(file string) string { return (&url.URL{Path: file}).EscapedPath() }
