package route

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A reading is a path as some chain of proxies and routers sees it. Two control characters, which no value or
// template can hold, stand for text that has lost its usual meaning there.
const (
	innerSlash     = "\x00" // a slash that does not end its segment
	meantSemicolon = "\x01" // a semicolon in the route itself, so its server does not cut there
)

// Routed returns the paths by which a router may route u: decoded, and with each %2F left inside its segment.
func Routed(u *url.URL) []string {
	if u.RawPath == "" {
		return []string{u.Path}
	}
	return []string{u.Path, decodedOnce(u.RawPath, innerSlash)}
}

const maxReadings = 64

// readings returns every path that the sent one could turn into on its way. Each server on the way may decode
// it again, take an encoded slash for a real one, drop ";parameters" and trim spaces, and the last may merge
// slashes. It returns nil past maxReadings.
func readings(sent string, keepsFinalSlash bool) []string {
	all := []string{sent}
	add := func(path string) {
		if !slices.Contains(all, path) {
			all = append(all, path)
		}
	}
	for i := 0; i < len(all); i++ {
		if i == maxReadings {
			return nil
		}
		add(decodedOnce(all[i], innerSlash))
		add(strings.ReplaceAll(all[i], innerSlash, "/"))
		add(eachSegment(all[i], strings.TrimSpace))
		add(eachSegment(all[i], func(s string) string { return s[:indexOrEnd(s, ";")] }))
	}
	for _, path := range all { // those so far
		add(merged(path))
		if !keepsFinalSlash {
			add(strings.TrimSuffix(merged(path), "/"))
		}
	}
	for i, path := range all {
		all[i] = strings.ReplaceAll(path, meantSemicolon, ";")
	}
	return all
}

func eachSegment(path string, change func(string) string) string {
	segments := strings.Split(path, "/")
	for i, s := range segments {
		segments[i] = change(s)
	}
	return strings.Join(segments, "/")
}

var slashes = regexp.MustCompile(`//+`)

func merged(path string) string { return slashes.ReplaceAllLiteralString(path, "/") }

// firstReading returns the path as a router that splits before it decodes sees it.
func (g *Guard) firstReading(values []Value) string {
	meant := func(text string) string { return strings.ReplaceAll(text, ";", meantSemicolon) }
	return g.join(values, meant, func(v Value) string {
		text := v.Text
		if v.hidesSlash() {
			text = strings.ReplaceAll(text, "/", innerSlash)
		}
		if v.Matrix {
			return meant(text)
		}
		return text
	})
}

// checkReadings refuses the values if any reading of the path would reach another route.
func (g *Guard) checkReadings(raw string, values []Value, host string, fragile bool) []Refusal {
	culprit := slices.IndexFunc(values, Value.holdsSlash)
	for i := 0; culprit < 0; i++ {
		if !values[i].isPlain(g.slots[i].Wildcard) {
			culprit = i
		}
	}
	sent := g.firstReading(values)
	if len(sent) > maxUnusualPath {
		return []Refusal{{Wildcard: culprit, Reason: "takes the path past the limit of 8,192 bytes"}}
	}
	all := readings(sent, strings.HasSuffix(g.suffix, "/"))
	if all == nil {
		return []Refusal{{Wildcard: culprit, Reason: hiddenPath}}
	}
	if raw != "" { // chi and echo match this as it is
		all = append(all, raw)
	}
	for _, path := range all {
		if slices.ContainsFunc(strings.Split(path, "/"), isDots) {
			return []Refusal{{Wildcard: culprit, Reason: `must not make a segment of the path "." or ".."`}}
		}
		if !g.matches(path) {
			if e := g.strayRival(path); e != nil {
				return strayed(culprit, e.name())
			}
		} else if e := g.closeRival(path, fragile); e != nil {
			return strayed(g.blame(e.ranks), e.name())
		}
		if refusals := g.askMuxes(host, path, values, culprit); refusals != nil {
			return refusals
		}
	}
	for i := range values {
		if refusals := g.checkSpan(values, i); refusals != nil {
			return refusals
		}
	}
	return nil
}

