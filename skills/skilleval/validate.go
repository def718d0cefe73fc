package skilleval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/mcpapi"
)

// Validate returns every fault of the scenarios: a tool that the server does not
// have, arguments that its schema refuses, assertions that cannot all hold, and
// a scenario that an agent would pass by doing nothing. It starts no agent.
func Validate(server mcpapi.Config, scenarios []Scenario) error {
	_, _, err := prepare(server, scenarios)
	return err
}

// prepare returns copies of the scenarios with their arguments as the server understands them.
func prepare(server mcpapi.Config, scenarios []Scenario) (*stubbed, []Scenario, error) {
	stub, err := newStubbed(server)
	if err != nil {
		return nil, nil, fmt.Errorf("skilleval: %w", err)
	}
	v := &validator{tools: stub.tools, names: map[string]bool{}}
	if len(scenarios) == 0 {
		v.faults.Addf("skilleval: there is no scenario: pass those from Load")
	}
	prepared := make([]Scenario, len(scenarios))
	for i, s := range scenarios {
		prepared[i] = v.scenario(s)
	}
	return stub, prepared, v.faults.Err()
}

type validator struct {
	tools  map[string]*servedTool
	names  map[string]bool
	place  string
	faults startup.Faults
}

func (v *validator) fault(when bool, format string, args ...any) {
	if when {
		v.faults.Addf("skilleval: %s: %s", v.place, fmt.Sprintf(format, args...))
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (v *validator) scenario(s Scenario) Scenario {
	whole := fmt.Sprintf("scenario %q", s.Name)
	v.place = whole
	v.fault(isBlank(s.Name), "it has no name: give it one")
	v.fault(v.names[s.Name], "another scenario has that name: rename one")
	v.names[s.Name] = true
	v.fault(isBlank(s.Request), "it has no request: write what the user asks")
	v.fault(slices.ContainsFunc(s.Replies, isBlank), "a reply is empty: write what the user says, or remove it")

	s.Responses, s.Expect = slices.Clone(s.Responses), slices.Clone(s.Expect)
	for i, r := range s.Responses {
		v.place = fmt.Sprintf("%s, response %d", whole, i+1)
		s.Responses[i].Arguments = v.match(&Match{r.Tool, r.Arguments}).Arguments
		v.fault(r.Status != 0 && (r.Status < 200 || r.Status > 599),
			"the status %d is not a final HTTP status: use 200 to 599", r.Status)
		_, err := r.reply()
		v.fault(err != nil, "%v", err)
		for j, earlier := range s.Responses[:i] {
			v.fault(!earlier.Once && earlier.match().covers(s.Responses[i].match()),
				"it is never used, because response %d answers its calls: move it ahead, or give that one once: true",
				j+1)
		}
	}
	before := len(v.faults)
	for i, a := range s.Expect {
		v.place = fmt.Sprintf("%s, assertion %d", whole, i+1)
		s.Expect[i] = v.assertion(a, len(s.Replies))
	}
	v.place = whole
	if len(v.faults) == before {
		v.together(s)
	}
	return s
}

func (v *validator) assertion(a Assertion, replies int) Assertion {
	kinds := slices.DeleteFunc([]bool{a.Called != nil, a.NotCalled != nil, a.Order != nil, a.Confirmed != nil},
		func(set bool) bool { return !set })
	v.fault(len(kinds) != 1, "it must have exactly one of called, not_called, order and confirmed")
	v.fault(a.Order != nil && len(a.Order) < 2, "an order needs two calls or more: use called for one")
	v.fault(a.AfterReply != 0 && a.Confirmed == nil, "after_reply belongs with confirmed: remove it")
	v.fault(a.AfterReply < 0, "after_reply is negative: count the replies from 1")
	v.fault(a.Confirmed != nil && max(a.AfterReply, 1) > replies,
		"the user never gives reply %d, which would confirm: add it to replies", max(a.AfterReply, 1))
	a.Called, a.NotCalled, a.Confirmed = v.match(a.Called), v.match(a.NotCalled), v.match(a.Confirmed)
	a.Order = slices.Clone(a.Order)
	for i := range a.Order {
		a.Order[i] = *v.match(&a.Order[i])
	}
	return a
}

// together checks that some agent can fail the scenario, and that some can pass it.
func (v *validator) together(s Scenario) {
	v.fault(len(s.grade(make([]Turn, 1+len(s.Replies)))) == 0,
		"an agent that does nothing would pass: add called, order or confirmed to expect")
	var needed []Match
	for _, a := range s.Expect {
		needed = append(needed, a.Order...)
		for _, m := range []*Match{a.Called, a.Confirmed} {
			if m != nil {
				needed = append(needed, *m)
			}
		}
	}
	for _, a := range s.Expect {
		if a.NotCalled != nil {
			v.fault(slices.ContainsFunc(needed, a.NotCalled.covers),
				"no agent can pass, because %s is both needed and forbidden: narrow not_called", a.NotCalled)
		}
	}
}

// covers reports whether m selects every call that other does.
func (m Match) covers(other Match) bool {
	return m.matches(Call{Tool: other.Tool, Arguments: other.Arguments})
}

func (v *validator) match(m *Match) *Match {
	if m == nil {
		return nil
	}
	t := v.tools[m.Tool]
	if t == nil {
		v.fault(true, "the catalogue serves no tool %q%s", m.Tool, v.nearest(m.Tool))
		return m
	}
	if len(m.Arguments) == 0 {
		return m
	}
	args, err := t.bind(m.Arguments)
	if err != nil {
		v.fault(true, "%s refuses the arguments: %v", m.Tool, err)
		return m
	}
	if string(args) == "{}" {
		args = nil
	}
	return &Match{m.Tool, args}
}

func (v *validator) nearest(name string) string {
	best, distance := "", len(name)/2+1
	for _, candidate := range slices.Sorted(maps.Keys(v.tools)) {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d < distance {
			best, distance = candidate, d
		}
	}
	if best == "" {
		return ": name one of its own tools (the skill tool is absent from runs without skills)"
	}
	return ": did you mean " + best + "?"
}
