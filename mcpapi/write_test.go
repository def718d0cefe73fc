package mcpapi_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	_ "modernc.org/sqlite"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

func TestAWriteIsNeverRolledBackOverItsReply(t *testing.T) {
	db, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("CREATE TABLE notes (id INTEGER)"); err != nil {
		t.Fatal(err)
	}
	rows := 0
	for size, room := range map[int]int64{33 << 20: 0, 100_000: 200_000} {
		h := newHost(t)
		h.config.Limits.ProcessBytes = room
		h.handle("POST /large", "route", func(w http.ResponseWriter, r *http.Request) {
			tx, _ := db.BeginTx(r.Context(), nil)
			_, _ = tx.Exec("INSERT INTO notes VALUES (1)")
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusCreated)
			_, _ = io.WriteString(w, `"`+strings.Repeat("x", size)+`"`)
			_ = tx.Commit()
		})
		toolcatalog.AddFunc(h.catalog.Toolset("extra"), func(ctx context.Context, _ struct{}) (toolcatalog.NoContent, error) {
			return toolcatalog.NoContent{}, toolcatalog.Call(ctx, "POST /large", nil, nil)
		}, toolcatalog.Tool{Name: "function", Description: "Writes through Call."})
		c := h.start().connect("admin", "")
		contains(t, c.call("route", "{}"), "!error: ", "do not repeat it")
		equal(t, h.lastAudit().Outcome, mcpapi.OK)
		contains(t, c.call("function", "{}"), "!error: ")

		var stored int
		_ = db.QueryRow("SELECT count(*) FROM notes").Scan(&stored)
		rows += 2
		equal(t, stored, rows)
	}
}

func TestCloseWaitsForAudit(t *testing.T) {
	for _, name := range []string{"delete_note", "no_such_tool"} {
		synctest.Test(t, func(t *testing.T) {
			h := newHost(t)
			var audited atomic.Int32
			h.config.Audit = func(context.Context, mcpapi.Call) {
				time.Sleep(3 * time.Second)
				audited.Add(1)
			}
			h.build()
			go h.serve(t.Context(), "admin", callTool(name, `{"id":"1"}`))
			synctest.Wait()
			equal(t, h.server.Close(), nil)
			equal(t, audited.Load(), 1)
			contains(t, h.serve(t.Context(), "admin", callTool(name, `{"id":"1"}`)), "shutting down")
			equal(t, audited.Load(), 1)
		})
	}
}

func TestSpooledFilesAreRemoved(t *testing.T) {
	spool := t.TempDir()
	t.Setenv("TMPDIR", spool)
	type upload struct {
		Body struct {
			File toolcatalog.File `json:"file"`
		} `contentType:"multipart/form-data"`
	}
	h := newHost(t)
	h.mux.HandleFunc(h.catalog.Toolset("extra").HandleFunc("POST /upload", func(_ http.ResponseWriter, r *http.Request) {
		_ = r.ParseMultipartForm(1)
		spooled, _ := os.ReadDir(spool)
		panic(fmt.Sprint("files spooled: ", len(spooled)))
	}, toolcatalog.Tool{Name: "upload", Description: "Takes a file.", Input: upload{}}))
	h.start().connect("admin", "").call("upload", `{"requestBody":{"file":{"base64":"aGVsbG8gd29ybGQ="}}}`)
	contains(t, h.logged(), "files spooled: 1")
	left, _ := os.ReadDir(spool)
	equal(t, len(left), 0)
}
