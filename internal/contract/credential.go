package contract

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var (
	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	wildcard  = regexp.MustCompile(`\{[^/]*\}|/[:*][^/]*`)
	nonWord   = regexp.MustCompile(`[^a-z0-9]+`)

	credentialWords = regexp.MustCompile(`\b(tokens?|credentials?|jwt|log ?in|sign ?in|authenticate|` +
		`impersonat(e|ion)|(api|access|secret|private|account|deploy|signing) ?keys?|` +
		`client secrets?|app passwords?|(rotate|regenerate|reset) (\w+ )?(secrets?|keys?|password))\b`)
	harmlessVerbs = regexp.MustCompile(`\b(delete|remove|revoke|disable|check|verify|validate|` +
		`introspect|count|list|search)\b`)
	secretMember = regexp.MustCompile(`^((access|refresh|id|auth|api|session|bearer) ?token|` +
		`(api|secret|private|secret access) ?key|client ?secret|password)$`)
)

func spaced(s string) string {
	return strings.TrimSpace(nonWord.ReplaceAllString(strings.ToLower(camelHump.ReplaceAllString(s, "$1 $2")), " "))
}

// Credentials warns of a tool that looks as if it hands out a credential, which
// would outlive the connection and escape its limits.
func (f *Findings) Credentials(name, method, path string, readOnly bool, output []byte) {
	const advice = "a credential that reaches the model outlives the connection and escapes its limits, so do not " +
		"expose the tool"
	for _, member := range members(output) {
		if w := spaced(member); secretMember.MatchString(w) || !readOnly && (w == "token" || w == "secret") {
			f.Warnf("issues-credential", nil, "its result has a member %q; %s", member, advice)
			return
		}
	}
	literal := strings.TrimRight(wildcard.ReplaceAllString(path, ""), "/")
	resource := spaced(literal[strings.LastIndexByte(literal, '/')+1:])
	subject := spaced(name) + " / " + resource
	creates := !readOnly && (method == http.MethodPost || method == http.MethodPut || method == "")
	if creates && (credentialWords.MatchString(subject) || resource == "keys") && !harmlessVerbs.MatchString(subject) {
		f.Warnf("issues-credential", nil, "it looks as if it issues a credential; %s", advice)
	}
}

// members returns the member names of the record that an output schema
// describes. The record is the result itself, or its "result" or "data" member.
func members(output []byte) []string {
	var s object
	_ = json.Unmarshal(output, &s) // a broken schema has its own finding
	var names []string
	for s != nil {
		if items, ok := s["items"].(object); ok {
			s = items
		}
		properties, _ := s["properties"].(object)
		names = append(names, slices.Sorted(maps.Keys(properties))...)
		s, _ = properties["result"].(object)
		if s == nil {
			s, _ = properties["data"].(object)
		}
	}
	return names
}
