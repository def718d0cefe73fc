package search

import (
	"slices"
	"strings"
)

// An intent is what a request wants done, apart from its subject.
type intent struct {
	wants      action // zero if the request does not say
	verb       int    // the position of its verb, or -1
	many, one  bool   // it asks for a list, or for a single thing; neither if unclear
	valuesFrom int    // words after this position are data, as in "an issue titled ..."
}

var (
	questions   = setOf("what which who whom whose when where why how is are was were does did has have am any")
	quantifiers = setOf("all every everyone everything list which who search find")
	quoting     = setOf("saying called named titled entitled")
	howTo       = setOf("to do can should")
	numerals    = setOf("two three four five ten several")
	determiners = setOf("a an the my our your their this that these those")
	// A phrase ends at one of these: in "comments on the issue", comments are wanted.
	boundaries = setOf("of for to in on at by from with about that under is are does do did has have was were")
)

func (x *Index) intentOf(words, stems []string) intent {
	in := intent{valuesFrom: len(words)}
	if i := slices.IndexFunc(words, func(w string) bool { return quoting[w] }); i > 1 {
		in.valuesFrom = i
	}
	in.wants, in.verb = x.findVerb(words, stems)
	if len(words) > 0 && !questions[words[0]] && in.verb != 0 {
		in.wants = wished(words, in.wants)
	}

	// Keywords put the noun first, and it may look like a verb: "order delete".
	last := len(words) - 1
	isKeywords := last < 4 && !slices.ContainsFunc(words, isFiller)
	if isKeywords && in.verb >= 0 && x.isNoun(stems[in.verb]) && plainVerbs[stems[last]] &&
		x.lexicon.verbs[stems[last]] != 0 {
		in.wants, in.verb = x.lexicon.verbs[stems[last]], last
	}

	head, numbered := "", false
	for i, w := range words {
		if head != "" && boundaries[w] {
			break
		}
		in.many = in.many || quantifiers[w]
		numbered = numbered || head != "" && isAmount(w) // "order 17"
		if !filler[w] && i != in.verb {
			head = w
			in.many = in.many || isPlural(w) && w != "details"
		}
	}
	in.one = !in.many && head != "" && (in.verb >= 0 || numbered || head == "details")
	return in
}

// findVerb returns what a request asks for, and the position of the verb that says so, or -1.
func (x *Index) findVerb(words, stems []string) (action, int) {
	start := 0
	if len(words) > 2 && words[0] == "how" && howTo[words[1]] {
		start = 2 // "how do I delete" is no question about data
	} else if len(words) > 0 && questions[words[0]] {
		return reads, -1
	}
	for i := start; i < len(words); i++ {
		// "the report", "failed runs" and "attachment" name things; only a bare verb gives an order.
		inflected := isPlural(words[i]) || x.lexicon.verbs[stems[i]] != 0 && !x.lexicon.bare[words[i]]
		if inflected || i > 0 && determiners[words[i-1]] {
			continue
		}
		for _, at := range phrasesAt(words, i) {
			does := x.lexicon.verbs[keyAt(stems, at)]
			if does == 0 {
				continue
			}
			takesObject := i+1 < len(words) && (filler[words[i+1]] || isAmount(words[i+1]))
			if len(at) > 1 || takesObject || !x.isNoun(stems[i]) {
				return does, i
			}
			// "order details" may give no order at all, and "customer order details" gives none.
			if i == 0 || filler[words[i-1]] {
				return does | reads, i
			}
			break
		}
		// "nuke the cache" is an order, even though its verb is unknown.
		if i == start && !filler[words[i]] && !quantifiers[words[i]] && i+1 < len(words) && determiners[words[i+1]] {
			return reads | writes, i
		}
	}
	return 0, -1
}

// wished returns the further actions that a statement may ask for, because people often state a wish instead of
// giving an order.
func wished(words []string, wants action) action {
	text := " " + strings.Join(words, " ") + " "
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, " "+p+" ") })
	}
	switch {
	case says("no longer", "any more", "anymore", "never", "don t", "do not", "shouldn t", "should not"):
		return wants | updates | deletes
	case says("should", "must", "has to", "have to", "needs to", "instead"):
		return wants | creates | updates
	case wants&writes == 0 && says("a new", "a fresh", "another", "need a", "need an", "want a", "want an"):
		return wants | creates
	}
	return wants
}

// isNoun reports whether the API has a thing of that name.
func (x *Index) isNoun(stem string) bool {
	return x.terms[stem] != nil && x.terms[stem].isNoun && !plainVerbs[stem]
}

func isFiller(word string) bool { return filler[word] }

func isAmount(word string) bool { return numerals[word] || '0' <= word[0] && word[0] <= '9' }

// fit says how well a tool's kind suits the intent, up to 1.
func (in intent) fit(p *profile) float32 {
	var fit float32
	switch {
	case in.wants == 0 && p.does != reads:
		fit = unaskedWrite
	case in.wants == 0 || in.wants&p.does != 0:
		fit = 1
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
