package clients

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// A client is one SDK's. It connects, and signs in, when it first needs to.
type client interface {
	list() ([]*mcp.Tool, error)
	call(tool, arguments string) (*mcp.CallToolResult, error)
}

type settings struct {
	Name     string `json:"name"`
	Endpoint string `json:"endpoint"`
	Key      string `json:"key"`
	Redirect string `json:"redirect"`
	// Scope is asked for at the first sign-in, in place of what the server names.
	Scope string `json:"scope"`
	// open shows a URL to the user, and returns the query of the redirect.
	open func(string) url.Values
	// Elicits is the way of asking its user that the client declares: "form", "url" or none.
	Elicits string `json:"elicits"`
	// ask puts a question to the user, and reports whether they agree.
	ask func(mcp.ElicitParams) bool
}

func (s settings) elicit(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	if !s.ask(*r.Params) {
		return &mcp.ElicitResult{Action: "decline"}, nil
	}
	if s.Elicits == "url" {
		return &mcp.ElicitResult{Action: "accept"}, nil
	}
	return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
}

const clientName = "Example client"

var sdks = map[string]func(*testing.T, settings) client{
	"Go":           newGoClient,
	"TypeScript 1": func(t *testing.T, s settings) client { return newNodeClient(t, "v1", s) },
	"TypeScript 2": func(t *testing.T, s settings) client { return newNodeClient(t, "v2", s) },
}

// need skips a test that lacks something, or in CI fails it.
func need(t *testing.T, what string, err error) {
	t.Helper()
	switch {
	case err != nil && os.Getenv("CI") == "true":
		t.Fatalf("this test needs %s: %v", what, err)
	case err != nil:
		t.Skipf("this test needs %s", what)
	}
}

type goClient struct {
	t         *testing.T
	transport *mcp.StreamableClientTransport
	options   mcp.ClientOptions
	session   *mcp.ClientSession
}

func newGoClient(t *testing.T, s settings) client {
	signedIn := false
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: clientName, RedirectURIs: []string{s.Redirect}, GrantTypes: []string{"authorization_code", "refresh_token"},
		}},
		ScopeFilter: func(named []string) []string {
			if s.Scope != "" && !signedIn {
				return []string{s.Scope}
			}
			return named
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			query := s.open(args.URL)
			if query.Has("error") {
				return nil, errors.New(query.Get("error"))
			}
			signedIn = true
			return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	c := &goClient{t: t, transport: &mcp.StreamableClientTransport{Endpoint: s.Endpoint, OAuthHandler: handler}}
	if s.Elicits != "" {
		c.options.ElicitationHandler = s.elicit
	}
	if s.Elicits == "url" {
		c.options.Capabilities = &mcp.ClientCapabilities{
			Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}},
		}
	}
	return c
}

func (c *goClient) connect() (err error) {
	if c.session == nil {
		c.session, err = mcp.NewClient(&mcp.Implementation{Name: clientName, Version: "0"}, &c.options).Connect(c.t.Context(), c.transport, nil)
		if err == nil {
			c.t.Cleanup(func() { c.session.Close() })
		}
	}
	return err
}

func (c *goClient) list() ([]*mcp.Tool, error) {
	if err := c.connect(); err != nil {
		return nil, err
	}
	list, err := c.session.ListTools(c.t.Context(), nil)
	if err != nil {
		return nil, err
	}
	return list.Tools, nil
}

func (c *goClient) call(tool, arguments string) (*mcp.CallToolResult, error) {
	if err := c.connect(); err != nil {
		return nil, err
	}
	return c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
}

// A nodeClient talks to client.mjs.
type nodeClient struct {
	in  *json.Encoder
	out *json.Decoder
	settings
}

func newNodeClient(t *testing.T, version string, s settings) client {
	_, noNode := exec.LookPath("node")
	_, noModules := os.Stat("../node_modules/@modelcontextprotocol/client")
	need(t, "Node and `npm ci --prefix internal/e2e`", errors.Join(noNode, noModules))
	s.Name = clientName
	encoded, _ := json.Marshal(s) // only strings
	cmd := exec.CommandContext(t.Context(), "node", "client.mjs", version, string(encoded))
	cmd.Stderr = t.Output()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	return &nodeClient{json.NewEncoder(in), json.NewDecoder(out), s}
}

func (c *nodeClient) send(command, value any) error {
	if err := c.in.Encode(command); err != nil {
		return err
	}
	var answer struct {
		Open, Error string
		Ask         *mcp.ElicitParams
		Value       json.RawMessage
	}
	switch err := c.out.Decode(&answer); {
	case err != nil:
		return err
	case answer.Open != "":
		return c.send(c.open(answer.Open).Encode(), value)
	case answer.Ask != nil:
		response, _ := c.elicit(context.Background(), &mcp.ElicitRequest{Params: answer.Ask})
		return c.send(response, value)
	case answer.Error != "":
		return errors.New(answer.Error)
	}
	return json.Unmarshal(answer.Value, value)
}

func (c *nodeClient) list() (tools []*mcp.Tool, err error) {
	err = c.send(struct{}{}, &tools)
	return tools, err
}

func (c *nodeClient) call(tool, arguments string) (res *mcp.CallToolResult, err error) {
	err = c.send(map[string]any{"tool": tool, "arguments": json.RawMessage(arguments)}, &res)
	return res, err
}
