package main

import (
	"cmp"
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
	JSON bool `name:"json" help:"Print the report as JSON."`
}

func (c lintCommand) Run() error {
	snapshot, loaded, err := c.snapshot(c.Spec)
	if err != nil {
		return err
	}
	if loaded == nil && len(c.Overlay) > 0 {
		return fmt.Errorf("%s is a snapshot, and --overlay needs a document", c.Spec)
	}
	loaded = cmp.Or(loaded, new(openapi.Report))
	served, err := c.loadSkills()
	if err != nil {
		return err
	}
	report := toolcatalog.Lint(snapshot)
	var faults []toolcatalog.Finding
	for _, p := range loaded.Skipped {
		faults = append(faults, toolcatalog.Finding{Severity: toolcatalog.Fault, Rule: "skipped", Message: p.String()})
	}
	for _, f := range skills.Lint(served) {
		faults = append(faults, toolcatalog.Finding{Severity: toolcatalog.Fault, Rule: "skill", Message: f.String()})
	}
	report.Findings = slices.Insert(report.Findings, 0, faults...)
	for _, p := range loaded.Warnings {
		report.Findings = append(report.Findings, toolcatalog.Finding{
			Severity: toolcatalog.Warning, Rule: "document", Message: p.String(),
		})
	}
	return conclude(c.JSON, report, report.String(), len(report.Faults()) > 0)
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
