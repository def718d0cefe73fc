package scan

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"
	"text/tabwriter"
)

// A Report is an API as portico scan prints it.
type Report struct {
	Routes []RouteReport `json:"routes"`
	// Unsure are the reasons why there may be more routes.
	Unsure []string `json:"unsure"`
}

// A RouteReport is one route of a [Report].
type RouteReport struct {
	Method      string           `json:"method"`
	Path        string           `json:"path"`
	Subtree     bool             `json:"subtree,omitempty"`
	Handler     string           `json:"handler"`
	Position    string           `json:"position"`
	Description string           `json:"description,omitempty"`
	Query       []string         `json:"query"`
	Arguments   []ArgumentReport `json:"arguments"`
	Body        string           `json:"body"`
	Form        []string         `json:"form,omitempty"`
	Reply       string           `json:"reply"`
	Replies     []string         `json:"replies,omitempty"`
	Unsure      []string         `json:"unsure"`
}

// An ArgumentReport is one argument of a [RouteReport].
type ArgumentReport struct {
	In          Place    `json:"in"`
	Name        string   `json:"name"`
	Type        string   `json:"type"`
	Format      string   `json:"format,omitempty"`
	Default     string   `json:"default,omitempty"`
	Enum        []string `json:"enum,omitempty"`
	Required    bool     `json:"required,omitempty"`
	Description string   `json:"description,omitempty"`
	Incidental  bool     `json:"incidental,omitempty"`
}

// Report returns the API in words.
func (api *API) Report() Report {
	report := Report{Routes: []RouteReport{}, Unsure: sentences(api.Unsure)}
	for _, r := range api.Routes {
		h := r.Handler()
		made := RouteReport{
			Method: cmp.Or(r.Method, "ANY"), Path: r.Path, Subtree: r.Subtree, Handler: h.Name,
			Position: api.Position(cmp.Or(h.Pos, r.site())), Description: Description(h.ShortName(), h.Doc),
			Query: names(r.In(InQuery)), Arguments: []ArgumentReport{}, Body: r.Body.String(),
			Form: names(r.Body.Members), Reply: r.Reply.String(), Unsure: sentences(r.Unsure),
		}
		for _, a := range r.Arguments {
			t := a.Type
			if a.List {
				t = types.NewSlice(t)
			}
			made.Arguments = append(made.Arguments, ArgumentReport{
				a.In, a.Name, TypeString(t), a.Format, a.Default, api.Enum(a.Type), a.Required, a.Doc, a.Incidental,
			})
		}
		for _, p := range r.Replies {
			made.Replies = append(made.Replies, p.String())
		}
		report.Routes = append(report.Routes, made)
	}
	return report
}

// ShortName returns the handler's name without its package and receiver.
func (h Handler) ShortName() string { return h.Name[strings.LastIndex(h.Name, ".")+1:] }

func names(arguments []*Argument) []string {
	list := []string{}
	for _, a := range arguments {
		list = append(list, a.Name)
	}
	return list
}

func sentences(doubts []Doubt) []string {
	list := []string{}
	for _, d := range doubts {
		list = append(list, d.String())
	}
	return list
}

// String returns a table of the routes. Each doubt is a numbered note below it.
func (r Report) String() string {
	var out strings.Builder
	var notes []string
	unsure := 0
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "METHOD\tPATH\tHANDLER\tBODY\tREPLY\tQUERY")
	for _, route := range r.Routes {
		path := []string{route.Path}
		if route.Subtree {
			path[0] += "..."
		}
		for _, doubt := range route.Unsure {
			if !slices.Contains(notes, doubt) {
				notes = append(notes, doubt)
			}
			path = append(path, fmt.Sprintf("[%d]", slices.Index(notes, doubt)+1))
		}
		unsure += min(len(route.Unsure), 1)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", route.Method, strings.Join(path, " "), clip(route.Handler),
			clip(route.Body), clip(route.Reply), route.queryColumn())
	}
	table.Flush()
	fmt.Fprintf(&out, "\nRoutes: %d. With something unsure: %d.\n", len(r.Routes), unsure)
	for i, note := range notes {
		fmt.Fprintf(&out, "[%d] %s\n", i+1, note)
	}
	for _, doubt := range r.Unsure {
		fmt.Fprintf(&out, "There may be more routes: %s\n", doubt)
	}
	return out.String()
}

// queryColumn writes each query value as name:type=default, without what is usual.
func (r RouteReport) queryColumn() string {
	var words []string
	for _, a := range r.Arguments {
		if a.In != InQuery || a.Incidental {
			continue
		}
		word := strings.TrimSuffix(a.Name+":"+cmp.Or(a.Format, a.Type), ":string")
		if a.Default != "" {
			word += "=" + a.Default
		}
		words = append(words, word)
	}
	return cmp.Or(strings.Join(words, " "), "-")
}

func clip(s string) string {
	if letters := []rune(s); len(letters) > 56 {
		return string(letters[:53]) + "..."
	}
	return cmp.Or(s, "-")
}
