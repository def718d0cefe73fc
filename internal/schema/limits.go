package schema

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/jsontree"
)

// MaxDescribedBytes is the size of input schema past which OpenAI's clients drop every description.
const MaxDescribedBytes = 5000

// maxSaidValue is the longest default or pattern that a description repeats.
const maxSaidValue = 80

// unsaidFormats tell a model nothing that the type does not.
var unsaidFormats = []string{"", "int32", "int64", "float", "double", "password", "binary"}

// AppendAdvertised appends the cleaned input schema s as JSON, with the bounds, default, format and pattern of each
// member repeated in its description, since Codex drops those keywords. Upper levels come first, and a note that
// would take the JSON past MaxDescribedBytes is left out.
func (s *Schema) AppendAdvertised(dst []byte) []byte {
	start := len(dst)
	dst = s.AppendJSON(dst)
	room := MaxDescribedBytes - (len(dst) - start)
	if room <= 0 {
		return dst
	}
	root := s.clone()
	var scratch []byte
	for queue := []*Schema{root}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for slot := range parent.slots() {
			if !(*slot).leaf() {
				*slot = (*slot).clone()
				queue = append(queue, *slot)
			}
			note := parent.noteAt(slot)
			if note == "" {
				continue
			}
			scratch = jsontree.AppendString(scratch[:0], note)
			cost := len(scratch) + len(`"description":,`)
			if (*slot).Description != "" {
				note, cost = " "+note, len(scratch)-len(`""`)+len(" ")
			}
			if cost > room {
				continue
			}
			if (*slot).leaf() {
				*slot = (*slot).clone()
			}
			(*slot).Description += note
			room -= cost
		}
	}
	return root.AppendJSON(dst[:start])
}

// DropLimitsNotes takes what AppendAdvertised added out of the descriptions of a schema that has just been parsed.
// It reports whether some member's description lacked its note.
func (s *Schema) DropLimitsNotes() (lacked bool) {
	seen := map[*Schema]bool{s: true}
	for queue := []*Schema{s}; len(queue) > 0; queue = queue[1:] {
		parent := queue[0]
		for slot := range parent.slots() {
			if seen[*slot] {
				continue
			}
			seen[*slot] = true
			queue = append(queue, *slot)
			note := parent.noteAt(slot)
			if note == "" {
				continue
			}
			own, said := strings.CutSuffix((*slot).Description, note)
			if said {
				(*slot).Description = strings.TrimSuffix(own, " ")
			}
			lacked = lacked || !said
		}
	}
	return lacked
}

// noteAt returns the note of the schema in one of the slots of s. The note for plain items goes on
// their list.
func (s *Schema) noteAt(slot **Schema) string {
	if slot == &s.Items && s.Items.leaf() {
		return ""
	}
	return (*slot).limitsNote()
}

// limitsNote returns words such as "(1 to 100, default 25)", or "" if there is nothing to say.
func (s *Schema) limitsNote() string {
	words := s.limitWords()
	if s.Items != nil && s.Items.leaf() {
		if each := s.Items.limitWords(); each != nil {
			words = append(words, "each "+strings.Join(each, ", "))
		}
	}
	if s.Default != nil && len(s.Default) <= maxSaidValue && string(s.Default) != "null" {
		words = append(words, "default "+plainValue(s.Default))
	}
	if words == nil {
		return ""
	}
	return "(" + strings.Join(words, ", ") + ")"
}

func (s *Schema) limitWords() (words []string) {
	add := func(before, value, after string) {
		if value != "" {
			words = append(words, before+value+after)
		}
	}
	if !slices.Contains(unsaidFormats, s.Format) {
		add("", s.Format, "")
	}
	add("", s.ContentEncoding, "")
	add("", span(string(s.Minimum), string(s.Maximum)), "")
	add("above ", string(s.ExclusiveMinimum), "")
	add("below ", string(s.ExclusiveMaximum), "")
	add("multiple of ", string(s.MultipleOf), "")
	add("", countSpan(s.MinLength, s.MaxLength, "chars"), "")
	add("", countSpan(s.MinItems, s.MaxItems, "items"), "")
	add("", countSpan(s.MinProperties, s.MaxProperties, "keys"), "")
	if len(s.Pattern) <= maxSaidValue && s.Pattern != "" {
		add("/", s.Pattern, "/")
	}
	return words
}

// span words a range, either end of which may be empty.
func span(least, most string) string {
	switch {
	case least == most:
		return least
	case most == "":
		return "min " + least
	case least == "":
		return "max " + most
	}
	return least + " to " + most
}

func countSpan(least, most *int, unit string) string {
	var from, to string
	if least != nil && *least > 0 {
		from = strconv.Itoa(*least)
	}
	if most != nil {
		to = strconv.Itoa(*most)
	}
	switch {
	case from == "" && to == "":
		return ""
	case from == "1" && to == "":
		return "not empty"
	}
	return span(from, to) + " " + unit
}

// plainValue returns a value in one spelling, however a snapshot was indented, and a string without its quotes.
func plainValue(value json.RawMessage) string {
	n, bad := jsontree.Parse(value, 0)
	if bad != nil {
		return string(value)
	}
	if n.Kind == jsontree.String {
		return cmp.Or(n.Text, `""`)
	}
	return string(n.AppendCompact(nil))
}
