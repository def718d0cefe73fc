package result

import (
	"slices"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
)

// maxRefusalDepth bounds the work: each level reads the values below it again.
const maxRefusalDepth = 10

// withoutRecords appends the JSON body of a refusal, in which anything that looks like a record is held to the
// promise. A conflict often answers with the record that is in the way. The rest explains the refusal, and stays.
func (s *Shaper) withoutRecords(dst, value []byte, depth int) []byte {
	if value[0] != '{' && value[0] != '[' {
		return append(dst, value...)
	}
	if depth == maxRefusalDepth {
		return append(dst, "null"...)
	}
	dst = append(dst, value[0])
	if value[0] == '[' {
		for item := range jsonscan.Items(value) {
			dst = append(s.withoutRecords(dst, item, depth+1), ',')
		}
		return closeWith(dst, ']')
	}
	record := s.looksLikeRecord(value)
	for name, member := range jsonscan.Members(value) {
		at := slices.IndexFunc(s.promise.Properties, func(p schema.Property) bool { return p.Name == name })
		if record && at < 0 && !isProblemKey(name) {
			continue
		}
		dst = append(jsontree.AppendString(dst, name), ':')
		if record && !isProblemKey(name) {
			dst = append(jsonscan.Prune(dst, member, s.promise.Properties[at].Schema, nil), ',')
		} else {
			dst = append(s.withoutRecords(dst, member, depth+1), ',')
		}
	}
	return closeWith(dst, '}')
}

// looksLikeRecord reports whether an object has an id or a declared member. A list of messages, as in
// {"title":["is required"]}, does not count.
func (s *Shaper) looksLikeRecord(object []byte) bool {
	for name, value := range jsonscan.Members(object) {
		declared := slices.ContainsFunc(s.promise.Properties, func(p schema.Property) bool { return p.Name == name })
		if value[0] != '[' && (isID(name) || declared && !isProblemKey(name)) {
			return true
		}
	}
	return false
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
