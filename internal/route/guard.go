package route

import (
	"fmt"
	"slices"
	"strings"
)

// Guard fills in one route's path. It is safe for concurrent use.
type Guard struct {
	table   *Table
	method  string
	pattern Pattern
	ranks   []rank
	slots   []slot
	suffix  string // the text after the last wildcard
	turn    int    // as for an entry

	gateways []gateway
	probes   []probe
	ordinary string // the path for values that no route spells out
	// escapes says that a semicolon is sent as %3B. It is false for an in-process router other than ServeMux,
	// because chi and echo would pass the escape on to the handler, and no Go router splits a path at a
	// semicolon.
	escapes bool
}

// A slot is a wildcard and its surroundings.
type slot struct {
	*Wildcard
	before      string // the text since the last wildcard
	segment     int
	left, right string // the text that separates it from another wildcard of its segment
	stop        string // the byte at which chi ends it, if not a slash
	spans       bool   // the router's own wildcard here takes real segments
}

// Refusal says why the value of one wildcard was refused.
type Refusal struct {
	Wildcard int    // an index into Pattern.Wildcards
	Reason   string // reads on from the value's name
	// Unasked says that the value was refused only for a slash, which the API's description could
	// be changed to allow.
	Unasked bool
}

// Path is a filled template, as the fields of a url.URL. Raw is set only when necessary, because once it is
// set, chi and echo pass every escape in the path on to the handler undecoded.
type Path struct{ Text, Raw string }

// Guard returns the guard of the route with this method and pattern.
func (t *Table) Guard(method string, p Pattern) *Guard {
	if t == nil {
		t = &Table{}
	}
	g := &Guard{table: t, method: strings.ToUpper(method)}
	p = t.served(g.method, p)
	g.pattern, g.ranks, g.ordinary, g.gateways = p, p.ranks(), p.ordinary(), t.gateways(g.method, p)
	g.probes = t.probes(g.method, p)
	documented := t.onlyDocumented(g.method, p)
	g.escapes = documented || g.isOnMux()
	for _, e := range t.byOutline[p.Outline()] {
		if e.serves(g.method) {
			g.turn = max(g.turn, e.turn)
		}
	}
	for i, s := range p.segments {
		g.suffix += "/"
		for j, part := range s.parts {
			if part.wildcard == nil {
				g.suffix += part.text
				continue
			}
			next := slot{Wildcard: part.wildcard, before: g.suffix, segment: i}
			next.spans = g.turn > 0 && next.Wildcard.spans() ||
				i == len(p.segments)-1 && documented && g.endsInWildcard()
			if n := len(g.slots); n > 0 && g.slots[n-1].segment == i {
				g.slots[n-1].right, next.left = g.suffix, g.suffix
			}
			if j+1 < len(s.parts) && s.parts[j+1].wildcard == nil {
				next.stop = s.parts[j+1].text[:1]
			}
			g.slots, g.suffix = append(g.slots, next), ""
		}
	}
	return g
}

// isOnMux reports whether a ServeMux has the route itself, and so decodes its values for the handler.
func (g *Guard) isOnMux() bool {
	return slices.ContainsFunc(g.probes, func(m probe) bool { return m.has })
}

// endsInWildcard reports whether a router serves the route's last segment by a wildcard for the rest of the path. One
// that takes every method is a mount, which leads to another router.
func (g *Guard) endsInWildcard() bool {
	found := false
	for _, w := range g.gateways {
		if len(w.mount.ranks) != len(g.ranks) {
			continue
		}
		if w.mount.method == "" {
			return false
		}
		found = true
	}
	return found
}

// Path returns the path with one value for each wildcard, or why it cannot. It
// may change values. host is the request's Host header.
func (g *Guard) Path(values []Value, host string) (Path, []Refusal) {
	if len(g.slots) == 0 {
		return Path{Text: g.suffix}, nil
	}
	var refusals []Refusal
	fragile, plain, raw := false, true, false
	for i := range g.slots {
		s, v := &g.slots[i], &values[i]
		said := v.Slashes
		v.Slashes = g.sendsSlashes(s, *v)
		v.isRoot = v.Text == "/" && g.takesRoot(values, i)
		reason := v.refusal(s.Wildcard)
		if reason == "" {
			reason = s.spills(v.Text)
		}
		if reason != "" {
			refusals = append(refusals, Refusal{i, reason, said == SlashesUnsaid && s.needsOnlySlashes(*v)})
		}
		fragile = fragile || s.stop != "" && strings.Contains(v.Text, s.stop)
		plain = plain && v.isPlain(s.Wildcard)
		raw = raw || v.hidesSlash() || g.escapes && !v.Matrix && strings.Contains(v.Text, ";")
		v.unasked = !said.Allowed()
	}
	if refusals != nil {
		return Path{}, refusals
	}

	path := Path{Text: g.join(values, func(text string) string { return text }, func(v Value) string { return v.Text })}
	if raw {
		path.Raw = g.join(values, escapePath, Value.escaped)
	}
	if plain {
		refusals = g.checkPlain(path.Text, values, host, fragile)
	} else {
		refusals = g.checkReadings(path.Raw, values, host, fragile)
	}
	if refusals != nil {
		return Path{}, refusals
	}
	return path, nil
}

