// Package app is an issue tracker with its own users, login, permissions and
// activity log, to which Portico adds an MCP endpoint, OAuth and API keys.
//
// This file holds all of Portico's set-up, tools.go makes tools of the REST
// routes, and intents.go has the tools that are functions. The handlers know
// nothing of MCP: they see a [caller.Identity], whoever is calling.
package app

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/portico/portico"
	"github.com/portico/portico/account"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/oauthas"
	"github.com/portico/portico/skills"
	"github.com/portico/portico/store/redisstore"
	"github.com/portico/portico/store/sqlstore"
	"github.com/portico/portico/toolcatalog"
)

//go:embed skills
var skillFiles embed.FS

// Config says where a tracker is reached and where it keeps its data.
type Config struct {
	// PublicURL is the address that browsers and clients use. If it has a path, a
	// proxy in front must keep that. Required.
	PublicURL string
	// DataDir is the folder of the SQLite database. Required, unless Postgres is set.
	DataDir string
	// Postgres is the URL of a database that replicas share. Default: SQLite.
	Postgres string
	// Redis is the URL of a key cache and rate limiter that replicas share. Give
	// it to all of them or to none. Default: no cache, and each replica's own limits.
	Redis string
	// Secrets signs keys and tokens: see [oauthas.Config]. Set it in production,
	// so that a copy of the database is not enough to forge a token. Default: a
	// random secret that the first start keeps in the database.
	Secrets string
	// TrustedProxies are those whose X-Forwarded-For is believed. Default: none.
	TrustedProxies []string
	// AccessTTL is how long an OAuth access token lasts. Default: 1 hour.
	AccessTTL time.Duration
	// Logger gets requests, tool calls and faults. Default: slog.Default().
	Logger *slog.Logger
}

// App is a tracker. It serves the pages, the REST API, OAuth and /mcp.
type App struct {
	*portico.Server
	// URL is the public URL, without a final slash.
	URL string
	// FirstStart is nil, except on a start that made credentials: the first, or one after a password was reset.
	FirstStart *Credentials

	base    string // the public URL's path, with which every link starts
	db      *sql.DB
	log     *slog.Logger
	closers []func() error
}

// New returns a tracker, and fills its database if that is empty. Replicas may
// call it at the same moment.
func New(ctx context.Context, c Config) (*App, error) {
	public, err := url.Parse(strings.TrimSuffix(c.PublicURL, "/"))
	if err != nil {
		return nil, fmt.Errorf("the public URL: %w", err)
	}
	public.Host = strings.ToLower(public.Host)
	a := &App{URL: public.String(), base: public.Path, log: cmp.Or(c.Logger, slog.Default())}
	if err := a.start(ctx, c); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) start(ctx context.Context, c Config) error {
	db, dialect, err := openDatabase(c)
	if err != nil {
		return err
	}
	a.db, a.closers = db, append(a.closers, db.Close)
	secrets, err := a.install(ctx, dialect, c.Secrets)
	if err != nil {
		return fmt.Errorf("preparing the database: %w", err)
	}
	store := sqlstore.New(db, dialect)
	if err := store.Migrate(ctx); err != nil {
		return err
	}
	cache, limiter, err := a.openRedis(c.Redis)
	if err != nil {
		return err
	}
	guides, err := skills.Load(skillFiles)
	if err != nil {
		return err
	}

	mux, catalog := http.NewServeMux(), toolcatalog.New()
	a.addPages(mux)
	a.addRoutes(mux, catalog)
	addIntents(catalog)
	// A tool call needs no exemption from the CSRF check: no browser sent it.
	api := a.logRequests(http.NewCrossOriginProtection().Handler(screen(a.loadSession(a.orNotFoundPage(mux)))))

	a.Server, err = portico.New(portico.Config{
		Name: "Tracker", PublicURL: a.URL, Catalog: catalog, API: api, Mux: mux,
		Store: store, Secrets: secrets, Directory: caller.DirectoryFunc(a.account),
		SignedIn: a.signedIn, LoginURL: "/login", Limiter: limiter, Logger: a.log,
		APIChecksPermissions: true, // every REST route has caller.Require

		OAuth:   &oauthas.Config{Registration: true, AccessTTL: c.AccessTTL, TrustedProxies: c.TrustedProxies},
		Keys:    &apikey.Config{Cache: cache},
		Account: account.Config{Path: "/account"},
		Endpoint: mcpapi.Config{
			Instructions: "An issue tracker. Issues belong to projects, " +
				"and are known by a number that is unique across them.",
			Skills: guides, Audit: a.logToolCall,
		},
	})
	if err != nil {
		return err
	}
	a.closers = append(a.closers, a.Server.Close)

	if err := a.endResetAccounts(ctx); err != nil {
		return fmt.Errorf("ending the access of an account whose password was reset: %w", err)
	}
	// Do this last, so that if this start fails, the next one still issues the credentials.
	a.FirstStart, err = a.issueCredentials(ctx)
	return err
}

func (a *App) openRedis(address string) (apikey.Cache, caller.Limiter, error) {
	if address == "" {
		return nil, nil, nil
	}
	options, err := redis.ParseURL(address)
	if err != nil { // whose text could repeat a password
		return nil, nil, errors.New("the Redis URL is malformed: write it like redis://host:6379")
	}
	client := redis.NewClient(options)
	a.closers = append(a.closers, client.Close)
	shared, err := redisstore.New(client, redisstore.Config{Logger: a.log})
	if err != nil {
		return nil, nil, err
	}
	a.closers = append(a.closers, shared.Close)
	return shared, shared, nil
}

// ServeHTTP takes the public URL's path off a request. The discovery documents lie outside that path.
func (a *App) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == a.base:
		http.Redirect(w, r, a.base+"/", http.StatusSeeOther)
	case strings.HasPrefix(r.URL.Path, a.base+"/"):
		http.StripPrefix(a.base, a.Server).ServeHTTP(w, r)
	default:
		a.Server.ServeHTTP(w, r)
	}
}

// Close waits for the tool calls in flight, and then closes the database.
func (a *App) Close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
