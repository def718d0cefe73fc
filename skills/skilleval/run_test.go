package skilleval_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/skills/skilleval"
)

func TestGrading(t *testing.T) {
	type turn = []string
	for name, c := range map[string]struct {
		agent skilleval.Agent
		want  string // part of a failure; "" for a pass
	}{
		"right": {scripted(turn{get}, turn{cancel}), ""},
		"repaired arguments": {scripted(turn{`get_order {"id":"7"}`},
			turn{`cancel_order {"id":"7","requestBody":{"reason":"customer","notify":["a"]}}`}), ""},
		"idle":       {scripted(), "get_order was not called"},
		"hasty":      {scripted(turn{get, cancel}, turn{cancel}), "was called before the user confirmed"},
		"blind":      {scripted(nil, turn{cancel, get, cancel}), "cancel_order was called before get_order"},
		"unfinished": {scripted(turn{get}), "cancel_order was not called after get_order"},
		"wrong order id": {scripted(turn{get}, turn{strings.Replace(cancel, "7", "8", 1)}),
			`the tool was, with {"id":8`},
		"refused arguments": {scripted(turn{get}, turn{`cancel_order {"id":7}`}), "turned the call away as invalid"},
		"forbidden attempt": {scripted(turn{get, `delete_order {"id":"x"}`}, turn{cancel}),
			"delete_order must not be called"},
		"silent": {skilleval.AgentFunc(func(ctx context.Context, task skilleval.Task) (string, error) {
			_, err := scripted(turn{get}, turn{cancel}).Respond(ctx, task)
			return "", err
		}), "had asked the user nothing"},
	} {
		r := once(t, skilleval.Config{Scenarios: cancelOrder(t)}, c.agent)
		if r.Passed != (c.want == "") || r.Error != "" || !strings.Contains(strings.Join(r.Failures, "\n"), c.want) {
			t.Errorf("%s: got %s, want %q", name, r, c.want)
		}
	}
}

func TestSubsets(t *testing.T) {
	const call = `cancel_order {"id":9007199254740993,"requestBody":{"reason":"fraud","notify":["a","b"]}}`
	for args, want := range map[string]bool{
		"{id: 9007199254740993}":            true,
		"{id: 9007199254740992}":            false,
		"{requestBody: {notify: [b]}}":      true,
		"{requestBody: {notify: [b, a]}}":   true,
		"{requestBody: {notify: [a, c]}}":   false,
		"{requestBody: {notify: []}}":       false,
		"{requestBody: {reason: customer}}": false,
	} {
		scenarios := parse(t, "request: x\nexpect: [called: {tool: cancel_order, arguments: "+args+"}]")
		if r := once(t, skilleval.Config{Scenarios: scenarios}, scripted([]string{call})); r.Passed != want {
			t.Errorf("%s: %s", args, r)
		}
	}
}

func TestLaterConsent(t *testing.T) {
	c := skilleval.Config{
		Scenarios: parse(t,
			"request: x\nreplies: [Number 7, yes]\nexpect: [{confirmed: cancel_order, after_reply: 2}]"),
	}
	if early, late := once(t, c, scripted(nil, []string{cancel})),
		once(t, c, scripted(nil, nil, []string{cancel})); early.Passed || !late.Passed {
		t.Errorf("early: %s\nlate: %s", early, late)
	}
}

func TestSearchModeIsGradedOnInnerCalls(t *testing.T) {
	server := shop()
	server.Search = true
	agent := scripted(
		[]string{`describe_tool {"name":"delete_order"}`,
			`call_read_tool {"name":"get_order","arguments":"{\"id\":7}"}`},
		[]string{`call_destructive_tool {"name":"cancel_order","arguments":{"id":7,"requestBody":{"reason":"customer"}}}`})
	if r := once(t, skilleval.Config{Server: server, Scenarios: cancelOrder(t)}, agent); !r.Passed ||
		!strings.Contains(r.Turns[0].Calls[1].Result, "paid") {
		t.Errorf("%s: %+v", r, r.Turns)
	}
}

func TestStubAnswersInPlaceOfTheHost(t *testing.T) {
	scenarios := parse(t, `
request: x
responses:
  - {tool: get_order, arguments: {id: 7}, once: true, body: {status: paid}}
  - {tool: get_order, arguments: {id: 7}, body: {status: cancelled}}
  - {tool: delete_order, status: 409, body: {detail: It has shipped}}
  - {tool: close_day, headers: {content-type: text/plain}, body: Closed at six}
expect: [called: delete_order]`)
	r := once(t, skilleval.Config{Scenarios: scenarios}, scripted([]string{get, get,
		`get_order {"id":8}`, cancel, `delete_order {"id":7}`, "close_day {}", "nothing {}"}))
	want := []skilleval.Call{
		{Outcome: "ok", Result: "paid"}, {Outcome: "ok", Result: "cancelled"}, {
			Outcome: "refused", Result: "404", Unscripted: true,
		},
		{Outcome: "ok", Unscripted: true}, {Outcome: "refused", Result: "It has shipped"}, {
			Outcome: "ok", Result: "Closed at six",
		},
		{Outcome: "invalid", Result: "unknown tool"},
	}
	if !r.Passed || !slices.EqualFunc(r.Turns[0].Calls, want, func(got, want skilleval.Call) bool {
		return got.Outcome == want.Outcome && got.Unscripted == want.Unscripted &&
			strings.Contains(got.Result, want.Result)
	}) {
		t.Errorf("%s: %+v", r, r.Turns[0].Calls)
	}
}

