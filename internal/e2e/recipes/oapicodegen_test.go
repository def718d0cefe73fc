package recipes

import (
	"context"
	"net/http"
	"testing"

	"github.com/portico/portico"
	"github.com/portico/portico/internal/e2e/recipes/notesapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

type strictNotes struct{ shelf }

func reply(n note) notesapi.NoteJSONResponse {
	return notesapi.NoteJSONResponse{Id: &n.ID, Text: n.Text, Owner: &n.Owner}
}

func (s *strictNotes) AddNote(
	ctx context.Context, r notesapi.AddNoteRequestObject,
) (notesapi.AddNoteResponseObject, error) {
	return notesapi.AddNote201JSONResponse{NoteJSONResponse: reply(s.add(userOf(ctx), r.Body.Text))}, nil
}

func (s *strictNotes) GetNote(
	ctx context.Context, r notesapi.GetNoteRequestObject,
) (notesapi.GetNoteResponseObject, error) {
	n, ok := s.get(userOf(ctx), r.Id)
	if !ok {
		return notesapi.GetNote404Response{}, nil
	}
	return notesapi.GetNote200JSONResponse{NoteJSONResponse: reply(n)}, nil
}

func TestOAPICodegen(t *testing.T) {
	config, server := settings(), new(strictNotes)

	mux := http.NewServeMux()
	api := notesapi.HandlerFromMuxWithBaseURL(notesapi.NewStrictHandler(server, nil), mux, "/v1")

	cat := toolcatalog.New()
	_, err := openapi.Add(cat, notesapi.Document, openapi.Config{})
	check(t, err)

	config.Catalog, config.API, config.Mux = cat, api, mux
	srv, err := portico.New(config)
	check(t, err)
	defer srv.Close()

	mcptest.Lint(t, srv)
	useNotes(t, srv, "addNote", "getNote")
}
