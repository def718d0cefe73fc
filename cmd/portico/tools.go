package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/portico/portico/mcpapi"
)

type toolsCommand struct {
	Spec string `arg:"" help:"An OpenAPI document, or - for standard input."`
	toolFlags
	listFlags
	Snapshot bool `help:"Print a snapshot instead, to commit and give to \"portico diff\" later."`
}

func (c toolsCommand) Run() error {
	config, err := c.load(c.Spec, "")
	if err != nil {
		return err
	}
	config.Search = c.Discovery == "search"
	server, err := mcpapi.New(config)
	if err != nil {
		return err
	}
	if c.Snapshot {
		_, err := server.Snapshot().WriteTo(os.Stdout)
		return err
	}

	// Ask the server, so that the list is exactly what a client gets.
	r := httptest.NewRequest(http.MethodPost, "/mcp",
		strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	r.Header.Set("Content-Type", "application/json")
	w := httptest.NewRecorder()
	server.ServeHTTP(w, r)
	var answer struct {
		Result struct{ Tools json.RawMessage }
	}
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil {
		return err
	}
	_, err = fmt.Printf("{\"tools\":%s}\n", answer.Result.Tools)
	return err
}
