package skilleval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/portico/portico/mcpapi"
)

// A bench serves every run of an evaluation, each under a secret path.
type bench struct {
	url      string
	tools    map[string]*servedTool
	servers  map[bool]*mcpapi.Server // by whether it has the skills
	http     *http.Server
	sessions sync.Map // secret to *session
}

func openBench(ctx context.Context, stub *stubbed, variants []bool) (*bench, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b := &bench{url: "http://" + listener.Addr().String(), tools: stub.tools, servers: map[bool]*mcpapi.Server{}}
	for _, withSkills := range variants {
		b.servers[withSkills], err = stub.server(b.url, withSkills)
		if err != nil {
			return nil, errors.Join(err, listener.Close())
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/{secret}/mcp", func(w http.ResponseWriter, r *http.Request) {
		s, ok := b.sessions.Load(r.PathValue("secret"))
		if !ok {
			http.NotFound(w, r)
			return
		}
		http.StripPrefix("/"+r.PathValue("secret"), s.(*session)).ServeHTTP(w, r)
	})
	b.http = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = b.http.Serve(listener) }() // returns when closed
	return b, nil
}

func (b *bench) close() error {
	err := b.http.Close()
	for _, s := range b.servers {
		err = errors.Join(err, s.Close())
	}
	return err
}

// converse plays the user's part of a scenario. It returns the turns so far even with an error.
func (b *bench) converse(
	ctx context.Context, agent Agent, scenario Scenario, withSkills bool, timeout time.Duration,
) ([]Turn, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	ctx, stop := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the run took over %s", timeout))
	defer stop()
	s := &session{
		secret: rand.Text(), server: b.servers[withSkills], tools: b.tools,
		scenario: scenario, spent: make([]bool, len(scenario.Responses)), abort: abort,
	}
	b.sessions.Store(s.secret, s)
	defer b.sessions.Delete(s.secret)

	var turns []Turn
	var connected bool
	for _, message := range slices.Concat([]string{scenario.Request}, scenario.Replies) {
		answer, err := agent.Respond(ctx, Task{
			URL: b.url + "/" + s.secret + "/mcp", Message: message, History: slices.Clone(turns),
		})
		turn := Turn{Message: message, Answer: answer}
		turn.Calls, connected = s.endTurn()
		turns = append(turns, turn)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			return turns, err
		}
	}
	if !connected {
		// Report this as an error. As a wrong answer, it would make a mistyped flag look like a
		// poor model.
		return turns, errors.New(
			"the agent never connected to the MCP server: check how it is given the server's URL or config file")
	}
	return turns, nil
}
