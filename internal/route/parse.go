package route

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Parse reads a path template. It understands {id}, {id:regexp}, {rest...} and
// {$}; :id and *rest at the start of a segment; a final *; and several
// wildcards in one segment, as in {name}.{ext}. Any other colon is text, as is \:.
func Parse(path string) (Pattern, error) {
	p, err := parse(path)
	if err != nil {
		return Pattern{}, fmt.Errorf("path %q: %w", path, err)
	}
	for i, w := range p.wildcards {
		if slices.ContainsFunc(p.wildcards[:i], func(o Wildcard) bool { return o.Name == w.Name }) {
			return Pattern{}, fmt.Errorf("path %q: two wildcards are named %q; rename one", path, w.Name)
		}
	}
	return p, nil
}

// parse lets wildcards share a name, as a router's own routes may.
func parse(path string) (Pattern, error) {
	p := Pattern{text: path}
	if !strings.HasPrefix(path, "/") {
		return p, errors.New("it must start with a slash")
	}
	if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
		return p, errors.New("it must be text, with no control character")
	}
	rest := path
	if strings.HasSuffix(rest, "/{$}") {
		rest, p.anchored = strings.TrimSuffix(rest, "{$}"), true
	}
	for rest != "" {
		rest = rest[1:]
		var s segment
		for rest != "" && rest[0] != '/' {
			next, after, err := parsePart(rest, len(s.parts) == 0)
			if err != nil {
				return p, err
			}
			if w := next.wildcard; w != nil {
				if w.Multi && after != "" {
					return p, fmt.Errorf("wildcard %q takes the rest of the path, so it must come last", w.Name)
				}
				p.wildcards = append(p.wildcards, *w)
			}
			s.parts, rest = append(s.parts, next), after
		}
		if len(s.parts) == 1 && isDots(s.parts[0].text) {
			return p, errors.New(`it must have no "." or ".." segment`)
		}
		p.segments = append(p.segments, s)
	}
	return p, nil
}

func isDots(s string) bool { return s == "." || s == ".." }

// parsePart reads one part from the start of s.
func parsePart(s string, first bool) (p part, rest string, err error) {
	switch {
	case s[0] == '{':
		return parseBraces(s)
	case s == "*":
		return part{wildcard: &Wildcard{Name: "*", Multi: true}}, "", nil
	case first && (s[0] == ':' || s[0] == '*'):
		end := indexOrEnd(s, `/\`)
		w := &Wildcard{Name: s[1:end], Multi: s[0] == '*'}
		if w.Multi && w.Name == "" {
			w.Name = "*"
		}
		return part{wildcard: w}, s[end:], checkName(w.Name)
	}
	end := indexOrEnd(s, "/{")
	if end == len(s) && s[end-1] == '*' {
		end--
	}
	if i := strings.IndexAny(s[:end], "}?#"); i >= 0 {
		return p, "", fmt.Errorf("%q has no place in a path; remove it or percent-encode it", s[i])
	}
	text := strings.ReplaceAll(s[:end], `\:`, ":")
	if plain, err := url.PathUnescape(text); err == nil { // ServeMux, too, keeps a lone % as text
		text = plain
	}
	if strings.Contains(text, "/") || !utf8.ValidString(text) {
		return p, "", errors.New("routers disagree about an escape that is a slash or is not text; remove it")
	}
	return part{text: text}, s[end:], nil
}

// parseBraces counts braces, as chi does, because a regexp may hold them.
func parseBraces(s string) (p part, rest string, err error) {
	depth, end := 0, -1
	for i := 0; i < len(s) && end < 0; i++ {
		switch s[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				end = i
			}
		}
	}
	if end < 0 {
		return p, "", errors.New(`a "{" is never closed`)
	}
	w := &Wildcard{}
	w.Name, w.Regexp, _ = strings.Cut(s[1:end], ":")
	if w.Regexp == "" {
		w.Name, w.Multi = strings.CutSuffix(w.Name, "...")
		return part{wildcard: w}, s[end+1:], checkName(w.Name)
	}
	w.whole, err = regexp.Compile("^(?:" + w.Regexp + ")$")
	if err != nil {
		return p, "", fmt.Errorf("wildcard %q: %w", w.Name, err)
	}
	return part{wildcard: w}, s[end+1:], checkName(w.Name)
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("a wildcard has no name; write it as {id}")
	case name == "$":
		return errors.New("{$} must be the whole of the last segment")
	case strings.ContainsAny(name, "{}/"):
		return fmt.Errorf("%q is not a wildcard's name", name)
	}
	return nil
}

func indexOrEnd(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return i
	}
	return len(s)
}

// Split reads "[METHOD ][HOST]/PATH". HOST is dropped, because a call's Host
// header comes from the public URL. A method alone stands for a sub-router's
// own path.
func Split(pattern string) (method, path string) {
	path = strings.TrimSpace(pattern)
	if i := strings.IndexAny(path, " \t/"); i < 0 {
		return path, ""
	} else if path[i] != '/' {
		method, path = path[:i], strings.TrimSpace(path[i:])
	}
	if host, _, ok := strings.Cut(path, "/"); ok && (host == "localhost" || strings.Contains(host, ".")) {
		path = path[len(host):]
	}
	return method, path
}
