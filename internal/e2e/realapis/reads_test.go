//go:build linux

package realapis

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/portico/portico/toolcatalog"
)

// A survey calls every read whose arguments it can fill, and wants each to agree with the direct request.
type survey struct {
	*served
	// known has values from earlier replies, by an argument's name or by the end of a path, as in "tags/{tag}".
	known map[string]any
	// listOf returns the path of the list whose first item can fill what follows prefix.
	listOf func(prefix string) string
	// extra returns the optional arguments to send to a path.
	extra func(path string) object
	// atLeast is how many reads must agree on a successful reply, so that a survey of nothing cannot pass.
	atLeast int

	mu      sync.Mutex
	replies map[string]any // by the tool's path
}

var placeholder = regexp.MustCompile(`\{(\w+)[^}]*\}`)

func (s *survey) run() {
	s.replies = map[string]any{}
	byDepth := map[int][]toolcatalog.ToolInfo{} // a list is read before its items
	total := 0
	for _, t := range s.tools {
		if t.ReadOnly && (t.Method == http.MethodGet || t.Method == http.MethodHead) {
			depth := strings.Count(t.Path, "/")
			byDepth[depth] = append(byDepth[depth], t)
			total++
		}
	}
	var called, agreed, succeeded int
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		var calls errgroup.Group
		calls.SetLimit(12) // a watch takes a second
		for _, t := range byDepth[depth] {
			arguments, ok := s.fill(t)
			if !ok {
				continue
			}
			calls.Go(func() error {
				status, difference := s.compare(t, arguments)
				s.mu.Lock()
				defer s.mu.Unlock()
				called++
				if difference != "" {
					s.t.Errorf("%s %v: %.1000s", t.Name, arguments, difference)
					return nil
				}
				agreed++
				if status < http.StatusMultipleChoices {
					succeeded++
				}
				return nil
			})
		}
		_ = calls.Wait()
	}
	s.t.Logf("of %d reads, %d could be filled and %d agree, %d of them on a success", total, called, agreed, succeeded)
	if succeeded < s.atLeast {
		s.t.Errorf("want %d to agree on a success", s.atLeast)
	}
}

// fill returns a value for each required argument, if there is one.
func (s *survey) fill(t toolcatalog.ToolInfo) (object, bool) {
	var schema any
	check(s.t, json.Unmarshal(t.InputSchema, &schema))
	arguments := object{}
	for name, value := range s.extra(t.Path) {
		if at(schema, "properties."+name) != nil {
			arguments[name] = value
		}
	}
	required, _ := at(schema, "required").([]any)
	for _, r := range required {
		name := r.(string)
		value := s.valueOf(t.Path, name)
		if value == nil {
			value = at(schema, "properties."+name+".enum.0")
		}
		if value == nil {
			return nil, false
		}
		if at(schema, "properties."+name+".type") == "string" {
			value = written(value)
		}
		arguments[name] = value
	}
	return arguments, true
}

