package mcpapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/text"
)

// selection is what a connection has chosen, within what the host allows.
type selection struct {
	toolsets map[string]bool // nil for all
	readOnly bool
	search   bool
	// resultChars is the connection's own cap on a result, or 0.
	resultChars int
}

// leastResultChars is the smallest cap that a connection may choose. It has room for a note and some data.
const leastResultChars = 1000

// choose reads a connection's selection from its query, or else its headers.
// Even with an error, the result's readOnly is set if it could be read.
func (t *toolTable) choose(rawQuery string, header http.Header) (selection, error) {
	toolsets, readOnly, discovery := header["X-Mcp-Toolsets"], header["X-Mcp-Readonly"], header["X-Mcp-Discovery"]
	if readOnly == nil {
		readOnly = header["X-Mcp-Read-Only"]
	}
	resultChars := header["X-Mcp-Result-Chars"]
	chosen := t.defaults
	if rawQuery != "" {
		query, err := parseQuery(rawQuery)
		if err != nil {
			return chosen, err
		}
		if len(words(query["toolsets"])) > 0 {
			toolsets = query["toolsets"]
		}
		if query.Has("readonly") {
			readOnly = query["readonly"]
		}
		if query.Has("discovery") {
			discovery = query["discovery"]
		}
		if query.Has("resultchars") {
			resultChars = query["resultchars"]
		}
	}

	asked, readOnlyErr := oneOf("readonly", readOnly, readOnlyWords, false, "true or false")
	chosen.readOnly = chosen.readOnly || asked
	var discoveryErr, toolsetErr, capErr error
	chosen.search, discoveryErr = oneOf("discovery", discovery, discoveryWords, chosen.search, "search or list")
	if names := words(toolsets); len(names) > 0 {
		chosen.toolsets, toolsetErr = t.pick(names)
	}
	chosen.resultChars, capErr = t.chooseCap(resultChars)
	return chosen, cmp.Or(toolsetErr, readOnlyErr, discoveryErr, capErr)
}

// chooseCap returns the cap that the values all give, or 0 if there are none.
func (t *toolTable) chooseCap(values []string) (int, error) {
	least, chosen := min(leastResultChars, t.maxResultChars), 0
	for i, value := range values {
		n, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || n < least || n > t.maxResultChars || i > 0 && n != chosen {
			return 0, fmt.Errorf("result_chars is %.100q: it must be one whole number from %d to %d",
				strings.Join(values, ","), least, t.maxResultChars)
		}
		chosen = n
	}
	return chosen, nil
}

// parseQuery accepts any spelling of a name, because ignoring a setting would
// give the connection more access than its user meant.
func parseQuery(rawQuery string) (url.Values, error) {
	written, err := url.ParseQuery(rawQuery)
	if err != nil {
		return nil, errors.New("the query is malformed: write it like ?toolsets=a,b&readonly=true")
	}
	query := url.Values{}
	for name, values := range written {
		name = text.Fold(name)
		if name == "toolset" {
			name = "toolsets"
		}
		query[name] = append(query[name], values...)
	}
	return query, nil
}

var (
	readOnlyWords = map[string]bool{"true": true, "1": true, "yes": true, "on": true, "false": false,
		"0": false, "no": false, "off": false}
	discoveryWords = map[string]bool{"search": true, "list": false}
)

// oneOf returns what the values all mean, or fallback if there are none.
func oneOf(name string, values []string, meanings map[string]bool, fallback bool, valid string) (bool, error) {
	meant := fallback
	for i, value := range values {
		meaning, ok := meanings[strings.ToLower(strings.TrimSpace(value))]
		if !ok || i > 0 && meaning != meant {
			return fallback, fmt.Errorf("%s is %.100q: it must be %s", name, strings.Join(values, ","), valid)
		}
		meant = meaning
	}
	return meant, nil
}

func words(values []string) []string {
	return strings.FieldsFunc(strings.Join(values, ","), func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
}

// pick returns the named toolsets, or nil for all.
func (t *toolTable) pick(names []string) (map[string]bool, error) {
	picked, all := map[string]bool{}, false
next:
	for _, name := range names {
		if strings.EqualFold(name, "all") {
			all = true
			continue
		}
		for _, toolset := range t.toolsets {
			if strings.EqualFold(name, toolset) {
				picked[toolset] = true
				continue next
			}
		}
		return nil, &unknownToolset{name, t.toolsets}
	}
	if all {
		return nil, nil
	}
	return picked, nil
}

// unknownToolset is the error of a name that no toolset has.
type unknownToolset struct {
	name  string
	valid []string
}

func (e *unknownToolset) Error() string {
	return fmt.Sprintf("there is no toolset %.100q: the valid ones are %s", e.name,
		strings.Join(append([]string{"all"}, e.valid...), ", "))
}

// explainSelection words an error of choose for conn. It names only the toolsets in which conn could use something.
func (t *toolTable) explainSelection(conn *connection, err error) string {
	if unknown, ok := errors.AsType[*unknownToolset](err); ok {
		unknown.valid = t.toolsetsFor(conn)
	}
	return err.Error()
}

// toolsetsFor returns the toolsets in which conn sees a tool, in order.
func (t *toolTable) toolsetsFor(conn *connection) (names []string) {
	found := map[string]bool{}
	for _, e := range t.catalog {
		if !found[e.Toolset] && conn.sees(e) {
			found[e.Toolset], names = true, append(names, e.Toolset)
		}
	}
	slices.Sort(names)
	return names
}
