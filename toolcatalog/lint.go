package toolcatalog

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/contract"
	"github.com/portico/portico/internal/tool"
)

const (
	longName    = 40  // leaves room for a client's prefix within Cursor's 60
	manyTools   = 100 // past this, a model chooses better by searching
	largestKept = 10
	// toolOverhead is the keys, punctuation and hints of one tool in tools/list.
	toolOverhead = 150
)

// Lint reports what the major clients would refuse or degrade, tools that look as
// if they issue credentials or have the wrong read-only hint, and the size of the list.
func Lint(s Snapshot) Report {
	r := Report{Findings: []Finding{}}
	seen := map[string]bool{}
	constrained := 0
	outputs := map[string]contract.Findings{} // many tools return the same record
	for _, t := range s.Tools {
		var found contract.Findings
		if seen[t.Name] {
			found.Refusef("duplicate-name", contract.Clients, "another tool has the same name; rename one")
		}
		seen[t.Name] = true
		lintText(&found, t)
		if found.Input(compact(t.InputSchema)) {
			constrained++
		}
		if t.OutputSchema != nil {
			known, ok := outputs[string(t.OutputSchema)]
			if !ok {
				known.Output(t.OutputSchema)
				outputs[string(t.OutputSchema)] = known
			}
			found = append(found, known...)
		}
		found.Credentials(t.Name, t.Method, t.Path, t.ReadOnly, t.OutputSchema)
		r.add(t.Name, found)
	}
	r.add("", lintCount(len(s.Tools)))
	if constrained > 0 {
		message := fmt.Sprintf("formats, patterns, defaults and bounds (in %s) are not shown to the model; "+
			"repeat those that matter in descriptions", counted(constrained, "tool"))
		r.Findings = append(r.Findings, Finding{Note, "dropped-keywords", "", []string{contract.OpenAI}, message})
	}
	order := []Severity{Fault, Warning, Note}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(order, a.Severity)-slices.Index(order, b.Severity), strings.Compare(a.Tool, b.Tool))
	})
	r.measure(s.Tools)
	return r
}

func (r *Report) add(name string, found contract.Findings) {
	for _, f := range found {
		severity := Warning
		if f.Refused {
			severity = Fault
		}
		r.Findings = append(r.Findings, Finding{severity, f.Rule, name, f.Clients, f.Message})
	}
}

func lintText(found *contract.Findings, t ToolInfo) {
	if !tool.IsName(t.Name) {
		found.Refusef("name", contract.Clients,
			"the name is illegal; use 1 to 64 letters, digits, _ and -, starting with a letter")
	} else if len(t.Name) > longName {
		found.Warnf("name-length", contract.Clients, "the name has %d characters, and with a client's prefix must fit "+
			"in 64 (Cursor: 60); keep it to %d", len(t.Name), longName)
	}
	wording := contract.Wording{Name: t.Name, Description: t.Description, Method: t.Method, Path: t.Path,
		ReadOnly: t.ReadOnly}
	if rule, reason := wording.Doubt(); rule != "" {
		found.Warnf(rule, nil, "%s; if so, set its read-only hint to %t", reason, !t.ReadOnly)
	}
	if wording.IsUndescribed() {
		found.Warnf(contract.Undescribed, nil, "it has no description; say what it does and when to use it")
	} else if n := len(t.Description); n > tool.MaxDescription {
		found.Warnf("description-length", []string{contract.Claude},
			"the description has %d bytes and is cut at %d; move the detail to a skill", n, tool.MaxDescription)
	}
	changes := t.Method == http.MethodPut || t.Method == http.MethodPatch || t.Method == http.MethodDelete
	if changes && t.ReadOnly {
		found.Warnf("hints", nil, "a %s is marked read-only, so read-only connections can call it; remove the hint",
			t.Method)
	} else if changes && !t.Destructive {
		found.Warnf("hints", nil,
			"a %s is marked non-destructive, which is only for adding a record; remove the hint", t.Method)
	}
}

// lintCount only warns, because a connection can choose fewer tools than the
// snapshot holds.
func lintCount(n int) (found contract.Findings) {
	if n > manyTools {
		found.Warnf("search-mode", nil,
			"%d tools crowd a model's context; above %d, use search mode or default toolsets", n, manyTools)
	}
	for _, limit := range []struct {
		tools   int
		clients []string
	}{{128, []string{contract.OpenAI, contract.VSCode}}, {512, []string{contract.Gemini}}} {
		if n > limit.tools {
			found.Warnf("tool-count", limit.clients, "a connection that lists more than %d of the %d tools is "+
				"refused; it must choose toolsets or search mode", limit.tools, n)
		}
	}
	return found
}

func (r *Report) measure(tools []ToolInfo) {
	r.Toolsets, r.Largest = []Size{}, []Size{}
	index := map[string]int{}
	for _, t := range tools {
		size := toolOverhead + len(t.Name) + len(t.Title) + len(t.Description) + len(compact(t.InputSchema)) +
			len(compact(t.OutputSchema))
		r.Largest = append(r.Largest, Size{t.Name, 1, size})
		if _, ok := index[t.Toolset]; !ok {
			index[t.Toolset] = len(r.Toolsets)
			r.Toolsets = append(r.Toolsets, Size{Name: t.Toolset})
		}
		for _, sum := range []*Size{&r.Total, &r.Toolsets[index[t.Toolset]]} {
			sum.Tools++
			sum.Bytes += size
		}
	}
	for _, sizes := range [][]Size{r.Toolsets, r.Largest} {
		slices.SortFunc(sizes, func(a, b Size) int { return cmp.Or(b.Bytes-a.Bytes, strings.Compare(a.Name, b.Name)) })
	}
	r.Largest = r.Largest[:min(len(r.Largest), largestKept)]
}
