package search

import (
	"math"
	"slices"
)

// A term is a stem, with the tools that have it.
type term struct {
	stem     string
	rarity   float32
	named    bool      // some tool's name or title has it
	isNoun   bool      // some read's path has it
	postings []posting // in the order of the tools

	field, repeats int // where it was last posted, and how often there
}

type posting struct {
	tool     int32
	strength float32 // how strongly the tool is about the term; below 1 once weighed
	share    cover
}

// A cover is a fraction of a tool's name, of its title and of its path.
type cover [inPath + 1]float32

// post counts one use of the term, as BM25F does. Tools, and each one's fields, must come in order.
func (t *term) post(tool, field int, weight float32) {
	first := len(t.postings) == 0 || int(t.postings[len(t.postings)-1].tool) != tool
	if first {
		t.postings = append(t.postings, posting{tool: int32(tool)})
	}
	if first || t.field != field {
		t.field, t.repeats = field, 0
	}
	t.repeats++
	t.postings[len(t.postings)-1].strength += weight / float32(t.repeats*t.repeats) // repeating a word adds little
	t.named = t.named || field <= inTitle
}

// weigh sets the term's strengths and rarity, once every tool is posted.
func (t *term) weigh(tools int) {
	var having float64
	for i, p := range t.postings {
		t.postings[i].strength = p.strength / (p.strength + saturation)
		// A passing mention counts only in part. Otherwise a member that most replies have would
		// make the word look common.
		having += float64(min(1, p.strength/fullMention))
	}
	// The root of the inverse document frequency. An API's main nouns are its
	// commonest words, and undamped they would be drowned by any chance match.
	t.rarity = float32(math.Sqrt(math.Log(1 + (float64(tools)-having+0.5)/(having+1))))
}

func (t *term) find(tool int) *posting {
	i, ok := slices.BinarySearchFunc(t.postings, tool, func(p posting, tool int) int { return int(p.tool) - tool })
	if !ok {
		return nil
	}
	return &t.postings[i]
}

// A vocabulary makes the terms of an index, stemming each word once.
type vocabulary struct {
	known  func(word string) bool
	byStem map[string]*term
	byWord map[string][]*term
}

// terms returns a word's term, after those of its halves if it is a compound.
func (v vocabulary) terms(word string) []*term {
	terms, ok := v.byWord[word]
	if !ok {
		for _, s := range stems(append(halves(word, v.known), word)) {
			if v.byStem[s] == nil {
				v.byStem[s] = &term{stem: s}
			}
			terms = append(terms, v.byStem[s])
		}
		v.byWord[word] = terms
	}
	return terms
}

func (v vocabulary) stems(words []string) []string {
	all := make([]string, 0, len(words))
	for _, w := range words {
		for _, t := range v.terms(w) {
			all = append(all, t.stem)
		}
	}
	return all
}
