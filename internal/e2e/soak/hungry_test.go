//go:build linux

package soak

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

// serveHungry serves, with every default limit, tools whose calls can take much
// memory. Its handlers keep next to none, so what the process holds is Portico's.
// The token "ann" is that user, and "ann/7" is one of her keys.
func serveHungry(t *testing.T) {
	const safetyCap = 4 << 30 // so that a failure spares the machine
	check(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: safetyCap, Max: safetyCap}))
	cat, mux := hungryAPI()
	server, err := mcpapi.New(mcpapi.Config{
		Name: "hungry", PublicURL: "https://hungry.example.com", Catalog: cat, API: mux, Logger: quiet,
		Auth: []caller.Authenticator{caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
			if user, _, isKey := strings.Cut(token, "/"); isKey {
				return caller.Identity{Kind: caller.APIKey, User: user, Key: token, CanWrite: true}, nil
			}
			return caller.Identity{User: token, CanWrite: true}, nil
		})},
	})
	check(t, err)
	fmt.Println("serving", httptest.NewServer(server).URL, "now")
	select {} // until the parent kills it
}

type row struct {
	ID   int    `json:"id"`
	Text string `json:"text"`
}

type rowsInput struct {
	MiB int `query:"mib"`
}

// shape is one of 30 kinds of object.
type shape struct{}

func shapeSchema() string {
	kinds := make([]string, 30)
	for i := range kinds {
		kinds[i] = fmt.Sprintf(`{"type":"object","properties":{"kind":{"const":"k%d"},"v%[1]d":{"type":"integer"}},`+
			`"required":["kind","v%[1]d"]}`, i)
	}
	return `{"oneOf":[` + strings.Join(kinds, ",") + `]}`
}

func hungryAPI() (*toolcatalog.Catalog, *http.ServeMux) {
	cat, mux := toolcatalog.New(), http.NewServeMux()
	toolcatalog.RegisterSchema[shape](cat, shapeSchema())
	tools := cat.Toolset("hungry")
	add := func(pattern, name string, input, output any, handler http.HandlerFunc) {
		mux.HandleFunc(tools.HandleFunc(pattern, handler, toolcatalog.Tool{
			Name: name, Description: "Takes memory.", Input: input, Output: output,
		}))
	}
	add("GET /ping", "ping", nil, "", succeed)
	add("POST /shapes", "shapes", struct{ Body []shape }{}, "", succeed)
	add("POST /store", "store", struct{ Body json.RawMessage }{}, "", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(200 * time.Millisecond) // so that calls overlap
		_, _ = io.Copy(io.Discard, r.Body)
		succeed(w, r)
	})
	add("GET /rows", "rows", rowsInput{}, []row{}, func(w http.ResponseWriter, r *http.Request) {
		mib, _ := strconv.Atoi(r.FormValue("mib"))
		w.Header().Set("Content-Type", "application/json")
		writeRows(w, mib)
	})
	add("GET /dense", "dense", denseInput{}, nil, writeDense)
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	writeRows(z, 30)
	_ = z.Close() // a buffer cannot fail
	add("GET /zipped", "zipped", nil, []row{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(zipped.Bytes())
	})
	add("GET /picture", "picture", nil, toolcatalog.File{}, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "image/png")
		for range 78 { // just under 5 MiB
			_, _ = w.Write(someRows)
		}
	})
	toolcatalog.AddFunc(tools, countPages,
		toolcatalog.Tool{Name: "pages", Description: "Reads 130 pages.", ReadOnly: new(true)})
	return cat, mux
}

// someRows is 64 KiB of a JSON list.
var someRows = bytes.Repeat([]byte(`{"id":1,"text":"`+strings.Repeat("x", 45)+`"},`), 1024)

func writeRows(w io.Writer, mib int) {
	_, err := io.WriteString(w, "[")
	for n := 0; n < 16*mib && err == nil; n++ {
		_, err = w.Write(someRows)
	}
	_, _ = io.WriteString(w, `{"id":2,"text":"last"}]`)
}

// denseInput asks for 30 MiB of one item, repeated.
type denseInput struct {
	Type  string `query:"type"`
	Open  string `query:"open"`
	Item  string `query:"item"`
	Close string `query:"close"`
}

func writeDense(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", r.FormValue("type"))
	items := bytes.Repeat([]byte(r.FormValue("item")), 64<<10/len(r.FormValue("item")))
	_, err := io.WriteString(w, r.FormValue("open"))
	for n := 0; n < 16*30 && err == nil; n++ {
		_, err = w.Write(items)
	}
	_, _ = io.WriteString(w, r.FormValue("close"))
}

func countPages(ctx context.Context, _ struct{}) (string, error) {
	total := 0
	for range 130 {
		var page string
		if err := toolcatalog.Call(ctx, "GET /rows", rowsInput{MiB: 1}, &page); err != nil {
			return "", err
		}
		total += len(page)
	}
	return fmt.Sprint(total>>20, " MiB"), nil
}
