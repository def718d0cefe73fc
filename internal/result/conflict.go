package result

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
)

// maxRefusalDepth bounds the work: each level reads the values below it again.
const maxRefusalDepth = 10

// withoutRecords appends the JSON body of a refusal, with the undeclared members removed from anything that
// looks like a record. A conflict often includes the record that is in the way. The rest of the body explains
// the refusal, and is kept. problem says that value is known to describe a problem, from the Content-Type or
// from the list that holds it.
func (s *Shaper) withoutRecords(dst, value []byte, problem bool, depth int) []byte {
	if value[0] != '{' && value[0] != '[' {
		return append(dst, value...)
	}
	if depth == maxRefusalDepth {
		return append(dst, "null"...)
	}
	dst = append(dst, value[0])
	if value[0] == '[' {
		for item := range jsonscan.Items(value) {
			dst = append(s.withoutRecords(dst, item, problem, depth+1), ',')
		}
		return closeWith(dst, ']')
	}
	record, worded := s.looksLikeRecord(value), hasMessage(value)
	for name, member := range jsonscan.Members(value) {
		// A record may have a title, a code or details of its own.
		explains := isProblemKey(name) && (problem || worded && !slices.Contains(fieldKeys, text.Fold(name)))
		at := slices.IndexFunc(s.promise.Properties, func(p schema.Property) bool { return p.Name == name })
		if record && !explains && at < 0 {
			continue
		}
		dst = append(jsontree.AppendString(dst, name), ':')
		if record && !explains {
			dst = append(jsonscan.Prune(dst, member, s.promise.Properties[at].Schema, nil), ',')
		} else {
			dst = append(s.withoutRecords(dst, member, listsProblems(text.Fold(name)), depth+1), ',')
		}
	}
	return closeWith(dst, '}')
}

// looksLikeRecord reports whether an object has an id or a declared member. A list of messages, as in
// {"title":["is required"]}, does not count.
func (s *Shaper) looksLikeRecord(object []byte) bool {
	for name, value := range jsonscan.Members(object) {
		if value[0] != '[' && (isID(name) || !isProblemKey(name) && s.declares(name)) {
			return true
		}
	}
	return false
}

// declares reports whether the output, or a record directly within it, has a member of this name in any letter case.
func (s *Shaper) declares(name string) bool {
	named := func(p schema.Property) bool { return strings.EqualFold(p.Name, name) }
	has := func(record *schema.Schema) bool {
		return record != nil && slices.ContainsFunc(record.Properties, named)
	}
	return has(s.promise) || has(s.promise.AdditionalProperties) ||
		slices.ContainsFunc(s.promise.Properties, func(p schema.Property) bool { return has(p.Schema) })
}

// hasMessage reports whether an object says something under a name that errors use, and records seldom do.
func hasMessage(object []byte) bool {
	for name, value := range jsonscan.Members(object) {
		key := text.Fold(name)
		message := slices.Contains(messageKeys, key) && !slices.Contains(fieldKeys, key)
		if (message || listsProblems(key)) && !isNothing(value) {
			return true
		}
	}
	return false
}

// listsProblems reports whether a member with this folded name holds only problems. details may hold a record.
func listsProblems(key string) bool {
	return key == "error" || key != "details" && slices.Contains(problemListKeys, key)
}

func isProblemKey(name string) bool {
	key := text.Fold(name)
	return key == "code" || slices.Contains(messageKeys, key) || slices.Contains(problemListKeys, key) ||
		slices.Contains(omittedKeys, key)
}

// closeWith ends a list or an object whose every entry is followed by a comma.
func closeWith(dst []byte, bracket byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, bracket)
}
