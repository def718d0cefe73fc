package main

import "github.com/portico/portico/toolcatalog"

type diffCommand struct {
	Old string `arg:"" help:"The earlier document or snapshot."`
	New string `arg:"" help:"The later one."`
	toolFlags
	JSON bool `name:"json" help:"Print the changes as JSON."`
}

func (c diffCommand) Run() error {
	before, _, err := c.snapshot(c.Old)
	if err != nil {
		return err
	}
	after, _, err := c.snapshot(c.New)
	if err != nil {
		return err
	}
	changes := toolcatalog.Diff(before, after)
	breaking := len(changes.Breaking()) > 0
	return conclude(c.JSON, struct {
		Breaking bool                `json:"breaking"`
		Changes  toolcatalog.Changes `json:"changes"`
	}{breaking, changes}, changes.String(), breaking)
}
