package tool

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/text"
)

const maxName = 64

var (
	toolName    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)
	notArgument = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
)

// IsName reports whether every major client accepts name for a tool.
func IsName(name string) bool { return toolName.MatchString(name) }

// IsArgumentName reports whether every major client accepts name for an argument.
func IsArgumentName(name string) bool {
	return name != "" && len(name) <= maxName && !notArgument.MatchString(name)
}

// NameArguments sets each Param's Arg: its Name if that is legal and free, and
// otherwise an alias. The body keeps its name, and then the path comes first.
func NameArguments(params []Param) {
	taken := map[string]bool{}
	for i := range params {
		params[i].Arg = ""
	}
	for _, in := range []Location{InBody, InPath, InQuery, InHeader, InCookie, InFunc} {
		for i, p := range params {
			if in == InBody {
				p.Name = BodyArg
			}
			if p.In == in && IsArgumentName(p.Name) && !taken[p.Name] {
				params[i].Arg, taken[p.Name] = p.Name, true
			}
		}
	}
	alias(params, taken)
}

// alias gives each Param that has no Arg a legal one that is not taken.
func alias(params []Param, taken map[string]bool) {
	for i, p := range params {
		if p.Arg != "" {
			continue
		}
		base := cmp.Or(strings.Trim(notArgument.ReplaceAllString(p.Name, "_"), "_"), string(p.In))
		alias := base[:min(len(base), maxName)]
		for n := 1; taken[alias]; n++ {
			suffix := "_" + string(p.In)
			if n > 1 {
				suffix += strconv.Itoa(n)
			}
			alias = base[:min(len(base), maxName-len(suffix))] + suffix
		}
		params[i].Arg, taken[alias] = alias, true
	}
}

// IsPageSize reports whether an argument of this name usually says how many
// records a page holds. Names with other common meanings, such as size and
// count, are left to a tag.
func IsPageSize(name string) bool {
	return slices.Contains([]string{
		"limit", "pagesize", "perpage", "pagelimit", "pagelen", "maxresults", "maxitems", "maxrecords",
		"maxpagesize", "itemsperpage", "resultsperpage", "top", "take",
	}, text.Fold(name))
}

var credentialHeader = regexp.MustCompile(`(authorization|authentication|cookie2?|` +
	`(api|access|auth|secret|subscription|application|functions|master|license|private)key|` +
	`(api|access|auth|bearer|id|refresh|session|security|private|personal|user|vault|csrf|xsrf|jwt)token|` +
	`^x?(token|auth|jwt|session|sessionid)|secret|password|jwtassertion)$`)

// IsCredentialHeader reports whether a header of this name carries a credential.
func IsCredentialHeader(name string) bool {
	return credentialHeader.MatchString(text.Fold(name))
}
