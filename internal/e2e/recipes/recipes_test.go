package recipes

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/portico/portico"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi/mcptest"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/memstore"
)

// settings is what every recipe starts from: OAuth on a login cookie, and no tools yet.
func settings() portico.Config {
	return portico.Config{
		Name: "Notes", PublicURL: "https://notes.example.com", Logger: slog.New(slog.DiscardHandler),
		Store: memstore.New(), Secrets: "0123456789abcdef0123456789abcdef",
		OAuth: &oauthas.Config{}, LoginURL: "/login",
		Directory: caller.DirectoryFunc(func(context.Context, string, string) (caller.Account, error) {
			return caller.Account{Active: true}, nil
		}),
		SignedIn: func(r *http.Request) (id caller.Identity, _ error) {
			if cookie, err := r.Cookie("login"); err == nil {
				id = caller.Identity{Kind: caller.Session, User: cookie.Value}
			}
			return id, nil
		},
	}
}

type note struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	Owner string `json:"owner"`
}

// A shelf holds one note, whose id is 1.
type shelf struct {
	mu   sync.Mutex
	note note
}

func (s *shelf) add(owner, text string) note {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.note = note{"1", text, owner}
	return s.note
}

func (s *shelf) get(owner, id string) (note, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.note, id == s.note.ID && owner == s.note.Owner
}

func userOf(ctx context.Context) string {
	id, _ := caller.FromContext(ctx)
	return id.User
}

// useNotes signs two users in, and checks that each call reaches the API as its own user.
func useNotes(t *testing.T, app http.Handler, add, get string) *mcptest.Client {
	t.Helper()
	signIn := func(user string) *mcptest.Client {
		return mcptest.SignIn(t, app, "https://notes.example.com/mcp",
			mcptest.Browser{Cookies: []*http.Cookie{{Name: "login", Value: user}}})
	}
	owner := signIn("owner")
	owner.Call(add, `{"requestBody":{"text":"Buy milk"}}`, nil)
	var got note
	if owner.Call(get, `{"id":"1"}`, &got); got != (note{"1", "Buy milk", "owner"}) {
		t.Errorf("the owner reads %+v", got)
	}
	contains(t, signIn("guest").CallError(get, `{"id":"1"}`), "404")
	return owner
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in: %s", want, got)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
