package skilleval

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/portico/portico/mcpapi"
)

// An Agent acts for a user, with the tools of an MCP server.
type Agent interface {
	// Respond takes one turn: it makes the calls that the task's message needs,
	// and returns what it says to the user. It must return when ctx ends. An
	// error fails the run, and is reported apart from a wrong answer. With
	// Config.Parallel above 1, it is called concurrently.
	Respond(ctx context.Context, task Task) (string, error)
}

// AgentFunc is a function that is an [Agent].
type AgentFunc func(ctx context.Context, task Task) (string, error)

// Respond calls f.
func (f AgentFunc) Respond(ctx context.Context, task Task) (string, error) { return f(ctx, task) }

// Task is what an agent is given for one turn.
type Task struct {
	// URL is a Streamable HTTP endpoint on loopback. It needs no credential,
	// because the URL itself is secret. Each run has its own URL, so an agent
	// can use it to tell runs apart.
	URL string
	// Message is the user's latest message.
	Message string
	// History is the earlier turns of this run.
	History []Turn
}

// Turn is one message from the user, and what the agent did in response.
type Turn struct {
	Message string `json:"message"`
	Calls   []Call `json:"calls"`
	Answer  string `json:"answer"`
}

// Call is one call of a tool. In search mode it describes the tool that was run, not the
// dispatcher.
type Call struct {
	Tool string `json:"tool"`
	// Arguments are as the server understood them, or as sent if it refused them.
	Arguments json.RawMessage `json:"arguments"`
	Outcome   mcpapi.Outcome  `json:"outcome"`
	// Result is the text that the agent got back.
	Result string `json:"result"`
	// Unscripted says that none of the scenario's responses matched.
	Unscripted bool `json:"unscripted,omitempty"`
}

// Prompt returns the task as one text, for an agent with no memory: the
// message, after the conversation so far if there is any.
func (t Task) Prompt() string {
	if len(t.History) == 0 {
		return t.Message
	}
	var b strings.Builder
	b.WriteString("You are continuing a conversation. This is what has happened so far.\n")
	for _, turn := range t.History {
		fmt.Fprintf(&b, "\nThe user said:\n%s\n", turn.Message)
		for _, c := range turn.Calls {
			fmt.Fprintf(&b, "\nYou called %s with %s and got:\n%s\n", c.Tool, c.Arguments, c.Result)
		}
		fmt.Fprintf(&b, "\nYou answered:\n%s\n", turn.Answer)
	}
	fmt.Fprintf(&b, "\nNow the user says:\n%s", t.Message)
	return b.String()
}
