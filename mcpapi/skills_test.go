package mcpapi_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/skills"
	"github.com/portico/portico/toolcatalog"
)

var skillFile = "\ufeff---\r\nname: notes\r\ndescription: How to keep notes. Read it first.\r\nlicense: MIT\r\n---\r\n# Keeping notes\r\n" +
	strings.Repeat("Be \"brief\".\r\n", 20)

const guidance = `Guidance: get_skill(notes).`

func (h *host) withSkills() *host {
	var err error
	if h.config.Skills, err = skills.Load(fstest.MapFS{
		"notes/SKILL.md":            {Data: []byte(skillFile)},
		"notes/reference/b tags.md": {Data: []byte("About tags.\r\n")},
		"notes/reference/a.md":      {Data: []byte("About archives.\n")},
		"notes/logo.png":            {Data: []byte("\x89PNG\xff")},
	}); err != nil {
		h.Fatal(err)
	}
	return h
}

func TestSkillTool(t *testing.T) {
	c := newHost(t).withSkills().start().connect("narrow", "?toolsets=status&readonly=true")
	list, _ := c.ListTools(t.Context(), nil)
	equal(t, c.tools(), "get_skill")
	equal(t, list.Tools[0].OutputSchema, nil)
	contains(t, list.Tools[0].Description, "- notes: How to keep notes.", "!Read it first")
	contains(t, c.InitializeResult().Instructions, "call get_skill", "notes")
	contains(t, c.call("get_skill", `{"name":"notes"}`), "# Keeping notes\nBe", "!license")
	equal(t, c.call("get_skill", `{"name":"notes","file":"./reference/b%20tags.md#top"}`), "About tags.\n")
	contains(t, c.call("get_skill", `{"name":"nots"}`), "error: ", "The skills: notes.")
	contains(t, c.call("get_skill", `{"name":"notes","file":"../x.md"}`), "error: ", "SKILL.md, reference/a.md, reference/b tags.md")
}

func TestSkillPromptAndResources(t *testing.T) {
	h := newHost(t).withSkills().start()
	c := h.connect("viewer", "")
	prompt, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "notes"})
	if err != nil || len(prompt.Messages) != 3 {
		t.Fatalf("got %+v, %v", prompt, err)
	}
	for i, want := range []string{"# Keeping notes", "About archives.", "About tags."} {
		contains(t, prompt.Messages[i].Content.(*mcp.TextContent).Text, want, "!license")
	}
	for uri, want := range map[string]string{"skill://notes/SKILL.md": skillFile, "skill://notes/logo.png": "\x89PNG\xff", "skill://notes/reference/b%20tags.md": "About tags.\r\n"} {
		res, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, res.Contents[0].Text+string(res.Contents[0].Blob), want)
		listed := fmt.Sprintf(`{"uri":%q,"digest":"sha256:%x","size":%d}`, uri, sha256.Sum256([]byte(want)), len(want))
		contains(t, h.rpc("2026-07-28", "skills/list", "").body, listed, `"license":"MIT"`, `"ttlMs":0`)
		contains(t, h.rpc("2026-07-28", "skills/get", `"uri":"skill://notes/SKILL.md"`).body, listed)
	}
	contains(t, h.rpc("2026-07-28", "skills/get", `"uri":"skill://notes/logo.png"`).body, "-32602")
	contains(t, h.rpc("2026-07-28", "server/discover", "").body, `"io.modelcontextprotocol/skills":{}`, `"resources":{}`)
}

func TestTheModelIsPointedToTheSkill(t *testing.T) {
	h := newHost(t)
	h.mux.HandleFunc(h.catalog.Toolset("guided").WithSkill("notes").HandleFunc("GET /answer/{id}", func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(map[string]int{"a": 404, "b": 401, "c": 429, "d": 500}[r.PathValue("id")])
	}, toolcatalog.Tool{Name: "answer", Description: strings.Repeat("é", 1020), Input: noteID{}}))
	_, err := mcpapi.New(h.config)
	contains(t, fmt.Sprint(err), `tool "answer": there is no skill "notes"`)

	c := h.withSkills().start().connect("admin", "?toolsets=guided")
	list, _ := c.ListTools(t.Context(), nil)
	description := list.Tools[0].Description
	equal(t, len(description) <= 2048 && strings.HasSuffix(description, guidance), true)
	for args, guided := range map[string]bool{`{}`: true, `{"id":"a"}`: true, `{"id":"b"}`: false, `{"id":"c"}`: false, `{"id":"d"}`: false} {
		equal(t, strings.HasSuffix(c.call("answer", args), "\n"+guidance), guided)
	}
}

func TestHandWrittenPrompts(t *testing.T) {
	h := newHost(t)
	type review struct {
		ID string `json:"id" doc:"The note."`
	}
	toolcatalog.AddPrompt(h.catalog, func(ctx context.Context, in review) (string, error) {
		var n note
		err := toolcatalog.Call(ctx, "GET /notes/{id}", noteID(in), &n)
		return "Review: " + n.Text, err
	}, toolcatalog.Prompt{Name: "review", Description: "Reviews a note.", Permissions: []string{"notes:write"}})
	h.start()
	get := func(token string, args map[string]string) string {
		res, err := h.connect(token, "").GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "review", Arguments: args})
		if err != nil {
			return err.Error()
		}
		return res.Messages[0].Content.(*mcp.TextContent).Text
	}
	equal(t, get("editor", map[string]string{"id": "1"}), "Review: hello")
	contains(t, get("editor", map[string]string{"id": "missing"}), "no such note")
	contains(t, get("editor", nil), `missing required argument "id"`)
	contains(t, get("editor", map[string]string{"id": "1", "x": ""}), `no argument "x"`)
	contains(t, get("viewer", map[string]string{"id": "1"}), "notes:write")
	for token, want := range map[string]int{"editor": 1, "viewer": 0} {
		list, _ := h.connect(token, "").ListPrompts(t.Context(), nil)
		equal(t, len(list.Prompts), want)
		equal(t, list.CacheScope, "private")
	}
}
