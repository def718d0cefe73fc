package adoption_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/portico/portico/internal/e2e/adoption/books"
	"github.com/portico/portico/mcpapi/mcptest"
)

func TestBooks(t *testing.T) {
	const site = "https://books.example.com"
	shelf := books.New(map[string]string{"token-of-owner": "owner"})
	srv, err := shelf.Tools()
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Close()
	app := srv.Wrap(shelf.Mux)
	mcptest.Lint(t, srv)

	client := mcptest.ConnectWithToken(t, app, site+"/mcp", "token-of-owner")
	if got := client.Tools(); !slices.Equal(got, []string{"add-book", "get-book"}) {
		t.Fatalf("got the tools %v", got)
	}
	client.Call("add-book", `{"requestBody":{"title":"Emma"}}`, nil)
	var book books.Book
	if client.Call("get-book", `{"id":1}`, &book); book != (books.Book{ID: 1, Title: "Emma", AddedBy: "owner"}) {
		t.Errorf("got %+v", book)
	}
	contains(t, client.CallError("get-book", `{"id":2}`), "no such book")

	stranger := visit(t, app, site).bearer("guess")
	stranger.expect(http.StatusUnauthorized, "POST /mcp", "{}")
	contains(t, stranger.expect(http.StatusOK, "GET /v1/openapi.json", "").Body.String(), "clear-shelf")
}
