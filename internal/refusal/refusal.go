// Package refusal puts an API's JSON error body into one line for a model. It
// knows problem details (RFC 9457) and the forms that common frameworks use.
package refusal

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
)

// Member names, in lower case without - and _.
var (
	messageKeys = []string{"title", "detail", "message", "msg", "error", "errormessage", "errordescription", "description", "reason", "defaultmessage"}
	listKeys    = []string{"errors", "details", "invalidparams", "violations", "fielderrors", "validationerrors"}
	placeKeys   = []string{"field", "pointer", "location", "loc", "name", "param", "parameter", "path", "propertypath", "propertyname", "source"}
	// fieldKeys are a record's fields when they hold a list of messages, as in
	// {"title":["is required"]}.
	fieldKeys = []string{"title", "description", "reason", "type", "status", "instance", "timestamp"}
	// omittedKeys repeat the status, or are for the API's own developers.
	omittedKeys = []string{"$schema", "type", "status", "statuscode", "instance", "timestamp", "stack", "stacktrace", "trace", "traceback", "exception"}
)

// maxDepth bounds the work: each level reads the values below it again.
const maxDepth = 6

// Extent is how much of a body is repeated.
type Extent int

// The extents.
const (
	Messages   Extent = iota // only what cannot be a record's data
	Problem                  // also a title, description or reason: the body is known to be no record
	Everything               // also the members that are not known
)

// Reason describes doc, a scanned document's JSON.
func Reason(doc []byte, extent Extent) string {
	return reader{titles: extent >= Problem, extensions: extent == Everything}.describe(doc, 0)
}

type reader struct{ titles, extensions bool }

func (r reader) describe(value []byte, depth int) string {
	switch {
	case value[0] == '"':
		return strings.TrimSpace(string(jsonscan.Unquote(value)))
	case depth == maxDepth:
		return ""
	case value[0] == '[':
		var parts []string
		for item := range jsonscan.Items(value) {
			parts = append(parts, r.describe(item, depth+1))
		}
		return join(parts, "; ")
	case value[0] == '{':
		return r.problem(value, depth)
	}
	return ""
}

// problem describes an object as "place: message: message (errors) {rest}".
func (r reader) problem(object []byte, depth int) string {
	var places, messages, lists, rest []string
	for name, value := range jsonscan.Members(object) {
		switch key := text.Fold(name); {
		case !r.titles && slices.Contains(fieldKeys, key):
		case !r.extensions && key == "details": // as often the record itself as a list of its faults
			lists = append(lists, r.describe(value, depth+1))
		case value[0] == '[' && slices.Contains(fieldKeys, key):
			lists = append(lists, name+": "+r.describe(value, depth+1))
		case slices.Contains(messageKeys, key):
			messages = append(messages, r.describe(value, depth+1))
		case slices.Contains(listKeys, key):
			lists = append(lists, r.list(value, depth+1))
		case depth > 0 && slices.Contains(placeKeys, key):
			places = append(places, place(value))
		case r.extensions && !slices.Contains(omittedKeys, key) && string(value) != "null":
			rest = append(rest, name+"="+string(value))
		}
	}
	if !r.extensions && join(slices.Concat(messages, lists), "") == "" {
		return "" // a name or a location alone is data
	}
	words := join([]string{join(places, " "), join(slices.Compact(messages), ": ")}, ": ")
	words = join([]string{words, join(lists, "; ")}, " - ")
	if words != "" && len(rest) > 0 {
		return words + " (" + join(rest, ", ") + ")"
	}
	return words + join(rest, ", ")
}

// list describes an array of problems, or an object that maps fields to them.
// A field may well be called title or message.
func (r reader) list(value []byte, depth int) string {
	if value[0] != '{' || depth == maxDepth {
		return r.describe(value, depth)
	}
	var parts []string
	for field, problems := range jsonscan.Members(value) {
		text := r.list(problems, depth+1)
		if text == "" && r.extensions {
			text = string(problems)
		}
		if text != "" {
			parts = append(parts, join([]string{field, text}, ": "))
		}
	}
	return join(parts, "; ")
}

// place reads "name", ["body","name"] or {"pointer":"/name"}.
func place(value []byte) string {
	var steps []string
	add := func(step []byte) {
		switch step[0] {
		case '"':
			steps = append(steps, string(jsonscan.Unquote(step)))
		case '{', '[', 'n':
		default:
			steps = append(steps, string(step))
		}
	}
	switch value[0] {
	case '[':
		for step := range jsonscan.Items(value) {
			add(step)
		}
	case '{':
		for _, step := range jsonscan.Members(value) {
			add(step)
		}
	default:
		add(value)
	}
	return join(steps, ".")
}

// join leaves out empty parts.
func join(parts []string, separator string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}
