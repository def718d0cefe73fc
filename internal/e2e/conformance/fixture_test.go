//go:build linux

package conformance

import (
	"context"
	"crypto/rand"
	"fmt"
	"image"
	"image/png"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"

	"github.com/portico/portico/approval"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/skills"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// contactAPI uses each keyword that the json-schema-2020-12 scenario looks for.
const contactAPI = `{"openapi": "3.1.0", "info": {"title": "Contacts", "version": "1"}, "paths": {"/contacts": {"post": {
	"operationId": "json_schema_2020_12_tool", "summary": "Saves a contact.", "responses": {"204": {"description": "Saved."}},
	"requestBody": {"content": {"application/json": {"schema": {
		"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "additionalProperties": false,
		"$defs": {"address": {"$anchor": "address", "type": "object", "properties": {"city": {"type": "string"}}}},
		"properties": {"address": {"$ref": "#address"}, "phone": {"type": "string"}, "email": {"type": "string"}, "urgent": {"type": "boolean"}},
		"allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
		"if": {"required": ["urgent"]}, "then": {"required": ["phone"]}, "else": {"required": ["email"]}
	}}}}}}}}`

var skillFiles = fstest.MapFS{
	"greeting/SKILL.md":              {Data: []byte("---\nname: greeting\ndescription: Greets a customer.\nlicense: MIT\n---\n# Greeting\n\nUse [the phrases](references/phrases.md).\n")},
	"greeting/references/phrases.md": {Data: []byte("Good morning.\n")},
	"greeting/assets/wave.bin":       {Data: []byte{0, 0xff, 0xfe}},
	"farewell/SKILL.md":              {Data: []byte("---\r\nname: farewell\r\ndescription: Ends a conversation.\r\n---\r\nSay goodbye.\r\n")},
}

// serveFixture serves the tools and prompts that the suite asks for by name, as
// a host would: as routes of an API. The suite sends no credential.
func serveFixture(t *testing.T) (endpoint string) {
	catalog, mux := toolcatalog.New(), http.NewServeMux()
	route := func(name string, output any, handler http.HandlerFunc) {
		mux.HandleFunc(catalog.Toolset("fixture").HandleFunc("GET /"+name, handler, toolcatalog.Tool{Name: name, Description: "Gives a fixed reply.", Output: output}))
	}
	content := func(mediaType, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			_, _ = io.WriteString(w, body)
		}
	}
	// First by name, for the scenarios that call the first tool in the list.
	route("get_status", struct{ Up bool }{}, content("application/json", `{"Up":true}`))
	route("test_simple_text", "", content("text/plain", "This is a simple text response for testing."))
	route("test_audio_content", toolcatalog.File{}, content("audio/wav", "RIFF\x04\x00\x00\x00WAVE"))
	route("test_embedded_resource", toolcatalog.File{}, content("application/pdf", "%PDF-1.4\n\xe2\xe3\xcf\xd3\n"))
	route("test_image_content", toolcatalog.File{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/png")
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 1, 1)))
	})
	route("test_error_handling", nil, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this tool always refuses", http.StatusConflict)
	})
	for _, name := range []string{
		"test_missing_capability", "test_streaming_elicitation", "test_input_required_result_elicitation",
		"test_input_required_result_tampered_state",
	} {
		mux.HandleFunc(catalog.Toolset("fixture").HandleFunc("POST /"+name, content("text/plain", "Done."),
			toolcatalog.Tool{Name: name, Description: "Needs confirming.", Output: "", Confirm: &toolcatalog.Confirmation{}}))
	}
	route("test_logging_tool", "", content("text/plain", "Nothing is logged to a client."))
	mux.HandleFunc("POST /contacts", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	_, err := openapi.Add(catalog, []byte(contactAPI), openapi.Config{All: true})
	check(t, err)

	toolcatalog.AddPrompt(catalog, func(context.Context, struct{}) (string, error) {
		return "This is a simple prompt for testing.", nil
	}, toolcatalog.Prompt{Name: "test_simple_prompt", Description: "Takes no arguments."})
	type pair struct {
		First  string `json:"arg1"`
		Second string `json:"arg2"`
	}
	toolcatalog.AddPrompt(catalog, func(_ context.Context, in pair) (string, error) {
		return fmt.Sprintf("Prompt with arguments: arg1='%s', arg2='%s'", in.First, in.Second), nil
	}, toolcatalog.Prompt{Name: "test_prompt_with_arguments", Description: "Repeats two arguments."})

	guides, err := skills.Load(skillFiles)
	check(t, err)
	desk, err := approval.New(approval.Config{Store: memstore.New(), Secrets: rand.Text() + rand.Text()})
	check(t, err)
	site := httptest.NewUnstartedServer(nil)
	t.Cleanup(site.Close)
	site.Config.Handler, err = mcpapi.New(mcpapi.Config{
		Name: "fixture", PublicURL: "http://" + site.Listener.Addr().String(), Catalog: catalog, API: mux, Skills: guides,
		NoAuth: true, Confirmer: desk, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	check(t, err)
	site.Start()
	return site.URL + "/mcp"
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
