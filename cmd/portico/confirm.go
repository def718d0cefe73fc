package main

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/portico/portico/approval"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/confirm"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/store/memstore"
	"github.com/portico/portico/toolcatalog"
)

// listOnly is the authenticator and the confirmer of a server that is only asked
// to list its tools. With it, a document can be checked even if it has tools
// that need confirming.
type listOnly struct{}

func (listOnly) Authenticate(*http.Request) (caller.Identity, error) {
	return caller.Identity{Permissions: []string{caller.All}, CanWrite: true}, nil
}

func (listOnly) HasPage() bool { return true }

func (listOnly) Confirm(context.Context, confirm.Call) (confirm.Verdict, error) {
	return confirm.Verdict{}, errors.New("this server runs no tool")
}

// askInClient makes c accept any caller, and ask for confirmations in the
// client. There is no login and so no approval page, which means that a client
// that cannot ask is refused.
func askInClient(c *mcpapi.Config, everyDestructiveTool bool) error {
	desk, err := approval.New(approval.Config{Store: memstore.New(), Secrets: rand.Text() + rand.Text()})
	c.Auth, c.NoAuth, c.Confirmer = nil, true, desk
	if everyDestructiveTool {
		c.ConfirmDestructive = &toolcatalog.Confirmation{}
	}
	return err
}
