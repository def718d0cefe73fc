package toolcatalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/contract"
	"github.com/portico/portico/internal/text"
)

// A Change is one difference between two snapshots.
type Change struct {
	// Breaking says that something which worked may now fail.
	Breaking bool `json:"breaking"`
	// Tool is the tool's name, or its old name if it was renamed. It is empty for
	// a change to the server's instructions.
	Tool    string `json:"tool,omitempty"`
	Message string `json:"message"`
}

// String returns the change as a line for a changelog.
func (c Change) String() string {
	if c.Tool == "" {
		return text.Line(c.Message)
	}
	return text.Line(c.Tool + ": " + c.Message)
}

// Changes is the result of [Diff].
type Changes []Change

// Breaking returns the breaking changes. If there are none, the new catalogue
// offers all that the old one did.
func (cs Changes) Breaking() Changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c Change) bool { return !c.Breaking })
}

// String returns the changes as Markdown lists, for a changelog.
func (cs Changes) String() string {
	if len(cs) == 0 {
		return "No changes.\n"
	}
	var b strings.Builder
	for i, c := range cs {
		if i == 0 || c.Breaking != cs[i-1].Breaking {
			if i > 0 {
				b.WriteByte('\n')
			}
			b.WriteString(map[bool]string{true: "Breaking changes:\n", false: "Compatible changes:\n"}[c.Breaking])
		}
		fmt.Fprintf(&b, "- %s\n", c)
	}
	return b.String()
}

// Diff returns what changed from one snapshot to the next: the breaking changes
// first, and each kind in order of tool.
func Diff(before, after Snapshot) Changes {
	changes := Changes{}
	if before.Instructions != after.Instructions {
		changes = append(changes, Change{Message: "the server's instructions changed"})
	}
	old, current := byName(before.Tools), byName(after.Tools)
	// A new tool counts as a rename of a removed one if it has the same route, or for a function
	// the same description.
	identity := func(t ToolInfo) string { return cmp.Or(t.Method+t.Path, t.Description) }
	added := map[string][]ToolInfo{}
	for _, t := range after.Tools {
		if _, ok := old[t.Name]; !ok {
			added[identity(t)] = append(added[identity(t)], t)
		}
	}
	takenOver := map[string]bool{}
	for _, t := range after.Tools {
		takenOver[t.Method+t.Path] = t.Method != "" &&
			(takenOver[t.Method+t.Path] || old[t.Name].Method+old[t.Name].Path != t.Method+t.Path)
	}
	for _, was := range before.Tools {
		is, kept := current[was.Name]
		if successors := added[identity(was)]; !kept && len(successors) == 1 && identity(was) != "" {
			is = successors[0]
			delete(added, identity(was))
			changes = append(changes, Change{true, was.Name, "the tool was renamed to " + is.Name})
		} else if !kept {
			changes = append(changes, Change{true, was.Name, "the tool was removed"})
			continue
		}
		changes = append(changes, diffTool(was, is, takenOver[was.Method+was.Path])...)
	}
	for _, tools := range added {
		for _, t := range tools {
			changes = append(changes, Change{false, t.Name, "the tool was added"})
		}
	}
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(rank[a.Breaking]-rank[b.Breaking], strings.Compare(a.Tool, b.Tool))
	})
	return changes
}

func byName(tools []ToolInfo) map[string]ToolInfo {
	named := make(map[string]ToolInfo, len(tools))
	for _, t := range tools {
		named[t.Name] = t
	}
	return named
}

// diffTool compares two forms of a tool. takenOver says that another tool now
// runs its old route, so that the route did not just move.
func diffTool(was, is ToolInfo, takenOver bool) (changes Changes) {
	add := func(breaking bool, format string, args ...any) {
		changes = append(changes, Change{breaking, was.Name, fmt.Sprintf(format, args...)})
	}
	if !strings.EqualFold(was.Toolset, is.Toolset) {
		add(is.Toolset != "", "the tool moved from toolset %s to %s", toolsetLabel(was.Toolset),
			toolsetLabel(is.Toolset))
	}
	for _, hint := range []struct {
		name    string
		was, is bool
	}{
		{"read-only", was.ReadOnly, is.ReadOnly}, {"destructive", was.Destructive, is.Destructive},
		{"idempotent", was.Idempotent, is.Idempotent}, {"open-world", was.OpenWorld, is.OpenWorld},
	} {
		if hint.was && !hint.is {
			add(hint.name == "read-only", "the tool is no longer %s", hint.name)
		} else if hint.is && !hint.was {
			add(false, "the tool is now %s", hint.name)
		}
	}
	for _, p := range is.Permissions {
		if !slices.Contains(was.Permissions, p) {
			add(true, "the tool now needs the permission %s", p)
		}
	}
	for _, p := range was.Permissions {
		if !slices.Contains(is.Permissions, p) {
			add(false, "the tool no longer needs the permission %s", p)
		}
	}
	if was.Confirm != is.Confirm { // a script cannot confirm
		add(was.Confirm == "", "confirmation changed from %s to %s", cmp.Or(was.Confirm, "none"),
			cmp.Or(is.Confirm, "none"))
	}
	if string(was.Meta) != string(is.Meta) {
		add(false, "_meta changed")
	}
	if was.Title != is.Title {
		add(false, "the title changed from %q to %q", was.Title, is.Title)
	}
	if was.Description != is.Description {
		add(false, "the description changed")
	}
	if was.Method != is.Method || was.Path != is.Path {
		add(takenOver || was.Method != is.Method && was.Method != "" && is.Method != "", "the tool now runs %s",
			cmp.Or(strings.TrimSpace(is.Method+" "+is.Path), "a function"))
	}
	for _, c := range slices.Concat(contract.DiffInput(was.InputSchema, is.InputSchema),
		contract.DiffOutput(was.OutputSchema, is.OutputSchema)) {
		add(c.Breaking, "%s", c.Message)
	}
	return changes
}
