package result

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
)

// Member names, in lower case without - and _.
var (
	messageKeys = []string{"title", "detail", "message", "msg", "error", "errormessage",
		"errordescription", "description", "reason", "defaultmessage"}
	problemListKeys = []string{"errors", "details", "invalidparams", "violations", "fielderrors", "validationerrors"}
	placeKeys       = []string{"field", "pointer", "location", "loc", "name", "param", "parameter",
		"path", "propertypath", "propertyname", "source"}
	// fieldKeys are a record's fields when they hold a list of messages, as in
	// {"title":["is required"]}.
	fieldKeys = []string{"title", "description", "reason", "type", "status", "instance", "timestamp"}
	// omittedKeys repeat the status, or are for the API's own developers.
	omittedKeys = []string{"$schema", "type", "status", "statuscode", "instance", "timestamp",
		"stack", "stacktrace", "trace", "traceback", "exception"}
)

// maxProblemDepth bounds the work: each level reads the values below it again.
const maxProblemDepth = 6

// maxParts is the most items of one list that are described. A reason has no room for more.
const maxParts = maxReasonBytes / 2

// extent is how much of a body is repeated.
type extent int

// The extents.
const (
	onlyMessages extent = iota // only what cannot be a record's data
	withTitles                 // also a title, description or reason: the body is known to be no record
	everything                 // also the members that are not known
)

// describeProblem puts an error body, which is a scanned document's JSON, into one line. It knows
// problem details (RFC 9457) and the forms that common frameworks use.
func describeProblem(doc []byte, extent extent) string {
	return problemReader{titles: extent >= withTitles, extensions: extent == everything}.describe(doc, 0)
}

type problemReader struct{ titles, extensions bool }

func (r problemReader) describe(value []byte, depth int) string {
	switch {
	case value[0] == '"':
		return strings.TrimSpace(string(jsonscan.Unquote(value)))
	case depth == maxProblemDepth:
		return ""
	case value[0] == '[':
		var parts []string
		for item := range jsonscan.Items(value) {
			if words := r.describe(item, depth+1); words != "" && len(parts) < maxParts {
				parts = append(parts, words)
			}
		}
		return join(parts, "; ")
	case value[0] == '{':
		return r.problem(value, depth)
	}
	return ""
}

// problem describes an object as "place: message: message (errors) {rest}".
func (r problemReader) problem(object []byte, depth int) string {
	var places, messages, lists, rest []string
	for name, value := range jsonscan.Members(object) {
		key := text.Fold(name)
		if !r.titles && slices.Contains(fieldKeys, key) {
			continue
		}
		switch {
		case !r.extensions && key == "details": // this may be the record itself, not a list of its faults
			lists = append(lists, r.describe(value, depth+1))
		case value[0] == '[' && slices.Contains(fieldKeys, key):
			lists = append(lists, name+": "+r.describe(value, depth+1))
		case slices.Contains(messageKeys, key):
			messages = append(messages, r.describe(value, depth+1))
		case slices.Contains(problemListKeys, key):
			lists = append(lists, r.list(value, depth+1))
		case depth > 0 && slices.Contains(placeKeys, key):
			places = append(places, problemPlace(value))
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
func (r problemReader) list(value []byte, depth int) string {
	if value[0] != '{' || depth == maxProblemDepth {
		return r.describe(value, depth)
	}
	var parts []string
	for field, problems := range jsonscan.Members(value) {
		text := r.list(problems, depth+1)
		if text == "" && r.extensions {
			text = string(problems)
		}
		if text != "" && len(parts) < maxParts {
			parts = append(parts, join([]string{field, text}, ": "))
		}
	}
	return join(parts, "; ")
}

// problemPlace reads "name", ["body","name"] or {"pointer":"/name"}.
func problemPlace(value []byte) string {
	var steps []string
	add := func(step []byte) {
		if step[0] != '{' && step[0] != '[' && step[0] != 'n' && len(steps) < maxParts {
			steps = append(steps, unquote(step))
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
