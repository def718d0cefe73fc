package openapi

import (
	"fmt"
	"strings"

	"github.com/portico/portico/internal/contract"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// A Suggestion is a correction that the document probably needs. It is a guess
// from names and descriptions, so it is never applied: a person decides.
type Suggestion struct {
	// Tools names the tools that it concerns. Several may share a parameter.
	Tools []string
	// Rule is probably-writes, probably-reads, probably-slashes or description.
	Rule string
	// Reason says what was noticed. Fix says what to add to the document if the guess is right.
	Reason, Fix string
	// Target and Update form an overlay action that makes the fix. Target is a
	// JSONPath, and Update is YAML on one line.
	Target, Update string
}

// suggester collects suggestions, each once.
type suggester struct {
	all []Suggestion
	at  map[[2]string]int // by target and update
}

func (s *suggester) add(name string, suggestion Suggestion) {
	key := [2]string{suggestion.Target, suggestion.Update}
	if _, ok := s.at[key]; !ok {
		s.at[key], s.all = len(s.all), append(s.all, suggestion)
	}
	known := &s.all[s.at[key]]
	known.Tools = append(known.Tools, name)
}

// review adds the suggestions for a candidate that has become a tool.
func (s *suggester) review(c *candidate) {
	t := c.made
	wording := contract.Wording{Name: t.Name, Description: t.Description, Method: t.Method, Path: c.Path,
		ReadOnly: t.Hints.ReadOnly}
	if c.mark.ReadOnly == nil { // otherwise someone has decided
		s.reviewHint(c, wording)
	}
	for _, p := range t.Params {
		s.reviewSlashes(c, p)
	}
	if wording.IsUndescribed() {
		s.add(t.Name, Suggestion{
			Rule: contract.Undescribed, Reason: "it has no description", Fix: "say what it does and when to use it",
			Target: c.Target(), Update: `{description: ""}`,
		})
	}
}

func (s *suggester) reviewHint(c *candidate, wording contract.Wording) {
	rule, reason := wording.Doubt()
	if rule == "" {
		return
	}
	mark := fmt.Sprintf("x-mcp: {readOnly: %t}", !wording.ReadOnly)
	if c.mark.Enabled.choice == nil { // a first mark would expose the operation to a host that picks others
		mark = fmt.Sprintf("x-mcp: {readOnly: %t, enabled: auto}", !wording.ReadOnly)
	}
	s.add(wording.Name, Suggestion{
		Rule: rule, Reason: reason, Fix: "if so, give the operation " + mark,
		Target: c.Target(), Update: "{" + mark + "}",
	})
}

func (s *suggester) reviewSlashes(c *candidate, p tool.Param) {
	if p.In != tool.InPath || p.Fixed != nil || p.Slashes != route.SlashesUnsaid || p.Schema.ShowsSlash() ||
		strings.Contains(c.made.Path, "{"+p.Name+"...}") {
		return
	}
	flat := c.Flat(p.Schema)
	if flat.Types != 0 && flat.Types&schema.String == 0 || flat.Enum != nil || flat.Format == "uuid" {
		return
	}
	clue := contract.SlashClue(c.Path, p.Name, flat.Description)
	if clue == "" {
		return
	}
	const mark = "x-mcp: {slashes: true}"
	target, update := c.AddToPathParameter(p.Name, mark)
	s.add(c.made.Name, Suggestion{
		Rule:   contract.ProbablySlashes,
		Reason: fmt.Sprintf("the path parameter %q probably takes slashes, to judge by %s", p.Name, clue),
		Fix:    "if so, give the parameter " + mark, Target: target, Update: update,
	})
}
