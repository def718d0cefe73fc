// Command deploy is step 4 of docs/guide.md: the notebook on PostgreSQL, behind a proxy.
package main

import (
	"context"
	"database/sql"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // the "pgx" driver

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/examples/guide/notes"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/toolcatalog"
)

func audit(ctx context.Context, call mcpapi.Call) {
	slog.InfoContext(ctx, "tool call", "tool", call.Tool, "outcome", call.Outcome, "user", call.Caller.User)
}

func run(ctx context.Context) error {
	db, err := sql.Open("pgx", os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)
	store := sqlstore.New(db, sqlstore.Postgres)
	if err := store.Migrate(ctx); err != nil {
		return err
	}

	app, cat := notes.New(os.Getenv("PASSWORD")), toolcatalog.New()
	notes.AddTools(cat)
	srv, err := portico.New(portico.Config{
		Name: "Notes", PublicURL: os.Getenv("PUBLIC_URL"), Catalog: cat, API: app.Handler(),
		Store: store, Secrets: os.Getenv("SECRETS"),
		Directory: app, SignedIn: app.SignedIn, LoginURL: "/login",
		OAuth:    &oauthas.Config{Registration: true, TrustedProxies: strings.Fields(os.Getenv("PROXIES"))},
		Keys:     &apikey.Config{},
		Endpoint: mcpapi.Config{ConfirmDestructive: &toolcatalog.Confirmation{}, Audit: audit},
	})
	if err != nil {
		return err
	}
	defer srv.Close() // waits for the calls in flight, before the database closes

	server := &http.Server{Addr: os.Getenv("ADDR"), Handler: srv, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), time.Minute) // a call may take 55 s
		defer cancel()
		return server.Shutdown(grace)
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
