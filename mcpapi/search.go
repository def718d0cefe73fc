package mcpapi

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/result"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/search"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

const (
	defaultMatches = 5
	maxMatches     = 25
	maxQueryChars  = 1000
	// maxToolsetBytes is the room for names in the search tool's description.
	maxToolsetBytes = 1000
)

// addSearch builds the list of search mode.
func (t *toolTable) addSearch(pinned []string, set *tool.Set) error {
	query := stringParam("query", "The task in a few words, such as \"list the comments on an order\".", true)
	query.Schema.MaxLength = new(maxQueryChars)
	searcher := builtIn(&tool.Tool{
		Name:  "search_tools",
		Title: "Search tools",
		Description: "Finds the tools for a task; this server has more than it lists. " +
			"Returns the best matches, each with the " +
			"dispatcher that runs it, and the first with its input schema. If none fits, search again in other words.",
		Hints: lookUp,
		Params: []tool.Param{query, {Arg: "limit", PageSize: true, Schema: &schema.Schema{
			Types: schema.Integer, Description: "How many matches to return.",
			Default: json.RawMessage(strconv.Itoa(defaultMatches)),
			Minimum: "1", Maximum: json.Number(strconv.Itoa(maxMatches)),
		}}},
	})
	// Most servers are never searched, so the first search builds the index.
	index := sync.OnceValue(t.index)
	searcher.answer = func(conn *connection, args argument.Values) result.Result {
		return t.searchTools(index(), conn, args)
	}
	searcher.namesToolsets = true
	describer := builtIn(&tool.Tool{
		Name:  "describe_tool",
		Title: "Describe tool",
		Description: "Returns a tool's whole description, its input and output schemas, " +
			"and the dispatcher that runs it.",
		Hints:  lookUp,
		Params: []tool.Param{toolNameParam()},
	})
	describer.answer = t.describeTool
	t.search = append([]*entry{searcher, describer}, t.dispatchers()...)

	var faults startup.Faults
	for _, name := range pinned {
		switch e := t.byName[name]; {
		case !slices.ContainsFunc(set.Tools, func(source *tool.Tool) bool { return source.Name == name }):
			faults.Addf("there is no tool %q to pin: correct Config.Pinned", name)
		case t.find(selection{search: true}, name) != e:
			faults.Addf("tool %s cannot be pinned, because search mode has a tool of that name: rename it", name)
		case e != nil && !slices.Contains(t.search, e):
			t.search = append(t.search, e)
		}
	}
	return faults.Err()
}

// encodeSearcher returns the search tool as conn is shown it. Its description names the toolsets in which conn can
// find something, so that the model knows what there is to search for.
func (t *toolTable) encodeSearcher(searcher *entry, conn *connection) []byte {
	names := t.toolsetsFor(conn)
	if len(names) == 0 {
		return searcher.encoded
	}
	described := searcher.description + " Toolsets: " + text.Series(names, maxToolsetBytes) + "."
	return bytes.Replace(searcher.encoded, jsontree.AppendString(nil, searcher.description),
		jsontree.AppendString(nil, described), 1)
}

func toolNameParam() tool.Param {
	return stringParam("name", "The tool's name, from search_tools.", true)
}

func (t *toolTable) index() *search.Index {
	const (
		maxParts = 32 // how many of a schema's unions and arrays are looked through; they may form a cycle
		envelope = 4  // a reply with so few members probably wraps its records
	)
	contents := func(s *schema.Schema) (members []schema.Property, notes []string) {
		parts := []*schema.Schema{s}
		for i := 0; i < min(len(parts), maxParts); i++ {
			if part := parts[i]; part != nil && slices.Index(parts, part) == i {
				parts = append(append(append(parts, part.Items), part.AllOf...), part.AnyOf...)
				members = append(members, part.Properties...)
				for _, value := range part.Enum {
					notes = append(notes, string(value))
				}
			}
		}
		if s != nil {
			notes = append(notes, s.Description)
		}
		return members, notes
	}
	docs := make([]search.Doc, len(t.catalog))
	for i, e := range t.catalog {
		docs[i] = search.Doc{
			Name: e.Name, Title: e.Title, Description: e.Description, Toolset: e.Toolset,
			Method: e.Method, Path: e.Path, ReadOnly: e.Hints.ReadOnly, Examples: e.Examples,
		}
		d := &docs[i]
		var args []schema.Property
		for _, p := range e.Arguments() {
			if p.Fixed != nil {
				continue
			}
			if p.In == tool.InBody && p.Name == tool.BodyArg {
				members, _ := contents(p.Schema)
				args = append(args, members...)
			} else {
				args = append(args, schema.Property{Name: p.Arg, Schema: p.Schema})
			}
		}
		for _, arg := range args {
			_, notes := contents(arg.Schema)
			d.Args, d.Notes = append(d.Args, arg.Name), append(d.Notes, notes...)
		}
		reply, _ := contents(e.Output.Schema)
		if len(reply) <= envelope {
			for _, member := range reply {
				inner, _ := contents(member.Schema)
				reply = append(reply, inner...)
			}
		}
		for _, member := range reply {
			d.Output = append(d.Output, member.Name)
		}
	}
	return search.New(docs)
}

func (t *toolTable) searchTools(index *search.Index, conn *connection, args argument.Values) result.Result {
	limit, err := strconv.Atoi(string(args["limit"]))
	if err != nil {
		limit = defaultMatches
	}
	matches := index.Search(stringArg(args, "query"), limit, func(i int) bool { return conn.sees(t.catalog[i]) })
	if len(matches) == 0 {
		const none = `{"_info":{"note":"No tool matches. Search again in other words."},"tools":[]}`
		return result.Result{Structured: []byte(none), Outcome: result.OK}
	}
	b := []byte(`{"tools":[`)
	for rank, i := range matches {
		e := t.catalog[i]
		line, _, _ := strings.Cut(strings.TrimSpace(e.Description), "\n")
		b = jsontree.AppendString(append(b, `{"name":`...), e.Name)
		b = jsontree.AppendString(append(b, `,"summary":`...), text.Clip(strings.TrimSpace(line), 200))
		b = jsontree.AppendString(append(b, `,"dispatcher":`...), dispatcherOf(e.Hints))
		if rank == 0 {
			b = append(append(b, `,"inputSchema":`...), e.inputSchema...)
			if e.Skill != "" {
				b = jsontree.AppendString(append(b, `,"guidance":`...), e.guidance)
			}
		}
		b = append(b, "},"...)
	}
	return result.Result{Structured: append(b[:len(b)-1], "]}"...), Outcome: result.OK}
}

func (t *toolTable) describeTool(conn *connection, args argument.Values) result.Result {
	name := stringArg(args, "name")
	e := t.byName[name]
	if e == nil || !conn.sees(e) {
		return result.Error(result.Refused, t.noSuchTool(conn, name))
	}
	b := jsontree.AppendString([]byte(`{"dispatcher":`), dispatcherOf(e.Hints))
	return result.Result{Structured: append(append(b, ','), e.encoded[1:]...), Outcome: result.OK}
}
