// Package search ranks tools against a request in a user's own words.
//
// It is BM25 over several fields, with what is true of any HTTP API added: a
// verb implies a method, a plural implies a list, and of two tools that match a
// request, the one whose name has nothing left over is meant. Nothing in it is
// particular to one API.
package search

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// Doc is what is known of one tool. A tool that is no HTTP request has no Method or Path.
type Doc struct {
	Name, Title, Description, Toolset, Method, Path string
	// Args is the names of its arguments and of its body's members.
	Args     []string
	ReadOnly bool
}

// Index is a fixed set of tools. It is safe for concurrent use.
type Index struct {
	lexicon  *lexicon
	tools    []profile
	byName   map[string][]int // by nameKey
	terms    map[string]*term // by stem
	headings []string         // the words of names, titles and paths, sorted
	initials map[string][][]string
}

// A term is a stem, with the tools that have it.
type term struct {
	rarity   float32
	named    bool      // some tool's name or title has it
	isNoun   bool      // some read's path has it
	postings []posting // in the order of the tools
}

type posting struct {
	tool     int32
	strength float32 // how strongly the tool is about the term, below 1
	// How much of the tool's name, title and resource the term is, each up to 1.
	name, title, resource float32
}

// The fields of a tool.
const (
	inName = iota
	inTitle
	inPath
	inToolset
	inLead // the description's first sentence
	inDescription
	inArgs
	fieldCount
)

// fields holds the words of one tool, fillers left out.
type fields [fieldCount][]string

// New indexes docs. Search answers with positions in it.
func New(docs []Doc) *Index {
	x := &Index{lexicon: loadLexicon(), byName: map[string][]int{}, terms: map[string]*term{}, initials: map[string][][]string{}}
	all := make([]fields, len(docs))
	headings := map[string]bool{}
	var meanLength [fieldCount]float32
	for i, d := range docs {
		x.byName[nameKey(d.Name)] = append(x.byName[nameKey(d.Name)], i)
		all[i] = fieldsOf(d)
		for f, words := range all[i] {
			meanLength[f] += float32(len(words)) / float32(len(docs))
			if f <= inLead {
				for _, w := range words {
					headings[w] = true
				}
			}
		}
	}
	x.headings = slices.Sorted(maps.Keys(headings))

	s := stemmer{cache: map[string][]string{}, known: func(w string) bool {
		return headings[w] || x.lexicon.words[strings.TrimSuffix(w, "s")]
	}}
	for i, d := range docs {
		x.addInitials(all[i][inName], all[i][inTitle])
		for f := range all[i] {
			all[i][f] = s.stems(all[i][f])
		}
		x.tools = append(x.tools, x.profileOf(d, all[i]))
		x.post(int32(i), all[i], meanLength)
	}
	for _, t := range x.terms {
		t.rarity = rarity(len(t.postings), len(docs))
	}
	for i, d := range docs {
		x.share(i, all[i][inName], func(p *posting) *float32 { return &p.name })
		x.share(i, all[i][inTitle], func(p *posting) *float32 { return &p.title })
		x.share(i, s.stems(resourceOf(d.Path)), func(p *posting) *float32 { return &p.resource })
	}
	return x
}

func nameKey(name string) string { return strings.Join(split(name), "") }

// post adds a tool to the postings of its terms, as BM25F does.
func (x *Index) post(tool int32, f fields, meanLength [fieldCount]float32) {
	frequency := map[string]float32{}
	for field, stems := range f {
		w := fieldWeights[field]
		each := w.weight / (1 - w.lengthPenalty + w.lengthPenalty*float32(len(stems))/meanLength[field])
		seen := map[string]int{}
		for _, s := range stems {
			seen[s]++
			frequency[s] += each / float32(seen[s]*seen[s]) // repeating a word adds little
		}
	}
	for s, n := range frequency {
		if x.terms[s] == nil {
			x.terms[s] = &term{}
		}
		x.terms[s].named = x.terms[s].named || slices.Contains(f[inName], s) || slices.Contains(f[inTitle], s)
		x.terms[s].isNoun = x.terms[s].isNoun || x.tools[tool].does == reads && slices.Contains(f[inPath], s)
		x.terms[s].postings = append(x.terms[s].postings, posting{tool: tool, strength: n / (n + saturation)})
	}
}

// rarity is the root of the inverse document frequency. An API's main nouns are
// its commonest words, and undamped they would be drowned by any chance match.
func rarity(having, tools int) float32 {
	return float32(math.Sqrt(math.Log(1 + (float64(tools-having)+0.5)/float64(having+1))))
}

// share divides one part of a tool among its stems, by their rarity.
func (x *Index) share(tool int, stems []string, part func(*posting) *float32) {
	stems = slices.Compact(slices.Sorted(slices.Values(stems)))
	stems = slices.DeleteFunc(stems, func(s string) bool { return plainVerbs[s] || x.terms[s].find(tool) == nil })
	var total float32
	for _, s := range stems {
		total += x.terms[s].rarity
	}
	for _, s := range stems {
		*part(x.terms[s].find(tool)) = x.terms[s].rarity / total
	}
}

func (t *term) find(tool int) *posting {
	if t == nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(t.postings, tool, func(p posting, tool int) int { return int(p.tool) - tool })
	if !ok {
		return nil
	}
	return &t.postings[i]
}
