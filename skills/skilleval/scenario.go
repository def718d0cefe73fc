// Package skilleval measures whether skills help an agent to use a server's tools.
//
// A [Scenario] is a user's request, the API's canned responses, and the calls
// that a right answer makes. [Run] serves the real catalogue over a stub of the
// API, with and without the skills, lets each [Agent] try each scenario several
// times, and grades the calls. [Validate] checks scenarios without any agent, so
// it belongs in the host's tests.
//
//	scenarios, err := skilleval.Load(os.DirFS("testdata/scenarios"))
//	...
//	report, err := skilleval.Run(ctx, skilleval.Config{
//		Server: serverConfig, Scenarios: scenarios, Agents: map[string]skilleval.Agent{"mine": agent},
//	})
//	...
//	err = report.WriteTable(os.Stdout)
package skilleval

import (
	"bytes"
	"encoding/json"
)

// Scenario is one task for an agent.
type Scenario struct {
	// Name identifies the scenario in reports. [Load] defaults it to the file's
	// path without its extension.
	Name string `json:"name"`
	// Description says what the scenario is for. No agent sees it.
	Description string `json:"description,omitempty"`
	// Request is the user's first message. Required.
	Request string `json:"request"`
	// Replies are the user's later messages. Each is sent when the agent has
	// answered the one before, whatever it said. Default: none.
	Replies []string `json:"replies,omitempty"`
	// Responses answer the agent's calls; the first that matches is used. With
	// no match, a read gets 404 and a write gets 204.
	Responses []Response `json:"responses,omitempty"`
	// Expect is what must hold for a run to pass. Required.
	Expect []Assertion `json:"expect"`
}

// Response is the API's answer to some calls. It passes through the tool's
// Rewrite and the server's result shaping, as a real one does.
type Response struct {
	// Tool is the tool's name. Required.
	Tool string `json:"tool"`
	// Arguments selects calls as in a [Match]. Default: every call of the tool.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Once lets the response answer only one call, so that a later one can show a change. Default:
	// it answers every call that matches.
	Once bool `json:"once,omitempty"`
	// Status is the HTTP status. Default: 200, or 204 with no body.
	Status int `json:"status,omitempty"`
	// Headers are the response's. Default: a Content-Type of application/json.
	Headers map[string]string `json:"headers,omitempty"`
	// Body is JSON. If Headers sets another Content-Type, it must be a JSON string, whose text is
	// sent. Default: no body.
	Body json.RawMessage `json:"body,omitempty"`
}

// Assertion is one claim about a run. Set one of its first four fields.
type Assertion struct {
	// Called holds if the server accepted such a call, even if the API then refused it.
	Called *Match `json:"called,omitempty"`
	// NotCalled holds if the agent never attempted such a call.
	NotCalled *Match `json:"not_called,omitempty"`
	// Order holds if each call is made, and none is made before those listed
	// ahead of it. Other calls may come between.
	Order []Match `json:"order,omitempty"`
	// Confirmed holds if the call is made, but is not attempted until the agent
	// has said something and the user has replied.
	Confirmed *Match `json:"confirmed,omitempty"`
	// AfterReply says which of the user's replies Confirmed waits for. Default: 1, the first.
	AfterReply int `json:"after_reply,omitempty"`
}

// Match selects calls. In a file, a tool's name alone is a Match too.
type Match struct {
	// Tool is the tool's name. Required.
	Tool string `json:"tool"`
	// Arguments is a JSON object that a call's arguments must contain. The
	// call's objects may have more members. Its lists may be in any order and
	// have more items, except that an empty list matches only an empty list.
	// Default: any arguments.
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// UnmarshalJSON accepts an object or a tool's name.
func (m *Match) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &m.Tool)
	}
	type members Match
	return decode(data, (*members)(m))
}

// String returns the tool's name and any arguments.
func (m Match) String() string {
	if len(m.Arguments) == 0 {
		return m.Tool
	}
	return m.Tool + " " + string(m.Arguments)
}
