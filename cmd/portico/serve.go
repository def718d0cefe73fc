package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/portico/portico/internal/catalog"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/toolcatalog"
)

type serveCommand struct {
	Spec     string   `arg:"" help:"An OpenAPI document."`
	Upstream string   `required:"" placeholder:"URL" help:"Where the API is. It replaces the document's server URL, base path included."`
	Header   []string `sep:"none" placeholder:"'NAME: VALUE'" help:"A header for the upstream. $${VAR} in it is read from the environment."`
	Listen   string   `placeholder:"ADDR" help:"Serve HTTP at /mcp on this loopback address, like 127.0.0.1:8080, rather than stdio."`
	Confirm  bool     `help:"Have the user confirm each destructive call in the client. A client that cannot ask is refused."`
	toolFlags
	listFlags
	Timeout     time.Duration `default:"55s" help:"How long a call may take."`
	ResultChars int           `default:"40000" help:"The size to which a result is cut."`
	Rate        float64       `default:"50" help:"How many calls a second are allowed."`
}

func (c serveCommand) Run() error {
	if c.Spec == "-" && c.Listen == "" {
		return errors.New("standard input carries the protocol, so the document must be a file")
	}
	api, err := parseUpstream(c.Upstream, c.Header)
	if err != nil {
		return err
	}
	config, err := c.load(c.Spec, api.basePath)
	if err != nil {
		return err
	}
	catalog.Of(config.Catalog).DropHeaders(api.header)
	config.API = api.proxy(config.Logger)
	// Whoever runs this command holds the credential, so a 5xx has nothing to hide from them.
	config.ExplainFailure = func(_ context.Context, f toolcatalog.Failure) toolcatalog.Explanation {
		return toolcatalog.Explanation{Message: f.Reason}
	}
	if err := askInClient(&config, c.Confirm); err != nil {
		return err
	}
	config.Search = c.Discovery == "search"
	config.Limits = mcpapi.Limits{
		Timeout: c.Timeout, ResultChars: c.ResultChars, CallsPerSecond: c.Rate, Burst: max(1, int(4*c.Rate)),
	}
	if c.Listen != "" {
		return c.serveHTTP(config)
	}
	server, err := mcpapi.New(config)
	if err != nil {
		return err
	}
	defer server.Close() // a write whose stream stayed open may run on after its answer
	// Otherwise, answering a client that has gone would end the process while writes are in flight.
	signal.Ignore(syscall.SIGPIPE)
	ctx := untilInterrupted()
	if err := server.ServeStdio(ctx, os.Stdin, os.Stdout); ctx.Err() == nil {
		return err
	}
	return nil
}

func (c serveCommand) serveHTTP(config mcpapi.Config) error {
	address := c.Listen
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	if !site.IsLoopback(address) {
		return fmt.Errorf("--listen %s is not a loopback address: whoever reaches this server uses the upstream's "+
			"credential, so write it like 127.0.0.1:8080", c.Listen)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	config.PublicURL = "http://" + listener.Addr().String()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	config.AllowedOrigins = []string{"http://localhost:" + port}
	server, err := mcpapi.New(config)
	if err != nil {
		return err
	}
	defer server.Close()

	web := &http.Server{Handler: server, ReadHeaderTimeout: 10 * time.Second}
	ctx, failed := untilInterrupted(), make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	fmt.Fprintf(os.Stderr, "serving %s/mcp\n", config.PublicURL)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return web.Shutdown(context.Background())
	}
}
