package search

import (
	"regexp"
	"slices"
	"strings"
)

// A query is read only this far, so that no request makes a search slow.
const (
	maxQueryBytes = 1024
	maxQueryWords = 48
)

// values match data in a query, such as a file name. Each is replaced by a word for its kind, because its own
// words would match the wrong tools.
var values = []struct {
	pattern *regexp.Regexp
	kind    string
}{
	{address, " url "},
	{regexp.MustCompile(`\S+@\S+\.\w+`), " email "},
	{regexp.MustCompile(`(^|\s)@[\w-]+`), " user "},
	{regexp.MustCompile(
		`(^|\s)\w[\w/.-]*\.(go|js|ts|py|rb|java|md|txt|ya?ml|json|html|csv|pdf|docx?|xlsx?|png|jpe?g|zip)\b`),
		" file "},
}

// A query is a request, understood as far as the index allows.
type query struct {
	words, stems []string
	intent
	readings []reading
}

// A reading is one thing that some words of the query could mean.
type reading struct {
	at     []int   // the positions of the words
	terms  []*term // a tool must have them all
	weight float32
	rarity float32
}

func (x *Index) parse(text string) *query {
	for _, v := range values {
		text = v.pattern.ReplaceAllString(text, v.kind)
	}
	words := split(text)
	q := &query{words: words[:min(len(words), maxQueryWords)]}
	q.stems = stems(q.words)
	q.intent = x.intentOf(q.words, q.stems)

	for i, word := range q.words {
		repeated := slices.Index(q.stems, q.stems[i]) < i && !filler[word]
		if repeated || word == "me" && i == q.verb+1 { // "show me" is not about me
			continue
		}
		here := []int{i}
		if !filler[word] {
			x.read(q, here, q.stems[i:i+1], 1)
			if x.terms[q.stems[i]] == nil && x.lexicon.related[q.stems[i]] == nil {
				for _, guess := range x.guesses(word) {
					x.read(q, here, stems(guess), guessWeight)
				}
			}
			if x.terms[q.stems[i]] == nil {
				for _, phrase := range x.initials[strings.TrimSuffix(word, "s")] {
					x.read(q, here, stems(phrase), guessWeight)
				}
			}
			for _, kin := range derivations(word) {
				kin = stem(kin)
				if kin != q.stems[i] {
					x.read(q, here, []string{kin}, derivedWeight)
				}
			}
			// To unpin is to delete a pin.
			if rest, ok := strings.CutPrefix(word, "un"); ok && i == q.verb && len(rest) > 2 {
				x.read(q, here, []string{stem(rest)}, sameWeight)
			}
		}
		for _, at := range phrasesAt(q.words, i) {
			if len(at) == 2 && (!filler[word] || word == "re") {
				x.read(q, at, []string{stem(word + q.words[at[1]])}, 1)
			}
			for _, r := range x.lexicon.related[keyAt(q.stems, at)] {
				x.read(q, at, r.stems, r.weight)
			}
		}
	}
	return q
}

// read adds the reading of the words at the given positions as a phrase of stems, if any tool could match it.
func (x *Index) read(q *query, at []int, phrase []string, weight float32) {
	r := reading{at: at, weight: weight}
	for _, s := range phrase {
		t := x.terms[s]
		if t == nil {
			return
		}
		r.terms = append(r.terms, t)
		r.rarity = max(r.rarity, t.rarity)
	}
	// A rare synonym of a common word is no better evidence than the word itself.
	if own := x.terms[q.stems[at[0]]]; own != nil && len(at) == 1 && own != r.terms[0] {
		r.rarity = min(r.rarity, own.rarity)
		if own.named && at[0] != q.verb && weight < sameWeight {
			r.weight *= ownTerm // the API uses the word itself, so probably means something else by the other
		}
	}
	q.readings = append(q.readings, r)
}

var particles = setOf("on off out up down back over away")

// phrasesAt returns the positions of each phrase that could start at i, longest
// first. A verb may stand apart from its particle, as in "turn the flag off".
func phrasesAt(words []string, i int) [][]int {
	const reach = 5
	var all [][]int
	run := []int{i, i + 1, i + 2}
	for n := min(maxPhrase, len(words)-i); n > 1; n-- {
		all = append(all, run[:n])
	}
	for j := i + 2; j < min(i+reach+1, len(words)); j++ {
		if particles[words[j]] && (words[j] != "on" || j == len(words)-1 || words[j+1] == "for") {
			all = append(all, []int{i, j})
		}
	}
	return append(all, run[:1])
}

func keyAt(stems []string, at []int) string {
	phrase := make([]string, 0, maxPhrase)
	for _, i := range at {
		phrase = append(phrase, stems[i])
	}
	return strings.Join(phrase, " ")
}
