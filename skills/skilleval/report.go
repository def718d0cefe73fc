package skilleval

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/portico/portico/internal/text"
)

// Report is the outcome of an evaluation.
type Report struct {
	// Rates has a row for each scenario and agent.
	Rates []Rate `json:"rates"`
	// Totals has a row for each agent, over all scenarios.
	Totals []Rate `json:"totals"`
	// Results has every run.
	Results []Result `json:"results"`
}

// Rate compares an agent's runs with the skills to its runs without them.
type Rate struct {
	Scenario      string `json:"scenario,omitempty"`
	Agent         string `json:"agent"`
	WithSkills    Tally  `json:"with_skills"`
	WithoutSkills Tally  `json:"without_skills"`
}

// Tally counts runs.
type Tally struct {
	Runs   int `json:"runs"`
	Passed int `json:"passed"`
	// Errors is how many runs broke down before they could be graded. They count as not passed.
	Errors int `json:"errors"`
}

// Result is one run.
type Result struct {
	Scenario   string `json:"scenario"`
	Agent      string `json:"agent"`
	WithSkills bool   `json:"with_skills"`
	// Run counts from 1.
	Run    int  `json:"run"`
	Passed bool `json:"passed"`
	// Failures has a sentence for each assertion that did not hold.
	Failures []string `json:"failures,omitempty"`
	// Error says why the run broke down, if it did.
	Error   string  `json:"error,omitempty"`
	Seconds float64 `json:"seconds"`
	Turns   []Turn  `json:"turns"`
}

func newReport(results []*Result) *Report {
	report := &Report{Rates: []Rate{}, Totals: []Rate{}, Results: []Result{}}
	for _, r := range results {
		if r != nil {
			report.Results = append(report.Results, *r)
			report.Rates = count(report.Rates, r.Scenario, r)
			report.Totals = count(report.Totals, "", r)
		}
	}
	return report
}

func count(rates []Rate, scenario string, r *Result) []Rate {
	i := slices.IndexFunc(rates, func(rate Rate) bool { return rate.Scenario == scenario && rate.Agent == r.Agent })
	if i < 0 {
		i, rates = len(rates), append(rates, Rate{Scenario: scenario, Agent: r.Agent})
	}
	tally := &rates[i].WithoutSkills
	if r.WithSkills {
		tally = &rates[i].WithSkills
	}
	tally.Runs++
	if r.Passed {
		tally.Passed++
	} else if r.Error != "" {
		tally.Errors++
	}
	return rates
}

// WriteTable writes the pass rates side by side.
func (r *Report) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SCENARIO\tAGENT\tWITH SKILLS\tWITHOUT")
	for _, rate := range r.Rates {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", text.Flatten(rate.Scenario), text.Flatten(rate.Agent),
			rate.WithSkills, rate.WithoutSkills)
	}
	for _, rate := range r.Totals {
		fmt.Fprintf(table, "(all)\t%s\t%s\t%s\n", text.Flatten(rate.Agent), rate.WithSkills, rate.WithoutSkills)
	}
	return table.Flush()
}

// WriteJSON writes the whole report, with every call of every run.
func (r *Report) WriteJSON(w io.Writer) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(r)
}

// String returns a tally such as "2/3 (67%)".
func (t Tally) String() string {
	if t.Runs == 0 {
		return "-"
	}
	text := fmt.Sprintf("%d/%d (%.0f%%)", t.Passed, t.Runs, 100*float64(t.Passed)/float64(t.Runs))
	if t.Errors > 0 {
		text += fmt.Sprintf(", %d broke down", t.Errors)
	}
	return text
}

// String returns the run and its verdict on one line.
func (r Result) String() string {
	skills, verdict := "without", "passed"
	if r.WithSkills {
		skills = "with"
	}
	if r.Error != "" {
		verdict = "broke down: " + r.Error
	} else if !r.Passed {
		verdict = "failed: " + strings.Join(r.Failures, "; ")
	}
	return text.Flatten(fmt.Sprintf("%s, %s, %s skills, run %d: %s", r.Scenario, r.Agent, skills, r.Run, verdict))
}
