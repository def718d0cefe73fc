package mcpapi_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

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
