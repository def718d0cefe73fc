package contract

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The rules whose findings are guessed from a tool's wording. A person has to confirm them.
const (
	ProbablyWrites  = "probably-writes"
	ProbablyReads   = "probably-reads"
	ProbablySlashes = "probably-slashes"
	Undescribed     = "description"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	readVerbs = wordSet(`get list search query find lookup fetch read retrieve return count describe show view render
		preview validate check evaluate calculate compute estimate compare suggest autocomplete inspect download watch`)
	writeVerbs = wordSet(`create update delete remove destroy set add send submit save reset revoke cancel start stop
		restart kill enable disable activate deactivate subscribe unsubscribe trigger execute purge flush clear reboot
		approve reject accept confirm mark toggle rotate regenerate import upload publish connect disconnect
		init initialize sync`)
	// actions are words that mean a write, or a channel that can write, even after a verb such as
	// "get".
	actions   = wordSet(`logout logoff signout exec portforward shutdown`)
	afterNoun = wordSet(`that which of for in by since`)

	phrasal = strings.NewReplacer("log out", "logout", "log off", "logoff", "sign out", "signout",
		"port forward", "portforward", "shut down", "shutdown", "look up", "lookup",
		"check in", "checkin", "check out", "checkout")
)

// wordsOf returns the words of a name or a sentence, in lower case.
func wordsOf(s string) []string {
	return strings.Fields(phrasal.Replace(spaced(s)))
}

func isVerb(word string) bool { return readVerbs[word] || isWrite(word) }

func isWrite(word string) bool { return writeVerbs[word] || actions[word] }

// A clue is a verb, and the part of a tool that has it.
type clue struct{ verb, part string }

func (c clue) String() string { return fmt.Sprintf("its %s says %q", c.part, c.verb) }

// Wording is what a tool says of itself.
type Wording struct {
	Name, Description string
	Method, Path      string
	ReadOnly          bool
}

func (w Wording) headline() []string {
	line, _, _ := strings.Cut(w.Description, "\n")
	line, _, _ = strings.Cut(line, ". ")
	if w.IsUndescribed() {
		return nil
	}
	return wordsOf(line)
}

// lastSegment returns the words at the end of the path, or none if a value stands there.
func (w Wording) lastSegment() []string {
	path := strings.TrimRight(w.Path, "/")
	return wordsOf(wildcard.ReplaceAllString(path[max(0, strings.LastIndexByte(path, '/')):], ""))
}

// clues returns the verbs that say what the tool does, the most reliable first.
func (w Wording) clues() []clue {
	var found []clue
	if line := w.headline(); len(line) > 0 {
		for _, verb := range []string{line[0], strings.TrimSuffix(line[0], "s"), strings.TrimSuffix(line[0], "es")} {
			plural := verb != line[0] && len(line) > 1 && afterNoun[line[1]] // "Updates that are pending"
			if isVerb(verb) && !plural {
				found = append(found, clue{verb, "description"})
				break
			}
		}
	}
	name := wordsOf(w.Name)
	if len(name) > 1 && strings.EqualFold(name[0], w.Method) && w.IsUndescribed() {
		name = name[1:] // a generator's get_users_delete
	}
	if i := slices.IndexFunc(name, isVerb); i >= 0 {
		found = append(found, clue{name[i], "name"})
	}
	if last := w.lastSegment(); len(last) > 0 && isVerb(last[len(last)-1]) {
		found = append(found, clue{last[len(last)-1], "path"})
	}
	return found
}

// IsUndescribed reports whether the description is missing, or is only the method and path that stand in for one.
func (w Wording) IsUndescribed() bool {
	line, _, _ := strings.Cut(strings.TrimSpace(w.Description), "\n")
	path, starts := strings.CutPrefix(line, w.Method+" /")
	return line == "" || starts && (!strings.Contains(path, " ") || strings.HasSuffix(w.Path, path))
}

// Doubt returns the rule and the reason if the tool's words contradict its read-only hint, and
// otherwise "".
func (w Wording) Doubt() (rule, reason string) {
	if w.ReadOnly && (w.Method == http.MethodGet || w.Method == http.MethodHead) {
		if c, ok := w.writes(); ok {
			return ProbablyWrites, fmt.Sprintf("this %s probably writes, since %s, yet read-only connections can "+
				"call it", w.Method, c)
		}
	}
	if !w.ReadOnly && w.Method == http.MethodPost {
		if c, ok := w.reads(); ok {
			return ProbablyReads, fmt.Sprintf("this POST probably only reads, since %s, yet it counts as a write", c)
		}
	}
	return "", ""
}

func (w Wording) writes() (clue, bool) {
	if last := w.lastSegment(); len(last) == 1 && actions[last[0]] {
		return clue{last[0], "path"}, true
	}
	if clues := w.clues(); len(clues) > 0 && isWrite(clues[0].verb) {
		return clues[0], true
	}
	return clue{}, false
}

// reads needs more evidence than writes does, since a wrong yes would let read-only connections
// make a write.
func (w Wording) reads() (clue, bool) {
	clues := w.clues()
	if len(clues) == 0 || !readVerbs[clues[0].verb] {
		return clue{}, false
	}
	all := slices.Concat(wordsOf(w.Name), w.headline(), w.lastSegment())
	if slices.ContainsFunc(all, isWrite) || slices.Contains(all, "graphql") ||
		credentialWords.MatchString(strings.Join(all, " ")) {
		return clue{}, false
	}
	// A name or path may hold such a word as a noun, as in "mark as read" or "add to list".
	telling := clues[0].part == "description" || w.IsUndescribed() || len(clues) > 1
	return clues[0], telling
}

var (
	slashedNames = wordSet(`path filepath pathname dir directory folder branch ref refname basehead url uri arn cidr
		timezone doi`)
	gitNames       = wordSet(`tag base head`)
	slashMentioned = regexp.MustCompile(`\bslash(es)?\b|%2f|url.encoded path`)
	slashDenied    = regexp.MustCompile(`\b(no|not|cannot|can't|without|never|except)\b[^.]*\bslash`)
	slashedThing   = regexp.MustCompile(`^(the |an? )?(\w+ ){0,2}(url|uri|arn|git ref|file path)` +
		`( (of|for|to|or)\b|\.|$)|` +
		`^(the )?((image|branch) name|name of (\w+ )?(image|branch))\b`)
)

// SlashClue returns why the named parameter of a path probably takes slashes, or "".
func SlashClue(path, name, description string) string {
	description = strings.ToLower(strings.TrimSpace(description))
	if slashDenied.MatchString(description) {
		return ""
	}
	parts := wordsOf(name)
	if n := len(parts); n > 1 && parts[n-1] == "name" {
		parts = parts[:n-1]
	}
	inGit := strings.Contains(path, "/repos/")
	if n := len(parts); n > 0 && (slashedNames[parts[n-1]] || inGit && gitNames[parts[n-1]]) {
		return "its name"
	}
	if slashMentioned.MatchString(description) || slashedThing.MatchString(description) {
		return "its description"
	}
	return ""
}