func (s *survey) valueOf(path, name string) any {
	prefix, _, inPath := strings.Cut(path, "/{"+name+"}")
	if value := s.known[prefix[strings.LastIndexByte(prefix, '/')+1:]+"/{"+name+"}"]; value != nil {
		return value
	}
	if value := s.known[name]; value != nil || !inPath {
		return value
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	list := s.replies[s.listOf(prefix)]
	for _, member := range []string{"items.0.metadata.name", "0." + name, "0.id", "0.name", "0"} {
		switch value := at(list, member); value.(type) {
		case string, float64:
			return value
		}
	}
	return nil
}

func written(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// target writes the request as a person would, without any of Portico's code.
func target(path string, arguments object) string {
	query := url.Values{}
	for name, value := range arguments {
		query.Set(name, written(value))
	}
	path = placeholder.ReplaceAllStringFunc(path, func(p string) string {
		name := placeholder.FindStringSubmatch(p)[1]
		defer query.Del(name)
		if name == "filepath" || name == "branch" { // Gitea's own links have real slashes there
			return query.Get(name)
		}
		return url.PathEscape(query.Get(name))
	})
	return path + "?" + query.Encode()
}

// compare returns the direct request's status, and how the tool's result differs from its reply. It tries
// again after a difference, since the servers change some records by themselves.
func (s *survey) compare(t toolcatalog.ToolInfo, arguments object) (status int, difference string) {
	for range 3 {
		var got result
		var call sync.WaitGroup
		call.Go(func() { got = s.readWhole(t.Name, arguments) })
		want, err := s.direct(t.Method, target(t.Path, arguments))
		call.Wait()
		if err != nil {
			return 0, err.Error()
		}
		s.mu.Lock()
		s.replies[t.Path] = got.data
		s.mu.Unlock()
		if status, difference = want.status, differs(got, want); difference == "" {
			break
		}
	}
	return status, difference
}

// readWhole follows nextOffset to the end of a result that was cut.
func (s *served) readWhole(tool string, arguments object) result {
	whole := s.try(tool, arguments)
	for part := whole; at(part.info, "nextOffset") != nil; {
		next := maps.Clone(arguments)
		next["offset"] = at(part.info, "nextOffset")
		if part = s.try(tool, next); part.failed {
			return part
		}
		whole.data = joined(whole.data, part.data)
	}
	return whole
}

func joined(first, rest any) any {
	switch first := first.(type) {
	case []any:
		return append(first, rest.([]any)...)
	case object:
		for name, value := range first {
			if list, ok := value.([]any); ok {
				first[name] = joined(list, at(rest, name))
			}
		}
	}
	return first
}

// differs says how a result falls short of the direct reply, or returns "".
func differs(got result, want reply) string {
	values := jsonValues(want.body)
	sortUnordered(values)
	sortUnordered(got.data)
	var same bool
	switch {
	case want.status >= http.StatusMultipleChoices:
		message, _ := at(values, "0.message").(string)
		same = got.failed && strings.Contains(got.text(), strconv.Itoa(want.status)) &&
			strings.Contains(got.text(), strings.TrimSpace(message))
	case got.failed:
		same = false
	case len(want.body) == 0:
		same = got.file == nil && isEmpty(got.data)
	case got.file != nil:
		same = bytes.Equal(got.file, want.body)
	case got.data != nil && values != nil:
		same = reflect.DeepEqual(got.data, values) || len(values) == 1 &&
			(reflect.DeepEqual(got.data, values[0]) || values[0] == nil && isEmpty(got.data))
	default:
		same = got.data == string(want.body) || len(got.texts) > 0 && got.texts[0] == string(want.body)
	}
	if same {
		return ""
	}
	if got.data != nil && len(values) == 1 {
		return "the result differs from the reply: " + cmp.Diff(got.data, values[0])
	}
	return fmt.Sprintf("got %.250q, but the API answers %d %s %.250q", got.text(), want.status,
		want.header.Get("Content-Type"), want.body)
}

// sortUnordered orders the units of each Gitea team and the components of Kubernetes, which their servers list in
// another order on every request.
func sortUnordered(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			sortUnordered(item)
		}
	case object:
		if components, _ := value["items"].([]any); value["kind"] == "ComponentStatusList" {
			slices.SortFunc(components, func(a, b any) int {
				return strings.Compare(written(at(a, "metadata.name")), written(at(b, "metadata.name")))
			})
		}
		units, _ := value["units"].([]any)
		slices.SortFunc(units, func(a, b any) int { return strings.Compare(written(a), written(b)) })
		sortUnordered(slices.Collect(maps.Values(value)))
	}
}

// jsonValues returns the one value of a JSON body, or each of JSON lines. It is nil for any other body.
func jsonValues(body []byte) []any {
	var values []any
	for decoder := json.NewDecoder(bytes.NewReader(body)); decoder.More(); {
		var value any
		if decoder.Decode(&value) != nil {
			return nil
		}
		values = append(values, value)
	}
	return values
}

func isEmpty(data any) bool { return data == nil || reflect.ValueOf(data).Len() == 0 }
