package route

import (
	"fmt"
	"slices"
	"strings"
)

// Guard fills in one route's path. It is safe for concurrent use.
type Guard struct {
	table  *Table
	method string
	ranks  []rank
	slots  []slot
	suffix string // the text after the last wildcard
	turn   int    // as for an entry

	gateways []gateway
	probes   []probe
	ordinary string // the path for values that no route spells out
}

// A slot is a wildcard and its surroundings.
type slot struct {
	*Wildcard
	before      string // the text since the last wildcard
	segment     int
	left, right string // the text that parts it from another wildcard of its segment
	stop        string // the byte at which chi ends it, if not a slash
}

// Refusal says why the value of one wildcard was refused.
type Refusal struct {
	Wildcard int    // an index into Pattern.Wildcards
	Reason   string // reads on from the value's name
}

// Guard returns the guard of the route with this method and pattern.
func (t *Table) Guard(method string, p Pattern) *Guard {
	if t == nil {
		t = &Table{}
	}
	g := &Guard{table: t, method: strings.ToUpper(method)}
	p = t.served(g.method, p)
	g.ranks, g.ordinary, g.gateways = p.ranks(), p.ordinary(), t.gateways(g.method, p)
	for _, m := range t.muxes {
		g.probes = append(g.probes, probe{m, m.reached(g.method, t.host, g.ordinary)})
	}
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

// Path returns the path with one value for each wildcard, or why it cannot. The
// path is for url.URL.Path, with RawPath left empty: chi and echo would hand a
// RawPath's escapes to the handler. host is the request's Host header.
func (g *Guard) Path(values []Value, host string) (string, []Refusal) {
	if len(g.slots) == 0 {
		return g.suffix, nil
	}
	var refusals []Refusal
	fragile := false
	for i := range g.slots {
		s, v := &g.slots[i], values[i]
		reason := v.refusal(s.Wildcard)
		if reason == "" {
			reason = s.spills(v.Text)
		}
		if reason != "" {
			refusals = append(refusals, Refusal{i, reason})
		}
		fragile = fragile || s.stop != "" && strings.Contains(v.Text, s.stop)
	}
	if refusals != nil {
		return "", refusals
	}

	path := g.join(values)
	rival := g.rival(path, func(c contest) bool {
		// Where chi would cut a value short and miss the tool's route, even a
		// weaker route gets the request.
		return c == winsByText || c == mayWin || c == loses && fragile
	})
	if rival == nil {
		rival = g.lenientRival(values)
	}
	if rival != nil {
		return "", strayed(g.blame(rival.ranks), strings.TrimSpace(rival.method+" "+rival.pattern.text))
	}
	if name := g.muxRival(host, path); name != "" {
		p, _ := parseMuxPattern(name)
		return "", strayed(g.blame(p.ranks()), name)
	}
	return path, nil
}

func strayed(wildcard int, rival string) []Refusal {
	return []Refusal{{wildcard, "cannot take this value: the path would match another route, " + rival}}
}

// spills refuses a value that some router would share out differently between
// the wildcards of a segment: chi cuts at the first separator, others at the last.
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

func (g *Guard) join(values []Value) string {
	size := len(g.suffix)
	for i := range g.slots {
		size += len(g.slots[i].before) + len(values[i].Text)
	}
	var b strings.Builder
	b.Grow(size)
	for i := range g.slots {
		b.WriteString(g.slots[i].before)
		b.WriteString(values[i].Text)
	}
	b.WriteString(g.suffix)
	return b.String()
}

func (g *Guard) rival(path string, want func(contest) bool) *entry {
	return g.table.root.find(strings.TrimSuffix(path, "/"), func(e *entry) bool {
		return e.serves(g.method) && (want(compare(g.ranks, e.ranks)) || narrows(g.ranks, e.ranks) && g.follows(e))
	})
}

// follows reports whether e is tried before the guard's route, however specific that is: on a router that goes by
// order, or on one that only mounts the route's own.
func (g *Guard) follows(e *entry) bool {
	return 0 < e.turn && e.turn < g.turn || slices.ContainsFunc(g.gateways, func(w gateway) bool { return w.losesTo(e) })
}

// lenientRival looks for a route that spells out what the values become on a
// server that decodes, trims or drops a part of them.
func (g *Guard) lenientRival(values []Value) *entry {
	byText := func(c contest) bool { return c == winsByText }
	var stack [4]Value
	read := append(stack[:0], values...)
	for i, v := range values {
		read[i].Text = v.lenient()
	}
	if !slices.Equal(read, values) {
		if e := g.rival(g.join(read), byText); e != nil {
			return e
		}
	}
	last := &read[len(read)-1]
	if stem := withoutExtension(last.Text); stem != last.Text && g.suffix == "" {
		last.Text = stem
		return g.rival(g.join(read), byText)
	}
	return nil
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
