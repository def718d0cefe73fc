package search

import "strings"

// An intent is what a request wants done, apart from its subject.
type intent struct {
	wants     action // zero if the request does not say
	verb      int    // the position of its verb, or -1
	many, one bool   // it asks for a list, or for a single thing; neither if unclear
}

var (
	questions   = setOf("what which who whom whose when where why how is are was were does did has have am any")
	quantifiers = setOf("all every everyone everything list which who search find")
	determiners = setOf("a an the my our your their this that these those")
	// A phrase ends at one of these: in "comments on the issue", comments are wanted.
	boundaries = setOf("of for to in on at by from with about that under is are does do did has have was were")
)

func (l *lexicon) intentOf(words, stems []string) intent {
	in := intent{verb: -1}
	start := 0
	if len(words) > 2 && words[0] == "how" && setOf("to do can should")[words[1]] {
		start = 2 // "how do I delete" is no question about data
	} else if len(words) > 0 && questions[words[0]] {
		in.wants = reads
	}
	for i := start; i < len(words) && in.wants == 0; i++ {
		// "the report" and "failed runs" name things; only a bare verb gives an order.
		inflected := isPlural(words[i]) || strings.HasSuffix(words[i], "ed") || strings.HasSuffix(words[i], "ing") && len(words[i]) > 5
		if inflected || i > 0 && determiners[words[i-1]] {
			continue
		}
		for _, at := range phrasesAt(words, i) {
			if does := l.verbs[keyAt(stems, at)]; does != 0 {
				in.wants, in.verb = does, i
				break
			}
		}
	}
	// Keywords put the noun first, and it may look like a verb: "issue comment delete".
	if last := len(words) - 1; in.verb >= 0 && in.verb < last && last < 4 && !plainVerbs[stems[in.verb]] && plainVerbs[stems[last]] && l.verbs[stems[last]] != 0 && !hasFiller(words) {
		in.wants, in.verb = l.verbs[stems[last]], last
	}

	head := ""
	for i, w := range words {
		if head != "" && boundaries[w] {
			break
		}
		in.many = in.many || quantifiers[w]
		if !filler[w] && i != in.verb {
			head = w
			in.many = in.many || isPlural(w) && w != "details"
		}
	}
	in.one = !in.many && head != "" && (in.verb >= 0 || head == "details")
	return in
}

func hasFiller(words []string) bool {
	for _, w := range words {
		if filler[w] {
			return true
		}
	}
	return false
}

// fit says how well a tool's kind suits the intent, up to 1.
func (in intent) fit(p *profile) float32 {
	fit := float32(1)
	switch {
	case in.wants == 0 && p.does != reads:
		fit = unaskedWrite
	case in.wants == 0 || in.wants&p.does != 0:
	case in.wants == reads:
		fit = writeForRead
	case p.does == reads:
		fit = readForWrite
	case p.does == deletes || in.wants == deletes:
		fit = oppositeWrite
	default:
		fit = otherWrite
	}
	if p.does == reads && (in.many && !p.lists || in.one && p.lists) {
		fit *= wrongNumber
	}
	return fit
}
