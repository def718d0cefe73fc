package dbtest

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

func TestAWriteIsNeverRolledBackOverItsReply(t *testing.T) {
	db := Open(t, "sqlite", SQLitePath(t))
	must(db.Exec("CREATE TABLE notes (id INTEGER)"))
	rows := 0
	for size, room := range map[int]int64{33 << 20: 0, 100_000: 200_000} {
		api, catalog := http.NewServeMux(), toolcatalog.New()
		notes := catalog.Toolset("notes")
		api.HandleFunc(notes.HandleFunc("POST /large", func(w http.ResponseWriter, r *http.Request) {
			tx, _ := db.BeginTx(r.Context(), nil)
			_, _ = tx.Exec("INSERT INTO notes VALUES (1)")
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, `"`+strings.Repeat("x", size)+`"`)
			_ = tx.Commit()
		}, toolcatalog.Tool{Name: "route", Description: "Writes a note."}))
		toolcatalog.AddFunc(notes, func(ctx context.Context, _ struct{}) (toolcatalog.NoContent, error) {
			return toolcatalog.NoContent{}, toolcatalog.Call(ctx, "POST /large", nil, nil)
		}, toolcatalog.Tool{Name: "function", Description: "Writes through Call."})
		audited := make(chan mcpapi.Call, 2)
		server := must(mcpapi.New(mcpapi.Config{
			Name: "notes", PublicURL: origin, Catalog: catalog, API: api, Logger: quiet,
			Auth:   []caller.Authenticator{newManager(t, apikey.Config{Store: memstore.New()})},
			Limits: mcpapi.Limits{ProcessBytes: room},
			Audit:  func(_ context.Context, c mcpapi.Call) { audited <- c },
		}))
		client := mcptest.Connect(t, server, origin+"/mcp", caller.Identity{User: "user-1", CanWrite: true})
		var got string
		client.Call("route", "{}", &got)
		if !strings.Contains(got, "do not repeat it") {
			t.Errorf("the model is told: %s", got)
		}
		check(t, "the audited outcome", (<-audited).Outcome, mcpapi.OK)
		client.Call("function", "{}", nil)
		check(t, "Close", server.Close(), nil)

		var stored int
		_ = db.QueryRow("SELECT count(*) FROM notes").Scan(&stored)
		rows += 2
		check(t, "rows", stored, rows)
	}
}
