package search

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed lexicon.txt
var lexiconText string

// An action is a set of the things that a tool can do, or that a verb can mean.
type action uint8

const (
	reads action = 1 << iota
	creates
	updates
	deletes

	writes = creates | updates | deletes
)

var actionNames = map[string]action{"read": reads, "create": creates, "update": updates, "delete": deletes}

// lexicon is lexicon.txt, whose head explains it. Its keys are stems joined by spaces.
type lexicon struct {
	verbs   map[string]action
	related map[string][]relation
	bare    map[string]bool // the first word of each verb, unstemmed
	words   map[string]bool // those with a relation of their own, unstemmed
}

type relation struct {
	stems  []string
	weight float32
}

// maxPhrase is the most words that a phrase of the lexicon has.
const maxPhrase = 3

var loadLexicon = sync.OnceValue(func() *lexicon {
	l := &lexicon{
		verbs: map[string]action{}, related: map[string][]relation{}, bare: map[string]bool{}, words: map[string]bool{},
	}
	for line := range strings.Lines(lexiconText) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if names, verbs, ok := strings.Cut(line, ":"); ok {
			for _, verb := range phrases(verbs) {
				l.bare[verb[0]] = true
				for name := range strings.FieldsSeq(names) {
					l.verbs[keyOf(verb)] |= actionNames[name]
				}
			}
		} else if from, to, ok := strings.Cut(line, ">"); ok {
			l.relate(phrases(from), phrases(to), looseWeight)
		} else if same, ok := strings.CutPrefix(line, "="); ok {
			l.relate(phrases(same), phrases(same), sameWeight)
		} else {
			l.relate(phrases(line), phrases(line), similarWeight)
		}
	}
	return l
})

func (l *lexicon) relate(from, to [][]string, weight float32) {
	var relations []relation
	for _, t := range to {
		if !slices.ContainsFunc(t, isFiller) { // no tool is indexed under a filler
			relations = append(relations, relation{stems(t), weight})
		}
	}
	for _, f := range from {
		key := keyOf(f)
		l.words[strings.Join(f, " ")] = true
		l.related[key] = append(l.related[key], relations...)
	}
}

func phrases(list string) [][]string {
	var all [][]string
	for phrase := range strings.SplitSeq(list, ",") {
		if words := strings.Fields(phrase); len(words) > 0 {
			all = append(all, words)
		}
	}
	return all
}

func keyOf(words []string) string { return strings.Join(stems(words), " ") }

func stems(words []string) []string {
	stemmed := make([]string, len(words))
	for i, w := range words {
		stemmed[i] = stem(w)
	}
	return stemmed
}
