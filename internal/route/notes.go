package route

import (
	"regexp"
	"slices"
	"strings"
)

// Notes are what a document says of a route's wildcards, by their names.
type Notes struct {
	Enums   map[string][]string // the only values that each takes
	Slashes []string            // those that take slashes
}

// note records what is known of a new entry's wildcards. On a router that goes by order, which is gorilla/mux, a
// regular expression can match across segments.
func (e *entry) note(notes *Notes, ordered bool) {
	if notes == nil {
		notes = &Notes{}
	}
	for i, s := range e.pattern.segments {
		narrowed, narrows := segment{parts: slices.Clone(s.parts)}, false
		for j, p := range s.parts {
			w := p.wildcard
			if w == nil {
				continue
			}
			if slices.Contains(notes.Slashes, w.Name) || ordered && w.spans() {
				e.spans = append(e.spans, i)
			}
			// A router needs the enum to tell {sha}.{kind} from {sha}. It rarely knows the enum of
			// a wildcard that fills a whole segment.
			if enum := notes.Enums[w.Name]; enum != nil && len(s.parts) > 1 {
				narrowed.parts[j].wildcard, narrows = &Wildcard{Regexp: anyOf(enum)}, true
			}
		}
		if narrows {
			e.enums = append(e.enums, enumSegment{i, narrowed.matcher()})
		}
	}
}

// spans reports whether w's regular expression can match a slash.
func (w *Wildcard) spans() bool { return w.whole != nil && w.whole.MatchString("a/b") }

func anyOf(members []string) string {
	quoted := make([]string, len(members))
	for i, member := range members {
		quoted[i] = regexp.QuoteMeta(member)
	}
	return "(?i:" + strings.Join(quoted, "|") + ")"
}

// An enumSegment is a segment that matches less than its template says.
type enumSegment struct {
	index   int
	matcher *regexp.Regexp
}

// admits reports whether the enums of e allow a path that its template matches.
func (e *entry) admits(path string) bool {
	if e.enums == nil {
		return true
	}
	segments := strings.Split(path, "/")[1:]
	return !slices.ContainsFunc(e.enums, func(s enumSegment) bool {
		return s.matcher != nil && s.index < len(segments) && !s.matcher.MatchString(segments[s.index])
	})
}
