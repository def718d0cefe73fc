package search

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var wildcard = regexp.MustCompile(`\{[^/]*?\}|/[:*][^/]*`)

var obsolete = setOf("deprecated legacy obsolete")

// plainVerbs add nothing to a tool's HTTP method, so a query can match a tool's whole name without them.
var plainVerbs = setOf(keyOf(strings.Fields(
	"get list all create add update set delete remove post put patch retrieve fetch id info details")))

// resourceOf returns the words of the last fixed segment, which names what a call acts on.
func resourceOf(path string) []string {
	fixed := strings.TrimRight(wildcard.ReplaceAllString(path, "/"), "/")
	return content(fixed[strings.LastIndexByte(fixed, '/')+1:])
}

func isCollection(resource []string) bool {
	return len(resource) > 0 && isPlural(resource[len(resource)-1])
}

func endsFixed(path string) bool {
	return !wildcard.MatchString(path[max(0, strings.LastIndexByte(strings.TrimRight(path, "/"), '/')):])
}

// A profile is what a tool does, apart from its subject.
type profile struct {
	does  action
	lists bool    // it reads many things
	prior float32 // below 1 for a tool that is a less likely answer to anything
}

func (x *Index) profileOf(d Doc, f fields) profile {
	p := profile{does: x.actionOf(d, f), prior: 1}
	if p.does == reads {
		resource := resourceOf(d.Path)
		if d.Path == "" {
			resource = split(d.Name)
		}
		p.lists = slices.ContainsFunc(slices.Concat(f[inName], f[inTitle]),
			func(s string) bool { return s == "list" || s == "search" }) ||
			endsFixed(d.Path) && isCollection(resource)
	}
	firstWord, _, _ := strings.Cut(d.Description, " ")
	if slices.ContainsFunc(split(d.Name+" "+d.Title+" "+firstWord), func(w string) bool { return obsolete[w] }) {
		p.prior = obsoletePrior
	}
	// People ask for an API's main things more often than for those deep inside them.
	p.prior /= 1 + depthPenalty*float32(len(f[inPath]))
	return p
}

// actionOf returns what a tool does. GET and DELETE settle that. APIs use the other methods for anything, so for
// those the tool's own verb counts too.
func (x *Index) actionOf(d Doc, f fields) action {
	switch {
	case d.Method == http.MethodDelete:
		return deletes
	case d.ReadOnly || d.Method == http.MethodGet:
		return reads
	}
	said := x.verbOf(f)
	switch {
	case d.Method == http.MethodPut || d.Method == http.MethodPatch:
		return updates | said&writes
	case said != 0:
		return said
	case d.Path != "" && !endsFixed(d.Path):
		return updates // a POST to one record
	case d.Path != "" && isCollection(resourceOf(d.Path)):
		return creates
	}
	return creates | updates
}

// verbOf returns the meaning of the verb that starts a tool's title, or else of one in its name.
func (x *Index) verbOf(f fields) action {
	// The title comes first, because in the name "post_lists" the list is a noun.
	for _, s := range slices.Concat(f[inTitle][:min(1, len(f[inTitle]))], f[inName]) {
		if plainVerbs[s] && s != "post" && x.lexicon.verbs[s] != 0 {
			return x.lexicon.verbs[s]
		}
	}
	for _, stems := range [][]string{f[inTitle], f[inName]} {
		if len(stems) > 0 && x.lexicon.verbs[stems[0]] != 0 {
			return x.lexicon.verbs[stems[0]]
		}
	}
	return 0
}
