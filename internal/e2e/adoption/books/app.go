// Package books is a huma app with bearer tokens of its own. This file knows
// nothing of Portico.
package books

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
)

// Book is a book on the shelf.
type Book struct {
	ID      int    `json:"id" readOnly:"true"`
	Title   string `json:"title" minLength:"1"`
	AddedBy string `json:"added_by" readOnly:"true"`
}

type bookBody struct{ Body Book }

type bookID struct {
	ID int `path:"id" minimum:"1"`
}

type userKey struct{}

// App holds the shelf.
type App struct {
	// Mux serves the app.
	Mux   *http.ServeMux
	api   huma.API
	users map[string]string
	mu    sync.Mutex
	books []Book
}

// New returns an app for the users, who are given by token.
func New(users map[string]string) *App {
	a := &App{Mux: http.NewServeMux(), users: users}
	config := huma.DefaultConfig("Books", "1.0.0")
	config.Servers = []*huma.Server{{URL: "https://books.example.com/v1"}}
	a.api = humago.NewWithPrefix(a.Mux, "/v1", config)
	a.api.UseMiddleware(a.authenticate)

	tags := []string{"Books"}
	huma.Register(a.api, huma.Operation{OperationID: "get-book", Method: http.MethodGet, Path: "/books/{id}",
		Summary: "Get a book", Tags: tags}, a.get)
	huma.Register(a.api, huma.Operation{OperationID: "add-book", Method: http.MethodPost, Path: "/books",
		Summary: "Add a book", Tags: tags}, a.add)
	huma.Register(a.api, huma.Operation{OperationID: "clear-shelf", Method: http.MethodDelete, Path: "/books",
		Summary: "Remove every book", Tags: []string{"Admin"}}, a.clear)
	return a
}

func (a *App) authenticate(ctx huma.Context, next func(huma.Context)) {
	user, ok := a.users[strings.TrimPrefix(ctx.Header("Authorization"), "Bearer ")]
	if !ok {
		_ = huma.WriteErr(a.api, ctx, http.StatusUnauthorized, "unknown token")
		return
	}
	next(huma.WithValue(ctx, userKey{}, user))
}

func (a *App) get(_ context.Context, in *bookID) (*bookBody, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if in.ID > len(a.books) {
		return nil, huma.Error404NotFound("no such book")
	}
	return &bookBody{a.books[in.ID-1]}, nil
}

func (a *App) add(ctx context.Context, in *bookBody) (*bookBody, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	book := Book{len(a.books) + 1, in.Body.Title, ctx.Value(userKey{}).(string)}
	a.books = append(a.books, book)
	return &bookBody{book}, nil
}

func (a *App) clear(context.Context, *struct{}) (*struct{}, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.books = nil
	return nil, nil
}