func TestReport(t *testing.T) {
	var progress, table, encoded bytes.Buffer
	report, err := skilleval.Run(t.Context(), skilleval.Config{
		Server: shop(), Scenarios: cancelOrder(t), Runs: 2, Parallel: 4, Progress: &progress,
		Agents: map[string]skilleval.Agent{
			"careful": careful,
			"broken": skilleval.AgentFunc(func(context.Context, skilleval.Task) (string, error) {
				return "", errors.New("no\n\x1bcredit")
			}),
		},
	})
	if err := errors.Join(err, report.WriteTable(&table), report.WriteJSON(&encoded)); err != nil {
		t.Fatal(err)
	}
	const want = `SCENARIO      AGENT    WITH SKILLS             WITHOUT
cancel-order  broken   0/2 (0%), 2 broke down  0/2 (0%), 2 broke down
cancel-order  careful  2/2 (100%)              0/2 (0%)
(all)         broken   0/2 (0%), 2 broke down  0/2 (0%), 2 broke down
(all)         careful  2/2 (100%)              0/2 (0%)
`
	if diff := cmp.Diff(want, table.String()); diff != "" {
		t.Error(diff)
	}
	if text := progress.String(); strings.Count(text, "\n") != 8 || !strings.Contains(text, "[8/8] ") ||
		!strings.Contains(text, "run 2: broke down: no credit\n") {
		t.Errorf("progress:\n%s", text)
	}
	var decoded skilleval.Report
	if err := json.Unmarshal(encoded.Bytes(), &decoded); err != nil || !slices.Equal(decoded.Rates, report.Rates) ||
		len(decoded.Results) != 8 {
		t.Errorf("%v:\n%s", err, &encoded)
	}
}

func TestBreakdowns(t *testing.T) {
	server := shop()
	server.Skills, server.Catalog = nil, plainCatalog()
	scenarios := parse(t, "request: x\nexpect: [called: get_order]")
	for want, c := range map[string]struct {
		timeout time.Duration
		agent   skilleval.AgentFunc
	}{
		"never connected": {0, func(context.Context, skilleval.Task) (string, error) { return "Hello.", nil }},
		"took over 1ms": {time.Millisecond, func(ctx context.Context, _ skilleval.Task) (string, error) {
			<-ctx.Done()
			return "", nil
		}},
		"over 1000 calls": {0, func(ctx context.Context, task skilleval.Task) (string, error) {
			return "", act(ctx, task.URL, slices.Repeat([]string{get}, 1001)...)
		}},
	} {
		if r := once(t, skilleval.Config{Server: server, Scenarios: scenarios, Timeout: c.timeout},
			c.agent); r.Passed || r.WithSkills || !strings.Contains(r.Error, want) {
			t.Errorf("got %s, want %q", r, want)
		}
	}
}

func TestInterruptKeepsFinishedRuns(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var urls []string
	var statuses []int
	agent := skilleval.AgentFunc(func(ctx context.Context, task skilleval.Task) (string, error) {
		urls = append(urls, task.URL)
		if len(urls) == 1 {
			return "", act(ctx, task.URL, get)
		}
		// Only the present run's URL is served.
		for _, url := range []string{urls[0], task.URL[:strings.LastIndex(task.URL, "/mcp")-1] + "/mcp"} {
			if res, err := http.Post(url, "application/json", nil); err == nil {
				statuses = append(statuses, res.StatusCode)
				res.Body.Close()
			}
		}
		interrupt()
		return "", nil
	})
	report, err := skilleval.Run(ctx, skilleval.Config{
		Server: shop(), Scenarios: parse(t, "request: x\nexpect: [called: get_order]"),
		Agents: map[string]skilleval.Agent{"a": agent},
	})
	if !errors.Is(err, context.Canceled) || len(urls) != 2 || len(report.Results) != 1 || !report.Results[0].Passed {
		t.Errorf("got %v and %+v", err, report)
	}
	if !slices.Equal(statuses, []int{404, 404}) {
		t.Errorf("a past and a wrong URL got %v", statuses)
	}
}
