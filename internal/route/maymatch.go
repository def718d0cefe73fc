package route

import "strings"

// MayMatch reports whether any router could send a request with this decoded
// path to p. It errs towards yes: letter case and empty segments do not count.
func (p Pattern) MayMatch(path string) bool {
	pieces := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	for _, s := range p.segments {
		if len(s.parts) == 0 {
			continue
		}
		if last := s.parts[len(s.parts)-1].wildcard; last != nil && last.Multi {
			return true
		}
		if len(pieces) == 0 {
			return false
		}
		if matcher := s.matcher(); matcher != nil && !matcher.MatchString(pieces[0]) {
			return false
		}
		pieces = pieces[1:]
	}
	return len(pieces) == 0
}