// matches reports whether the guard's own route matches path.
func (g *Guard) matches(path string) bool {
	for _, s := range g.pattern.trimmed() {
		if path == "" {
			return false
		}
		end := 1 + indexOrEnd(path[1:], "/")
		if !s.matches(path[1:end]) {
			return false
		}
		path = path[end:]
	}
	return g.pattern.takesRest() || path == "" || path == "/"
}

// strayRival returns a route that would get a path which the guard's own route does not match.
func (g *Guard) strayRival(path string) *entry {
	other := func(e *entry) bool { return compare(g.ranks, e.ranks) != same && !g.liesUnder(e) }
	if e := g.find(path, other); e != nil {
		return e
	}
	return g.find(g.withoutFormat(path), other)
}

// liesUnder reports whether e is a mount or a fallback that matches the guard's route whatever its values are. A
// wildcard at the very place of the route's last one, as in /f/{path...} beside /f/{name}, is a route of its own.
func (g *Guard) liesUnder(e *entry) bool {
	if len(e.ranks) == 0 || !e.ranks[len(e.ranks)-1].multi ||
		g.find(g.ordinary, func(found *entry) bool { return found == e }) == nil {
		return false
	}
	return len(e.ranks) < len(g.ranks) || !e.pattern.takesRest() ||
		slices.ContainsFunc(g.gateways, func(w gateway) bool { return w.mount == e })
}

// checkSpan refuses a value whose slashes a router could divide differently from what was meant: between this
// wildcard and the next, or between another route's wildcard and that route's text.
func (g *Guard) checkSpan(values []Value, i int) []Refusal {
	if !values[i].holdsSlash() {
		return nil
	}
	with := func(text string) string {
		changed := slices.Clone(values)
		changed[i] = Value{Text: text}
		return g.firstReading(changed)
	}
	plain, _ := decoded(values[i].Text)
	plain = strings.Trim(merged(eachSegment(plain, bare)), "/")
	if i < len(values)-1 && strings.Contains(plain, "/") && g.matches(with(plain)) {
		return []Refusal{{Wildcard: i, Reason: "cannot take this value: a part of it could be read as the next value"}}
	}
	spans := func(e *entry) bool {
		return slices.Contains(e.spans, g.slots[i].segment) && compare(g.ranks, e.ranks) != same && !g.liesUnder(e)
	}
	for cut, n := len(plain), 0; n < g.table.depth; n++ {
		cut = strings.LastIndexByte(plain[:cut], '/')
		if cut < 0 {
			break
		}
		if e := g.find(with(strings.ReplaceAll(plain[:cut], "/", innerSlash)+plain[cut:]), spans); e != nil {
			return strayed(i, e.name())
		}
	}
	return nil
}

// formats are the extensions by which a client asks for a representation.
var formats = []string{"json", "xml", "html", "htm", "csv", "tsv", "txt", "text", "yaml", "yml", "js", "jsonp",
	"atom", "rss", "pdf", "ics", "xls", "xlsx", "zip"}

// withoutFormat is path as Rails, Spring and chi's URLFormat middleware route it. A read keeps an extension that is no
// format, as in the user name search.bot, unless the router is known to cut every one. A write never does, since Rails
// runs the action before it refuses the format.
func (g *Guard) withoutFormat(path string) string {
	dot := strings.LastIndexByte(path, '.')
	if g.suffix != "" || dot <= strings.LastIndexByte(path, '/')+1 {
		return path
	}
	isFormat := slices.ContainsFunc(formats, func(f string) bool { return strings.EqualFold(f, path[dot+1:]) })
	if isFormat || g.table.cutsExtensions || g.method != http.MethodGet && g.method != http.MethodHead {
		return path[:dot]
	}
	return path
}
