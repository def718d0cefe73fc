// Package mcptest helps a host to test its MCP endpoint. It has checks for the
// catalogue, and a real MCP client that acts as any identity or signs in
// through OAuth. Nothing in it opens a socket or needs a browser.
//
//	func TestTools(t *testing.T) {
//		alice := caller.Identity{User: "alice", Permissions: []string{caller.All}, CanWrite: true}
//		mcptest.Lint(t, server)
//
//		var issue Issue
//		mcptest.Connect(t, server, "", alice).Call("get_issue", `{"id": 7}`, &issue)
//	}
//
// Every function reports through the test that it is given, and stops that test
// if it cannot go on.
package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/inproc"
	"github.com/portico/portico/internal/site"
	"github.com/portico/portico/mcpapi"
)

// Server is a *portico.Server or an *mcpapi.Server.
type Server interface {
	http.Handler
	Endpoint() *mcpapi.Server
}

// Client is the official SDK's client, connected to the endpoint. It is closed when the test ends.
type Client struct {
	// Session is the SDK's connection. Use it for anything that Client has no method for.
	Session *mcp.ClientSession

	// Browser has the user's login, for [Client.Approve] and [Client.Decline] on a tool
	// that only the browser can confirm. [SignIn] sets it.
	Browser Browser

	t     testing.TB
	web   http.RoundTripper // reaches the app with no credential
	oauth auth.OAuthHandler
}

// Connect returns a client that acts as id. It bypasses the endpoint's
// authenticators. app is the server or any handler around it. As with any
// identity, id needs CanWrite to use a write tool.
//
// If app is a [Server], endpoint can be "" for its public URL, or only a query, like
// "?toolsets=issues". Otherwise it is a path, like "/mcp", or a whole URL, which a
// host with tenants needs.
func Connect(t testing.TB, app http.Handler, endpoint string, id caller.Identity) *Client {
	t.Helper()
	return connect(t, app, locate(t, app, endpoint), inProcess(app, func(r *http.Request) context.Context {
		return inproc.WithIdentity(r.Context(), id)
	}), nil)
}

// ConnectWithToken returns a client that sends a real credential, such as an API
// key, as its bearer token. The other arguments are as for [Connect].
func ConnectWithToken(t testing.TB, app http.Handler, endpoint, token string) *Client {
	t.Helper()
	return connect(t, app, locate(t, app, endpoint), inProcess(app, func(r *http.Request) context.Context {
		r.Header.Set("Authorization", "Bearer "+token)
		return r.Context()
	}), nil)
}

// locate returns the whole URL of an endpoint.
func locate(t testing.TB, app http.Handler, endpoint string) string {
	t.Helper()
	public := site.Site{Origin: "http://localhost"}
	var path string
	if server, ok := app.(Server); ok && server.Endpoint().Config().PublicURL != "" {
		config := server.Endpoint().Config()
		public, _ = site.Parse(config.PublicURL) // the server has checked it
		path = config.Path
	}
	if strings.HasPrefix(endpoint, "/") {
		return public.Origin + endpoint
	}
	if endpoint != "" && endpoint[0] != '?' {
		return endpoint
	}
	if path == "" {
		t.Fatalf("%T does not know its public URL: give the endpoint's whole URL", app)
	}
	return public.URL + path + endpoint
}

func connect(t testing.TB, app http.Handler, endpoint string, via *http.Client, oauth auth.OAuthHandler) *Client {
	t.Helper()
	var answer atomic.Value
	watched := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		res, err := via.Transport.RoundTrip(r)
		if err == nil {
			body, _ := io.ReadAll(res.Body) // it is in memory
			res.Body = io.NopCloser(bytes.NewReader(body))
			answer.Store(fmt.Sprintf("%s %.300s", res.Status, body))
		}
		return res, err
	})}
	// Approve makes the round trips of a confirmation itself.
	options := &mcp.ClientOptions{MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "mcptest", Version: "0"}, options).Connect(t.Context(),
		&mcp.StreamableClientTransport{
			Endpoint: endpoint, HTTPClient: watched, OAuthHandler: oauth, DisableStandaloneSSE: true,
		}, nil)
	if err != nil {
		t.Fatalf("connecting to %s, which Server.Wrap must answer ahead of the host's middleware: %v\n"+
			"The last answer: %v", endpoint, err, answer.Load())
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Client{Session: session, t: t, web: inProcess(app, (*http.Request).Context).Transport, oauth: oauth}
}

// Tools returns the names of the tools that the client is shown.
func (c *Client) Tools() []string {
	c.t.Helper()
	var names []string
	for _, tool := range c.list() {
		names = append(names, tool.Name)
	}
	return names
}

func (c *Client) list() []*mcp.Tool {
	c.t.Helper()
	list, err := c.Session.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatalf("listing the tools: %v", err)
	}
	return list.Tools
}

// Call calls a tool that must succeed. args is JSON text, nil, or any value that
// encodes as an object. The reply is decoded into out as the API sent it, without
// "_info" or a "result" wrapper. If out is a *string it gets the result's text,
// and if it is nil the result is discarded.
func (c *Client) Call(name string, args, out any) {
	c.t.Helper()
	res, err := c.call(name, args)
	if err != nil {
		c.t.Fatalf("%s: %v", name, err)
	}
	c.decode(name, res, out)
}

func (c *Client) decode(name string, res *mcp.CallToolResult, out any) {
	c.t.Helper()
	if res.IsError {
		c.t.Fatalf("%s: %s", name, text(res))
	}
	if out == nil {
		return
	}
	switch out := out.(type) {
	case *string:
		*out = text(res)
	default:
		reply, err := replyOf(res, declaresResult(out))
		if err == nil {
			err = json.Unmarshal(reply, out)
		}
		if err != nil {
			c.t.Fatalf("%s: decoding %.500s: %v", name, text(res), err)
		}
	}
}

// CallError makes a call that must fail, in the tool or at the endpoint, and
// returns what the client is told.
func (c *Client) CallError(name string, args any) string {
	c.t.Helper()
	res, err := c.call(name, args)
	if err != nil {
		return err.Error()
	}
	if !res.IsError {
		c.t.Fatalf("%s succeeded: %.500s", name, text(res))
	}
	return text(res)
}

func (c *Client) call(name string, args any) (*mcp.CallToolResult, error) {
	c.t.Helper()
	return c.Session.CallTool(c.t.Context(), c.params(name, args))
}

func (c *Client) params(name string, args any) *mcp.CallToolParams {
	c.t.Helper()
	if written, ok := args.(string); ok {
		args = json.RawMessage(written)
	}
	// A mistake in the test must not pass for the error that CallError expects.
	if _, err := json.Marshal(args); err != nil {
		c.t.Fatalf("%s: the arguments are not JSON: %v", name, err)
	}
	return &mcp.CallToolParams{Name: name, Arguments: args}
}
