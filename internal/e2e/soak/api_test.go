//go:build linux

package soak

import (
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/toolcatalog"
)

// callTimeout is short, so that handlers which pass it do so often.
const callTimeout = time.Second

// A record says whose request it answers, so that a mix-up shows.
type record struct {
	N     int    `json:"n"`
	User  string `json:"user"`
	Kind  string `json:"kind"`
	Nonce string `json:"nonce"`
}

type recordsInput struct {
	Nonce string `path:"nonce"`
	Count int    `query:"count" minimum:"1"`
	Mode  string `query:"mode" enum:"slow,panic,deaf,drip,flood"`
}

type noteInput struct {
	Nonce  string `path:"nonce"`
	Worker int    `query:"worker" required:"true"`
}

func newAPI(db *sql.DB) (*toolcatalog.Catalog, *http.ServeMux) {
	cat, mux := toolcatalog.New(), http.NewServeMux()
	tools := cat.Toolset("soak")
	mux.HandleFunc(tools.HandleFunc("GET /records/{nonce}", misbehave, toolcatalog.Tool{
		Name: "list_records", Description: "Lists records.", Input: recordsInput{}, Output: []record{},
	}))
	mux.HandleFunc(tools.HandleFunc("GET /secrets/{nonce}", writeRecords, toolcatalog.Tool{
		Name: "list_secrets", Description: "Lists records for admins.", Input: recordsInput{}, Output: []record{}, Permissions: []string{"admin"},
	}))
	mux.HandleFunc(tools.HandleFunc("POST /notes/{nonce}", func(w http.ResponseWriter, r *http.Request) {
		id, _ := caller.FromContext(r.Context())
		if _, err := db.ExecContext(r.Context(), `INSERT INTO notes VALUES ($1, $2)`, r.FormValue("worker"), id.User); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		writeRecords(w, r)
	}, toolcatalog.Tool{Name: "add_note", Description: "Adds a note.", Input: noteInput{}, Output: []record{}}))
	return cat, mux
}

func writeRecords(w http.ResponseWriter, r *http.Request) {
	id, _ := caller.FromContext(r.Context())
	count, _ := strconv.Atoi(r.FormValue("count")) // none means one
	records := make([]record, max(count, 1))
	for n := range records {
		records[n] = record{n, id.User, string(id.Kind), r.PathValue("nonce")}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(records)
}

func misbehave(w http.ResponseWriter, r *http.Request) {
	switch r.FormValue("mode") {
	case "slow":
		select {
		case <-time.After(callTimeout / 10):
		case <-r.Context().Done():
		}
	case "panic":
		writeRecords(w, r)
		panic("a bug in the host")
	case "deaf": // it writes long after its caller was answered
		time.Sleep(callTimeout * 3 / 2)
	case "drip":
		stream(w, 100, 20*time.Millisecond)
	case "flood":
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `[{"nonce":"`)
		stream(w, 256<<10, 0)
	}
	writeRecords(w, r)
}

// stream ignores its context, and stops only when a write fails.
func stream(w http.ResponseWriter, size int, pause time.Duration) {
	for chunk := []byte(strings.Repeat("x", size)); ; time.Sleep(pause) {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
}
