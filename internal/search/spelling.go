package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// halves returns the two words that a compound such as "usergroups" is made of.
func halves(word string, known func(string) bool) []string {
	const shortest = 3
	for i := shortest; i <= len(word)-shortest-1; i++ {
		if utf8.RuneStart(word[i]) && known(word[:i]) && known(word[i:]) {
			return []string{word[:i], word[i:]}
		}
	}
	return nil
}

// addInitials records what "pat" or "ooo" could be short for.
func (x *Index) addInitials(phrases ...[]string) {
	for _, words := range phrases {
		for i := range words {
			var initials strings.Builder
			for n, w := range words[i:min(i+4, len(words))] {
				phrase := words[i : i+n+1]
				if plainVerbs[w] {
					break
				}
				initials.WriteByte(w[0])
				key := initials.String()
				if n > 1 && len(x.initials[key]) < maxGuesses &&
					!slices.ContainsFunc(x.initials[key], func(p []string) bool { return slices.Equal(p, phrase) }) {
					x.initials[key] = append(x.initials[key], phrase)
				}
			}
		}
	}
}

// maxGuesses bounds the readings of one unknown word, of each kind.
const maxGuesses = 4

// guesses returns what a word that no tool has might stand for: two words run
// together, the start of a longer word, a shorter form, or a slip of one key.
func (x *Index) guesses(word string) [][]string {
	var found [][]string
	if parts := halves(word, func(half string) bool { return x.terms[stem(half)] != nil }); parts != nil {
		found = append(found, parts)
	}
	const shortestPrefix, shortestSlip = 4, 5
	if len(word) < shortestPrefix {
		return found
	}
	// Slips seldom fall on the first letter, so only words that share it are compared.
	start, _ := slices.BinarySearch(x.headings, word[:1])
	for _, h := range x.headings[start:] {
		if h[0] != word[0] || len(found) == maxGuesses {
			break
		}
		related := len(h) >= shortestPrefix && (strings.HasPrefix(h, word) || strings.HasPrefix(word, h))
		if related || len(word) >= shortestSlip && isSlip(word, h) {
			found = append(found, []string{h})
		}
	}
	return found
}

// isSlip reports whether a and b differ by one letter, or by two that changed places.
func isSlip(a, b string) bool {
	if d := len(a) - len(b); d < -1 || d > 1 {
		return false
	}
	switch levenshtein.ComputeDistance(a, b) {
	case 1:
		return true
	case 2:
		return slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b))))
	}
	return false
}

// derivations returns the words that a stemmer keeps apart from word although
// they are of one family: vote and voter, assign and assignee, owner and ownership.
func derivations(word string) []string {
	const shortestRoot = 4
	var family []string
	root := stem(word)
	for _, suffix := range []string{"er", "or", "ee", "ship", "ly"} {
		if len(root) >= shortestRoot {
			family = append(family, strings.TrimSuffix(root, "e")+suffix)
		}
		if base, ok := strings.CutSuffix(strings.TrimSuffix(word, "s"), suffix); ok && len(base) >= shortestRoot-1 {
			family = append(family, base+"ed") // which the stemmer takes back to the verb
		}
	}
	return family
}
