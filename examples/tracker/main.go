// Command tracker is a small issue tracker whose API is also an MCP server.
//
//	go run ./examples/tracker
//
// The first start prints the accounts' passwords, an API key and settings for
// MCP clients. The application is in package app: start reading at app.go.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/portico/portico/examples/tracker/app"
)

func main() {
	config := app.Config{Secrets: os.Getenv("TRACKER_SECRETS")}
	addr := flag.String("addr", "127.0.0.1:8080", "the `address` to listen on")
	flag.StringVar(&config.DataDir, "data", "tracker-data", "the `folder` for the SQLite database")
	flag.StringVar(&config.PublicURL, "url", "", "the public `URL`, if clients do not use -addr")
	flag.StringVar(&config.Postgres, "postgres", "",
		"the `URL` of a PostgreSQL database that replicas share, in place of -data")
	flag.StringVar(&config.Redis, "redis", "", "the `URL` of a Redis server for the key cache and rate limits")
	flag.Func("proxy", "the `address` or range of a reverse proxy whose X-Forwarded-For is believed (repeatable)",
		func(proxy string) error {
			config.TrustedProxies = append(config.TrustedProxies, proxy)
			return nil
		})
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q: see -help", flag.Arg(0))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, *addr, config, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// run serves until ctx ends, and then lets the requests in flight finish.
func run(ctx context.Context, addr string, config app.Config, out io.Writer) error {
	// Listen first. The passwords are shown only once, and a busy port must not waste that.
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	if config.PublicURL == "" {
		config.PublicURL = localURL(listener.Addr().(*net.TCPAddr))
	}
	tracker, err := app.New(ctx, config)
	if err != nil {
		return err
	}
	defer tracker.Close()
	if tracker.FirstStart != nil {
		welcome(out, tracker.URL, tracker.FirstStart)
	}
	fmt.Fprintf(out, "Listening on %s; the MCP endpoint is %s/mcp\n", listener.Addr(), tracker.URL)

	server := &http.Server{
		Handler: tracker, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute) // longer than a tool call may take
	defer cancel()
	return server.Shutdown(ctx)
}

func localURL(addr *net.TCPAddr) string {
	if addr.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d", addr.Port)
	}
	return "http://" + addr.String()
}
