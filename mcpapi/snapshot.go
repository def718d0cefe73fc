package mcpapi

import (
	"slices"

	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

// Snapshot returns the tools that a caller with every permission is shown
// outside search mode. Use it to lint them, to compare versions, or to commit
// them as a contract.
func (s *Server) Snapshot() toolcatalog.Snapshot {
	snapshot := toolcatalog.Snapshot{Format: toolcatalog.SnapshotFormat, Instructions: s.instructions()}
	for _, e := range s.tools.plain {
		snapshot.Tools = append(snapshot.Tools, toolcatalog.ToolInfo{
			Name: e.Name, Title: e.Title, Description: e.description, Toolset: e.Toolset,
			Method: e.Method, Path: e.Path, Permissions: slices.Clone(e.Permissions),
			ReadOnly: e.Hints.ReadOnly, Destructive: e.Hints.Destructive,
			Idempotent: e.Hints.Idempotent, OpenWorld: e.Hints.OpenWorld,
			InputSchema: slices.Clone(e.inputSchema), OutputSchema: slices.Clone(e.outputSchema),
			Confirm: confirmedIn(e.Confirm), Meta: slices.Clone(e.Meta),
		})
	}
	return snapshot
}

func confirmedIn(rule *tool.Confirmation) string {
	switch {
	case rule == nil:
		return ""
	case rule.InBrowser:
		return "browser"
	}
	return "client"
}
