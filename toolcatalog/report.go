package toolcatalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/text"
)

// Severity is how much a [Finding] matters.
type Severity string

// The severities.
const (
	Fault   Severity = "fault"   // a client refuses the tool, and often every other with it
	Warning Severity = "warning" // it works, but badly or at a risk
	Note    Severity = "note"    // nothing need change
)

// A Finding is one thing that [Lint] found.
type Finding struct {
	Severity Severity `json:"severity"`
	// Rule is a stable name for the kind of finding, to filter by.
	Rule string `json:"rule"`
	// Tool is empty if the finding is about the whole list.
	Tool string `json:"tool,omitempty"`
	// Hosts names the clients that are affected, if the finding depends on the client.
	Hosts   []string `json:"hosts,omitempty"`
	Message string   `json:"message"`
}

// String returns the finding on one line.
func (f Finding) String() string {
	line := string(f.Severity) + ": "
	if f.Tool != "" {
		line += text.Line(f.Tool) + ": "
	}
	return line + text.Line(f.Message) + " [" + strings.Join(append([]string{f.Rule}, f.Hosts...), ", ") + "]"
}

// Size is how much of the tool list a toolset or a tool takes.
type Size struct {
	Name  string `json:"name,omitempty"`
	Tools int    `json:"tools"`
	// Bytes is about what tools/list sends, as compact JSON.
	Bytes int `json:"bytes"`
}

// A Report is the result of [Lint].
type Report struct {
	// Findings lists the faults first, and then the rest.
	Findings []Finding `json:"findings"`
	Total    Size      `json:"total"`
	// Toolsets has every toolset, and Largest has the ten largest tools. Both start with the
	// largest.
	Toolsets []Size `json:"toolsets"`
	Largest  []Size `json:"largest"`
}

// Faults returns the findings that a client refuses.
func (r Report) Faults() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity != Fault })
}

// String returns the findings, one a line, and then the sizes.
func (r Report) String() string {
	var b strings.Builder
	for _, f := range r.Findings {
		fmt.Fprintln(&b, f)
	}
	fmt.Fprintf(&b, "%s, %d bytes, %s\n",
		counted(r.Total.Tools, "tool"), r.Total.Bytes, counted(len(r.Faults()), "fault"))
	if r.Total.Tools == 0 {
		return b.String()
	}
	b.WriteString("Bytes by toolset:\n")
	for _, s := range r.Toolsets {
		fmt.Fprintf(&b, "%9d  %s, %s\n", s.Bytes, text.Line(toolsetLabel(s.Name)), counted(s.Tools, "tool"))
	}
	b.WriteString("Largest tools:\n")
	for _, s := range r.Largest {
		fmt.Fprintf(&b, "%9d  %s\n", s.Bytes, text.Line(s.Name))
	}
	return b.String()
}

func toolsetLabel(name string) string {
	if name == "" {
		return "(none)"
	}
	return name
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
