package route

import (
	"regexp"
	"strings"
	"unicode"
)

// A rank holds what routers look at when several segments match.
type rank struct {
	key     string // equal for segments that match the same text, letter case aside
	literal bool
	multi   bool
	prefix  int // bytes of text before the first wildcard
	text    int // bytes of text in all
	regexps int
}

// ranks leaves out a trailing slash, since routers and middleware often do.
func (p Pattern) ranks() []rank {
	var ranks []rank
	for _, s := range p.trimmed() {
		ranks = append(ranks, s.rank())
	}
	return ranks
}

func (p Pattern) trimmed() []segment {
	if n := len(p.segments); n > 0 && len(p.segments[n-1].parts) == 0 {
		return p.segments[:n-1]
	}
	return p.segments
}

func (s segment) rank() rank {
	r := rank{literal: true}
	for _, p := range s.parts {
		r.text += len(p.text)
		if w := p.wildcard; w != nil {
			r.literal, r.multi = false, w.Multi
			if w.Regexp != "" {
				r.regexps++
			}
		} else if r.literal {
			r.prefix = r.text
			r.key = fold(p.text)
		}
	}
	if !r.literal {
		r.key = s.shape(true)
	}
	return r
}

// A contest says which wins when a rival and a tool's route both match a path.
type contest int

const (
	same       contest = iota // it is the tool's route
	loses                     // every router prefers the tool's route
	mayWin                    // a router may prefer the rival
	winsByText                // the rival spells out what the tool's route leaves to a value
)

// compare decides at the first segment that differs, as routers do.
func compare(own, rival []rank) contest {
	for i := range min(len(own), len(rival)) {
		switch o, r := own[i], rival[i]; {
		case o == r:
			continue
		case o.literal:
			return loses
		case r.literal || r.text > o.text:
			return winsByText
		case o.prefix > r.prefix:
			return loses
		case o.multi:
			if spellsOut(rival[i:]) {
				return winsByText
			}
			return mayWin
		case r.multi, o.regexps >= r.regexps && o.text+o.regexps > r.text+r.regexps:
			return loses
		default:
			return mayWin
		}
	}
	if len(own) == len(rival) {
		return same
	}
	return loses
}

// narrows reports whether the rival takes only some of the values of a wildcard.
func narrows(own, rival []rank) bool {
	for i := range min(len(own), len(rival)) {
		if o, r := own[i], rival[i]; !o.literal && o != r && r.text+r.regexps > 0 {
			return true
		}
	}
	return false
}

func spellsOut(ranks []rank) bool {
	for _, r := range ranks {
		if r.text > 0 {
			return true
		}
	}
	return false
}

// matcher returns an expression for all that any router would let s match, or
// nil if that is anything.
func (s segment) matcher() *regexp.Regexp {
	var b strings.Builder
	for _, p := range s.parts {
		switch w := p.wildcard; {
		case w == nil:
			b.WriteString("(?i:" + regexp.QuoteMeta(p.text) + ")")
		case w.Regexp == "":
			b.WriteString(".*")
		case len(s.parts) == 1:
			b.WriteString(unanchored(w.Regexp)) // chi adds no group, so a|b means ^a|b$
		default:
			b.WriteString("(?:" + unanchored(w.Regexp) + ")")
		}
	}
	if b.String() == ".*" {
		return nil
	}
	re, _ := regexp.Compile("^" + b.String() + "$") // nil if it fails, which errs towards refusing
	return re
}

// fold gives one spelling to text that differs only in letter case, which
// Fiber, Express and ASP.NET ignore.
func fold(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}
