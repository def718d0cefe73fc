package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/portico/portico/skills"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

type lintCommand struct {
	Spec string `arg:"" help:"An OpenAPI document or a snapshot, or - for standard input."`
	toolFlags
	JSON    bool `name:"json" xor:"form" help:"Print the report as JSON."`
	Suggest bool `xor:"form" help:"Print an overlay of suggested corrections instead, as comments to review."`
}

func (c lintCommand) Run() error {
	snapshot, loaded, err := c.snapshot(c.Spec)
	if err != nil {
		return err
	}
	if loaded == nil && (c.Suggest || len(c.Overlay) > 0) {
		return fmt.Errorf("%s is a snapshot, and an overlay needs a document", c.Spec)
	}
	if c.Suggest {
		_, err := fmt.Print(suggestedOverlay(loaded.Title, suggestionsFor(snapshot, loaded.Suggestions)))
		return err
	}
	served, err := c.loadSkills()
	if err != nil {
		return err
	}

	report := toolcatalog.Lint(snapshot)
	for _, f := range skills.Lint(served) {
		report.Findings = append(report.Findings,
			toolcatalog.Finding{Severity: toolcatalog.Fault, Rule: "skill", Message: f.String()})
	}
	hint := ""
	if loaded != nil {
		suggestions := suggestionsFor(snapshot, loaded.Suggestions)
		report.Findings = append(withSuggestions(report.Findings, suggestions), documentFindings(loaded)...)
		if len(suggestions) > 0 {
			hint = fmt.Sprintf("Findings that need a decision: %d. --suggest prints them as an overlay to review.\n",
				len(suggestions))
		}
	}
	order := []toolcatalog.Severity{toolcatalog.Fault, toolcatalog.Warning, toolcatalog.Note}
	slices.SortStableFunc(report.Findings, func(a, b toolcatalog.Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
	return conclude(c.JSON, report, report.String()+hint, len(report.Faults()) > 0)
}

// documentFindings returns the operations that were skipped, and the flaws that were worked around.
func documentFindings(loaded *openapi.Report) []toolcatalog.Finding {
	var found []toolcatalog.Finding
	for _, p := range loaded.Skipped {
		found = append(found, toolcatalog.Finding{Severity: toolcatalog.Fault, Rule: "skipped", Message: p.String()})
	}
	for _, p := range loaded.Warnings {
		found = append(found, toolcatalog.Finding{Severity: toolcatalog.Warning, Rule: "document", Message: p.String()})
	}
	return found
}

// conclude prints a report in one of its forms, and sets the exit code.
func conclude[R any](asJSON bool, report R, text string, found bool) error {
	var err error
	if asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(report)
	} else {
		_, err = fmt.Print(text)
	}
	if err == nil && found {
		return errFinding
	}
	return err
}
