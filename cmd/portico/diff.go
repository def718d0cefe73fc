package main

import (
	"errors"

	"github.com/portico/portico/toolcatalog"
)

type diffCommand struct {
	Old string `arg:"" help:"The earlier document or snapshot."`
	New string `arg:"" help:"The later one."`
	toolFlags
	OldOverlay []string `sep:"none" placeholder:"FILE" help:"Replaces --overlay for the earlier document."`
	JSON       bool     `name:"json" help:"Print the changes as JSON."`
}

func (c diffCommand) Run() error {
	earlier := c.toolFlags
	if len(c.OldOverlay) > 0 {
		earlier.Overlay = c.OldOverlay
	}
	before, oldDocument, err := earlier.snapshot(c.Old)
	if err != nil {
		return err
	}
	after, newDocument, err := c.snapshot(c.New)
	if err != nil {
		return err
	}
	if oldDocument == nil && (len(c.OldOverlay) > 0 || newDocument == nil && len(c.Overlay) > 0) {
		return errors.New("an overlay needs a document, and cannot change a snapshot")
	}
	changes := toolcatalog.Diff(before, after)
	breaking := len(changes.Breaking()) > 0
	return conclude(c.JSON, struct {
		Breaking bool                `json:"breaking"`
		Changes  toolcatalog.Changes `json:"changes"`
	}{breaking, changes}, changes.String(), breaking)
}
