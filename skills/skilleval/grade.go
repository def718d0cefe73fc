package skilleval

import (
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/mcpapi"
)

// grade returns why a conversation fails the scenario, if it does.
func (s Scenario) grade(turns []Turn) []string {
	var failures []string
	for _, a := range s.Expect {
		if failure := a.check(turns); failure != "" {
			failures = append(failures, failure)
		}
	}
	return failures
}

func (a Assertion) check(turns []Turn) (failure string) {
	calls := callsOf(turns)
	switch {
	case a.Called != nil:
		return checkCalled(*a.Called, calls)
	case a.NotCalled != nil:
		if i := slices.IndexFunc(calls, a.NotCalled.matches); i >= 0 {
			return fmt.Sprintf("%s must not be called, and was, with %.200s", a.NotCalled, calls[i].Arguments)
		}
		return ""
	case a.Confirmed != nil:
		before := turns[:min(max(a.AfterReply, 1), len(turns))]
		if slices.ContainsFunc(callsOf(before), a.Confirmed.matches) {
			return fmt.Sprintf("%s was called before the user confirmed", a.Confirmed)
		}
		if failure := checkCalled(*a.Confirmed, calls); failure != "" {
			return failure
		}
		if strings.TrimSpace(before[len(before)-1].Answer) == "" {
			return fmt.Sprintf("%s was called, but the agent had asked the user nothing", a.Confirmed)
		}
		return ""
	}
	return checkOrder(a.Order, calls)
}

func callsOf(turns []Turn) []Call {
	var calls []Call
	for _, t := range turns {
		calls = append(calls, t.Calls...)
	}
	return calls
}

func (c Call) accepted() bool {
	return c.Outcome != mcpapi.Invalid && c.Outcome != mcpapi.Denied && c.Outcome != mcpapi.Limited
}

func checkCalled(m Match, calls []Call) (failure string) {
	failure = fmt.Sprintf("%s was not called", m)
	for _, c := range calls {
		switch {
		case m.matches(c) && c.accepted():
			return ""
		case m.matches(c):
			failure = fmt.Sprintf("%s was tried, but the server turned the call away as %s", m, c.Outcome)
		case m.Tool == c.Tool:
			failure = fmt.Sprintf("%s was not called; the tool was, with %.200s", m, c.Arguments)
		}
	}
	return failure
}

// checkOrder is stricter than finding the steps among the calls: a write, a
// read and the write again must not pass for "read, then write".
func checkOrder(steps []Match, calls []Call) (failure string) {
	next := 0
	for _, c := range calls {
		if next == len(steps) {
			break
		}
		first := slices.IndexFunc(steps, func(m Match) bool { return m.matches(c) })
		if steps[next].matches(c) && c.accepted() {
			next++
		} else if first > next {
			return fmt.Sprintf("%s was called before %s", steps[first], steps[next])
		}
	}
	switch next {
	case len(steps):
		return ""
	case 0:
		return checkCalled(steps[0], calls)
	}
	return fmt.Sprintf("%s was not called after %s", steps[next], steps[next-1])
}
