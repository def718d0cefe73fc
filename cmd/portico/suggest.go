package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/contract"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

// suggestionGroups lists the rules that have suggestions, the most urgent first, each with advice
// on how to decide.
var suggestionGroups = []struct{ rule, advice string }{
	{contract.ProbablyWrites, "A GET counts as a read, which clients may call without asking.\n" +
		"If one does only read, accept it with readOnly: true, and it is not suggested again."},
	{contract.ProbablySlashes, "A slash in a path value is refused. With slashes: true it is sent as %2F, and with\n" +
		"slashes: segments as it is. If a value never has one, accept it with slashes: false.\n" +
		"A router that decodes %2F first lets a value reach any route that the document leaves out."},
	{contract.ProbablyReads, "A POST counts as a write, which read-only connections cannot call.\n" +
		"If one can change anything, accept it with readOnly: false, and it is not suggested again."},
	{contract.Undescribed, "A model chooses a tool by its description. Write one between the quotes."},
}

const overlayHead = `# These suggestions are guesses from names and descriptions, and none is in effect.
# To accept one, remove the "# " before its "update". Then pass this file with --overlay.
overlay: 1.1.0
info:
  title: %q
  version: 1.0.0
actions:
`

// suggestedOverlay returns an overlay in which each suggestion has its target, and its update as a comment.
func suggestedOverlay(title string, suggestions []openapi.Suggestion) string {
	var b strings.Builder
	fmt.Fprintf(&b, overlayHead, "Corrections to "+cmp.Or(title, "the API"))
	if len(suggestions) == 0 {
		b.WriteString("  # There is nothing to suggest.\n  - target: $\n")
	}
	for _, group := range suggestionGroups {
		advice := "\n  ## " + strings.ReplaceAll(group.advice, "\n", "\n  ## ") + "\n"
		for _, s := range suggestions {
			if s.Rule != group.rule {
				continue
			}
			fmt.Fprintf(&b, "%s\n  # %s: %s.\n  - target: %q\n    # update: %s\n",
				advice, text.Series(s.Tools, 60), text.Line(s.Reason), s.Target, text.Line(s.Update))
			advice = ""
		}
	}
	return b.String()
}

// suggestionsFor returns the suggestions that concern the snapshot's tools, which flags may have narrowed.
func suggestionsFor(snapshot toolcatalog.Snapshot, all []openapi.Suggestion) []openapi.Suggestion {
	served := map[string]bool{}
	for _, t := range snapshot.Tools {
		served[t.Name] = true
	}
	return slices.DeleteFunc(all, func(s openapi.Suggestion) bool {
		return !slices.ContainsFunc(s.Tools, func(name string) bool { return served[name] })
	})
}

// withSuggestions replaces the guessed findings with the document's suggestions. Those leave out what the
// document has already decided, and say how to write the rest.
func withSuggestions(findings []toolcatalog.Finding, suggestions []openapi.Suggestion) []toolcatalog.Finding {
	for _, group := range suggestionGroups {
		findings = slices.DeleteFunc(findings, func(f toolcatalog.Finding) bool { return f.Rule == group.rule })
	}
	for _, s := range suggestions {
		message := s.Reason + "; " + s.Fix
		if len(s.Tools) > 1 {
			message += fmt.Sprintf(", which %d tools share", len(s.Tools))
		}
		findings = append(findings,
			toolcatalog.Finding{Severity: toolcatalog.Warning, Rule: s.Rule, Tool: s.Tools[0], Message: message})
	}
	return findings
}
