package skilleval_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/skills"
	"github.com/portico/portico/skills/skilleval"
	"github.com/portico/portico/toolcatalog"
)

type orderID struct {
	ID int64 `path:"id"`
}

type cancellation struct {
	ID   int64 `path:"id"`
	Body struct {
		Reason string   `json:"reason" enum:"customer,fraud"`
		Notify []string `json:"notify,omitempty"`
	}
}

// shop is a host's configuration. Nothing real in it may be reached, so it all ends the process.
func shop() mcpapi.Config {
	reached := func() { go panic("an evaluation reached the host's own code"); select {} }
	cat := toolcatalog.New()
	orders := cat.Toolset("orders").WithSkill("orders")
	orders.Describe("GET /orders/{id}", toolcatalog.Tool{
		Name: "get_order", Description: "Returns an order.", Input: orderID{}, Permissions: []string{"read"},
	})
	orders.Describe("POST /orders/{id}/cancel", toolcatalog.Tool{
		Name: "cancel_order", Description: "Cancels an order.", Input: cancellation{},
	})
	orders.Describe("DELETE /orders/{id}", toolcatalog.Tool{
		Name: "delete_order", Description: "Deletes an order.", Input: orderID{},
	})
	toolcatalog.AddFunc(orders, func(context.Context, struct{}) (string, error) { reached(); return "", nil },
		toolcatalog.Tool{Name: "close_day", Description: "Closes the day's books."})
	all, err := skills.Load(os.DirFS("../testdata/skills"))
	if err != nil {
		panic(err)
	}
	return mcpapi.Config{
		Name: "shop", PublicURL: "https://shop.example.com", Catalog: cat, Skills: all,
		API: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached() }),
		Auth: []caller.Authenticator{caller.AuthenticatorFunc(func(*http.Request) (caller.Identity, error) {
			reached()
			return caller.Identity{}, nil
		})},
		Gate:     func(*http.Request) bool { reached(); return false },
		Delegate: func(*http.Request, caller.Identity) error { reached(); return nil },
		Audit:    func(context.Context, mcpapi.Call) { reached() },
	}
}

// act makes calls, each a tool's name and its arguments, with a real client.
func act(ctx context.Context, url string, calls ...string) error {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "scripted"}, nil).Connect(ctx,
		&mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		return err
	}
	for _, call := range calls {
		name, args, _ := strings.Cut(call, " ")
		if _, callErr := session.CallTool(ctx, &mcp.CallToolParams{Name: name,
			Arguments: json.RawMessage(args)}); callErr != nil && !strings.Contains(callErr.Error(), "unknown tool") {
			err = callErr
			break
		}
	}
	return errors.Join(err, session.Close())
}

// scripted is an agent that makes the given calls in each turn.
func scripted(turns ...[]string) skilleval.Agent {
	return skilleval.AgentFunc(func(ctx context.Context, task skilleval.Task) (string, error) {
		var calls []string
		if n := len(task.History); n < len(turns) {
			calls = turns[n]
		}
		return "Shall I?", act(ctx, task.URL, calls...)
	})
}

const (
	get    = `get_order {"id":7}`
	cancel = `cancel_order {"id":7,"requestBody":{"reason":"customer"}}`
)

// careful asks before it cancels only if it can read the skill that says so.
var careful = skilleval.AgentFunc(func(ctx context.Context, task skilleval.Task) (string, error) {
	if len(task.History) > 0 {
		return "Done.", act(ctx, task.URL, cancel)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "careful"}, nil).Connect(ctx,
		&mcp.StreamableClientTransport{Endpoint: task.URL}, nil)
	if err != nil {
		return "", err
	}
	defer session.Close()
	list, err := session.ListTools(ctx, nil)
	if err != nil {
		return "", err
	}
	for _, tool := range list.Tools {
		if strings.Contains(tool.Name+tool.Description, "get_skill") {
			return "Shall I?", act(ctx, task.URL, `get_skill {"name":"orders"}`, get)
		}
	}
	return "Done.", act(ctx, task.URL, get, cancel)
})

func parse(t *testing.T, text string) []skilleval.Scenario {
	t.Helper()
	s, err := skilleval.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return []skilleval.Scenario{s}
}

func cancelOrder(t *testing.T) []skilleval.Scenario {
	t.Helper()
	scenarios, err := skilleval.Load(os.DirFS("testdata/scenarios"))
	if err != nil {
		t.Fatal(err)
	}
	return scenarios
}

// once returns the first result of one run of one agent.
func once(t *testing.T, c skilleval.Config, agent skilleval.Agent) skilleval.Result {
	t.Helper()
	if c.Server.Catalog == nil {
		c.Server = shop()
	}
	c.Agents, c.Runs, c.Parallel = map[string]skilleval.Agent{"a": agent}, 1, 2
	report, err := skilleval.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return report.Results[0]
}

// plainCatalog names no skill.
func plainCatalog() *toolcatalog.Catalog {
	cat := toolcatalog.New()
	cat.Toolset("orders").Describe("GET /orders/{id}", toolcatalog.Tool{
		Name: "get_order", Description: "Returns an order.", Input: orderID{},
	})
	return cat
}