// sendsSlashes decides how the slashes of v go into s.
func (g *Guard) sendsSlashes(s *slot, v Value) Slashes {
	segments := s.Multi || s.spans && (v.Slashes.Allowed() || v.Slashes == SlashesUnsaid && s.Regexp != "") ||
		v.Slashes == SlashesSegments
	encoded := v.Slashes.Allowed() || v.Slashes == SlashesUnsaid && g.isOnMux()
	// Servers merge adjacent slashes, such as the two in a URL, if they are not encoded.
	if segments && (!encoded || !strings.Contains(v.Text, "//")) {
		return SlashesSegments
	}
	if encoded {
		return SlashesEncoded
	}
	return SlashesRefused
}

// takesRoot reports whether value i may be a lone slash, as RabbitMQ's default virtual host is. A server that
// decodes and merges slashes loses that segment. The shorter path must not reach the whole collection, or this
// route with different values.
func (g *Guard) takesRoot(values []Value, i int) bool {
	return g.slots[i].segment < len(g.ranks)-1 && !g.pattern.takesRest() &&
		!slices.ContainsFunc(values[:i], Value.holdsSlash) && !slices.ContainsFunc(values[i+1:], Value.holdsSlash)
}

// needsOnlySlashes reports whether v, which was refused, could fill s if its slashes were allowed.
func (s *slot) needsOnlySlashes(v Value) bool {
	v.Slashes = SlashesEncoded
	return !s.Multi && v.holdsSlash() && v.refusal(s.Wildcard) == "" && s.spills(v.Text) == ""
}

// checkPlain checks a path that every server reads the same way, and refuses it if another route
// would get it.
func (g *Guard) checkPlain(path string, values []Value, host string, fragile bool) []Refusal {
	if e := g.closeRival(path, fragile); e != nil {
		return strayed(g.blame(e.ranks), e.name())
	}
	return g.askMuxes(host, path, values, -1)
}

func strayed(wildcard int, rival string) []Refusal {
	reason := "cannot take this value: the path would match another route, " + rival
	return []Refusal{{Wildcard: wildcard, Reason: reason}}
}

// spills refuses a value that some router would divide differently between the
// wildcards of a segment: chi cuts at the first separator, others at the last.
func (s *slot) spills(text string) string {
	const reason = "must not contain or run into %q, which separates it from the next value in the path"
	if s.right != "" && strings.Index(text+s.right, s.right) < len(text) {
		return fmt.Sprintf(reason, s.right)
	}
	if s.left != "" && strings.LastIndex(s.left+text, s.left) > 0 {
		return fmt.Sprintf(reason, s.left)
	}
	return ""
}

// join writes the template's text and the values, each through its own function.
func (g *Guard) join(values []Value, text func(string) string, value func(Value) string) string {
	size := len(g.suffix)
	for i := range g.slots {
		size += len(g.slots[i].before) + len(values[i].Text)
	}
	var b strings.Builder
	b.Grow(size)
	for i := range g.slots {
		b.WriteString(text(g.slots[i].before))
		b.WriteString(value(values[i]))
	}
	b.WriteString(text(g.suffix))
	return b.String()
}

// find returns a route of the guard's method that matches path and that want accepts.
func (g *Guard) find(path string, want func(*entry) bool) *entry {
	return g.table.root.find(strings.TrimSuffix(path, "/"), func(e *entry) bool {
		return e.serves(g.method) && e.admits(path) && want(e)
	})
}

// closeRival returns a route that may win a path which the guard's own route matches too.
func (g *Guard) closeRival(path string, fragile bool) *entry {
	triedFirst := func(e *entry) bool { return narrows(g.ranks, e.ranks) && g.follows(e) }
	rival := g.find(path, func(e *entry) bool {
		// Where chi would cut a value short and miss the tool's route, even a
		// weaker route gets the request.
		c := compare(g.ranks, e.ranks)
		return c == winsByText || c == mayWin || c == loses && fragile || triedFirst(e)
	})
	if stem := g.withoutFormat(path); rival == nil && stem != path {
		return g.find(stem, func(e *entry) bool { return compare(g.ranks, e.ranks) == winsByText || triedFirst(e) })
	}
	return rival
}

// follows reports whether e is tried before the guard's route, however specific the guard's route is. That
// happens on a router that tries routes in order, and on one that reaches the guard's route only through a
// mount.
func (g *Guard) follows(e *entry) bool {
	return 0 < e.turn && e.turn < g.turn ||
		slices.ContainsFunc(g.gateways, func(w gateway) bool { return w.losesTo(e) })
}

// blame returns the first wildcard in whose segment the rival differs.
func (g *Guard) blame(rival []rank) int {
	for i, s := range g.slots {
		if s.segment >= len(rival) || rival[s.segment] != g.ranks[s.segment] {
			return i
		}
	}
	return len(g.slots) - 1
}
