package tool

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/startup"
)

// MaxDescription is the longest description, in bytes, that every client shows whole.
const MaxDescription = 2048

// MaxTimeout is the longest time-out that a tool can have.
const MaxTimeout = 15 * time.Minute

var (
	toolsetName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)
	methodName  = regexp.MustCompile(`^[A-Z][A-Z-]*$`)
	headerName  = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
)

// Check makes every start-up check that concerns t alone.
func Check(t *Tool) error {
	p := checkText(t.Name, t.Description, t.Permissions)
	switch {
	case strings.EqualFold(t.Toolset, "all"):
		p.Addf(`the toolset name %q is how a connection asks for every toolset; choose another`, t.Toolset)
	case !toolsetName.MatchString(t.Toolset):
		p.Addf("the toolset name %q is illegal; use 1 to 64 letters, digits, _, . and -, starting with a letter or "+
			"digit", t.Toolset)
	}
	if t.Hints.ReadOnly && t.Hints.Destructive {
		p.Addf("it is both read-only and destructive; remove one of the two hints")
	}
	p.Add(t.Shaping.Check())
	if t.MaxResultChars < 0 {
		p.Addf("MaxResultChars is negative; leave it 0 for the server's cap")
	}
	if t.Timeout < 0 || t.Timeout > MaxTimeout {
		p.Addf("Timeout is %v; set it to at most %v, or leave it 0 for the server's", t.Timeout, MaxTimeout)
	}
	if t.Func == nil {
		p = append(p, CheckRequest(t))
	}
	seen := map[string]bool{}
	if body := t.Body(); body != nil && body.Flat {
		seen[body.Arg] = true
	}
	for _, a := range t.Arguments() {
		switch {
		case !IsArgumentName(a.Arg):
			p.Addf("the argument name %q is illegal; use 1 to 64 letters, digits, _, . and -", a.Arg)
		case seen[a.Arg]:
			p.Addf("two arguments are named %q; rename one", a.Arg)
		case a.Schema == nil:
			p.Addf("argument %q has no schema", a.Arg)
		}
		seen[a.Arg] = true
	}
	return p.Err()
}

// CheckRequest checks that the method, path and arguments of an API tool make a
// request.
func CheckRequest(t *Tool) error {
	var p startup.Faults
	if !methodName.MatchString(t.Method) {
		p.Addf(`the pattern has no upper-case method; write it as "GET %s"`, t.Path)
	}
	pattern, err := route.Parse(t.Path)
	if err != nil {
		p.Addf("the path %q is invalid: %w", t.Path, err)
		return p.Err()
	}
	wildcards := pattern.Wildcards()
	for _, w := range wildcards {
		if !slices.ContainsFunc(t.Params, func(a Param) bool { return a.In == InPath && a.Name == w.Name }) {
			p.Addf("the wildcard %q in %s has no field; add one to Input with the tag path:%q", w.Name, t.Path, w.Name)
		}
	}
	for _, a := range t.Params {
		switch {
		case a.In == InPath && !slices.ContainsFunc(wildcards, func(w route.Wildcard) bool { return w.Name == a.Name }):
			p.Addf("the path field %q has no wildcard in %s; add {%s} to the pattern, or remove the field",
				a.Name, t.Path, a.Name)
		case a.In == InBody && !t.BodyOnRead && (t.Method == http.MethodGet || t.Method == http.MethodHead):
			p.Addf("a %s request has no body; use query fields, or POST with the ReadOnly hint", t.Method)
		case a.In == InHeader && IsCredentialHeader(a.Name):
			p.Addf("the header %s carries a credential, so it cannot be an argument; remove it: a call already runs "+
				"as its caller", a.Name)
		case a.In == InCookie && IsCredentialCookie(a.Name):
			p.Addf("the cookie %s may carry a credential, so it cannot be an argument; remove it: a call already runs "+
				"as its caller", a.Name)
		case (a.In == InHeader || a.In == InCookie) && !headerName.MatchString(a.Name):
			p.Addf("%q is not a %s name; correct it", a.Name, a.In)
		}
	}
	return p.Err()
}

func checkText(name, description string, permissions []string) startup.Faults {
	var p startup.Faults
	if !IsName(name) {
		p.Addf("the name is missing or illegal; set Name to 1 to 64 letters, digits, _ and -, starting with a letter")
	}
	if strings.TrimSpace(description) == "" {
		p.Addf("it has no description; set Description to what it does and when to use it")
	}
	if slices.Contains(permissions, "") {
		p.Addf("one of its permissions is empty; name it or remove it")
	}
	return p
}

// CheckPrompt makes every start-up check that concerns p alone.
func CheckPrompt(p *Prompt) error { return checkText(p.Name, p.Description, p.Permissions).Err() }

// CheckSet finds the clashes in a set that is in order of name.
func CheckSet(set *Set) error {
	var p startup.Faults
	toolsets := map[string]string{}
	for i, t := range set.Tools {
		if i > 0 && t.Name != "" && t.Name == set.Tools[i-1].Name {
			p.Addf("%s: the name is used by both %s and %s; rename one", t.Label(), set.Tools[i-1].origin(), t.origin())
		}
		key := strings.ToLower(t.Toolset)
		if other, ok := toolsets[key]; ok && other != t.Toolset {
			p.Addf("%s: the toolsets %q and %q differ only in case, which a connection ignores; spell them alike",
				t.Label(), other, t.Toolset)
		} else {
			toolsets[key] = t.Toolset
		}
	}
	for i, prompt := range set.Prompts {
		if i > 0 && prompt.Name == set.Prompts[i-1].Name {
			p.Addf("prompt %q: the name is used twice; rename one", prompt.Name)
		}
	}
	return p.Err()
}

// Label names the tool in a start-up fault.
func (t *Tool) Label() string {
	if t.Name == "" {
		return "the tool for " + t.origin()
	}
	return fmt.Sprintf("tool %q", t.Name)
}

func (t *Tool) origin() string {
	if t.Func != nil {
		return "a function"
	}
	return strings.TrimSpace(t.Method + " " + t.Path)
}
