package jsonscan

import "github.com/portico/portico/internal/schema"

// invalid is returned in place of an offset.
const invalid = -1

// scanner accepts only JSON that needs no change: no space between tokens, no
// invalid UTF-8 and no lone surrogate. Each method takes the offset at which a
// value starts and returns the offset after it.
type scanner struct {
	data []byte
	key  string

	lists         []List
	rootKey       []byte // of the document's member being read
	continuations int    // bytes so far that do not start a character
	escapes       int    // escape sequences so far
	mismatch      int
	hasKey        bool
	undeclared    bool
	tooDeep       bool
}

func (sc *scanner) value(i int, s *schema.Schema, depth int) int {
	if i >= len(sc.data) {
		return invalid
	}
	var end int
	var kind schema.Types
	switch sc.data[i] {
	case '"':
		end, kind = sc.string(i), schema.String
	case '{':
		end, kind = sc.object(i, s, depth+1), schema.Object
	case '[':
		end, kind = sc.array(i, s, depth+1), schema.Array
	case 't':
		end, kind = sc.literal(i, "true"), schema.Boolean
	case 'f':
		end, kind = sc.literal(i, "false"), schema.Boolean
	case 'n':
		end, kind = sc.literal(i, "null"), schema.Null
	default:
		end, kind = number(sc.data, i)
	}
	if s != nil && end != invalid && (!allows(s, kind) || len(s.AnyOf) > 0 && !sc.anyOf(i, s.AnyOf, kind)) {
		if sc.mismatch < 0 {
			sc.mismatch = i
		}
	}
	return end
}

func allows(s *schema.Schema, kind schema.Types) bool {
	return s.Types == 0 || s.Types&kind != 0
}

// anyOf reads a valid value again for each branch that could take it.
func (sc *scanner) anyOf(i int, branches []*schema.Schema, kind schema.Types) bool {
	for _, branch := range branches {
		if !allows(branch, kind) {
			continue
		}
		// Starting below the root keeps the trial from collecting lists.
		trial := scanner{data: sc.data, mismatch: -1}
		trial.value(i, branch, 2)
		if trial.mismatch < 0 && !trial.tooDeep {
			return true
		}
	}
	return false
}

func (sc *scanner) array(i int, s *schema.Schema, depth int) int {
	data := sc.data
	if depth > MaxDepth {
		sc.tooDeep = true
		return invalid
	}
	i++
	if i < len(data) && data[i] == ']' {
		return i + 1
	}
	if s != nil {
		s = s.Items
	}
	start, continuations := i, sc.continuations
	for items := 1; ; items++ {
		i = sc.value(i, s, depth)
		if i == invalid || i >= len(data) {
			return invalid
		}
		switch data[i] {
		case ',':
			i++
		case ']':
			if depth == 1 || depth == 2 && sc.rootKey != nil && len(sc.lists) < MaxLists {
				chars := i - start - (sc.continuations - continuations)
				sc.lists = append(sc.lists, List{Key: sc.rootKey, Start: start, End: i, Chars: chars, Items: items})
			}
			return i + 1
		default:
			return invalid
		}
	}
}

func (sc *scanner) object(i int, s *schema.Schema, depth int) int {
	data := sc.data
	if depth > MaxDepth {
		sc.tooDeep = true
		return invalid
	}
	i++
	if i < len(data) && data[i] == '}' {
		return i + 1
	}
	next := 0 // members mostly come in declared order
	for i < len(data) && data[i] == '"' {
		escapes := sc.escapes
		end := sc.string(i)
		if end == invalid || end >= len(data) || data[end] != ':' {
			return invalid
		}
		name := data[i+1 : end-1]
		if sc.escapes != escapes && (s != nil || depth == 1) {
			name = Unquote(data[i:end])
		}
		if depth == 1 {
			sc.rootKey = data[i:end]
			sc.hasKey = sc.hasKey || string(name) == sc.key
		}
		var member *schema.Schema
		if s != nil {
			if next < len(s.Properties) && s.Properties[next].Name == string(name) {
				member = s.Properties[next].Schema
				next++
			} else {
				member, next = sc.findMember(s, name, next)
			}
		}
		i = sc.value(end+1, member, depth)
		if i == invalid || i >= len(data) {
			return invalid
		}
		if data[i] == '}' {
			return i + 1
		}
		if data[i] != ',' {
			return invalid
		}
		i++
	}
	return invalid
}

// findMember returns a member's schema and the property to expect after it.
func (sc *scanner) findMember(s *schema.Schema, name []byte, next int) (*schema.Schema, int) {
	if i := indexOf(s, name); i >= 0 {
		return s.Properties[i].Schema, i + 1
	}
	sc.undeclared = sc.undeclared || s.Closed
	return s.AdditionalProperties, next
}

func indexOf(s *schema.Schema, name []byte) int {
	for i := range s.Properties {
		if s.Properties[i].Name == string(name) {
			return i
		}
	}
	return -1
}
