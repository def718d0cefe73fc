// Package search ranks tools against a request in a user's own words.
//
// It uses BM25 over several fields, plus rules that hold for any HTTP API. A
// verb implies a method, and a plural implies a list. If two tools match, the
// better one is the one whose whole name the request covers. Nothing in it is
// particular to one API.
package search

import (
	"maps"
	"slices"
	"strings"
)

// Doc is what is known of one tool. A tool that is no HTTP request has no Method or Path.
type Doc struct {
	Name, Title, Description, Toolset, Method, Path string
	// Args is the names of its arguments and of its body's members.
	Args []string
	// Notes is the descriptions of those, and the values that they allow.
	Notes []string
	// Output is the names of the members of its reply.
	Output []string
	// Examples is requests that it answers, in a user's words.
	Examples []string
	ReadOnly bool
}

// Index is a fixed set of tools. It is safe for concurrent use.
type Index struct {
	lexicon  *lexicon
	tools    []profile
	byName   map[string][]int // by nameKey
	terms    map[string]*term // by stem
	headings []string         // the words of names, titles, paths and examples, sorted
	initials map[string][][]string
}

// New indexes docs. Search answers with positions in it.
func New(docs []Doc) *Index {
	x := &Index{
		lexicon: loadLexicon(), byName: map[string][]int{}, terms: map[string]*term{},
		initials: map[string][][]string{},
	}
	all := make([]fields, len(docs))
	headings := map[string]bool{}
	var meanLength [fieldCount]float32
	r := reader{}
	for i, d := range docs {
		key := nameKey(d.Name)
		x.byName[key] = append(x.byName[key], i)
		all[i] = r.fieldsOf(d)
		for f, words := range all[i] {
			meanLength[f] += float32(len(words)) / float32(len(docs))
			if f <= inLead || f == inExamples {
				for _, w := range words {
					headings[w] = true
				}
			}
		}
	}
	x.headings = slices.Sorted(maps.Keys(headings))

	v := vocabulary{byStem: x.terms, byWord: map[string][]*term{}, known: func(w string) bool {
		return headings[w] || x.lexicon.words[strings.TrimSuffix(w, "s")]
	}}
	headed := make([]fields, len(docs)) // the stems of each name, title and path
	for i, d := range docs {
		x.addInitials(all[i][inName], all[i][inTitle])
		for f := range inPath + 1 {
			headed[i][f] = v.stems(all[i][f])
		}
		x.tools = append(x.tools, x.profileOf(d, headed[i]))
		for f, words := range all[i] {
			w := fieldWeights[f]
			each := w.weight / (1 - w.lengthPenalty + w.lengthPenalty*float32(len(words))/meanLength[f])
			for _, word := range words {
				for _, t := range v.terms(word) {
					t.post(i, f, each)
					t.isNoun = t.isNoun || f == inPath && x.tools[i].does == reads
				}
			}
		}
	}
	for _, t := range x.terms {
		t.weigh(len(docs))
	}
	for i := range docs {
		for f := range inPath + 1 {
			x.share(i, f, headed[i][f])
		}
	}
	return x
}

func nameKey(name string) string { return strings.Join(split(name), "") }

// share divides one field of a tool among its stems, by their rarity.
func (x *Index) share(tool, field int, stems []string) {
	slices.Sort(stems)
	stems = slices.DeleteFunc(slices.Compact(stems), func(s string) bool { return plainVerbs[s] })
	var total float32
	for _, s := range stems {
		total += x.terms[s].rarity
	}
	for _, s := range stems {
		x.terms[s].find(tool).share[field] = x.terms[s].rarity / total
	}
}
