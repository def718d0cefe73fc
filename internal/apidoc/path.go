package apidoc

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

var (
	// A placeholder is {name}, whose regular expression may hold braces, or a segment such as :name.
	placeholder = regexp.MustCompile(`\{(?:[^{}]|\{[^{}]*\})*\}|/:[A-Za-z_][\w-]*`)
	// Text that package route would read as a wildcard.
	literalText = strings.NewReplacer("*", "%2A", "/:", `/\:`)
	// A gRPC gateway's resource name, as a template or as a pattern: shelves/*/books/*.
	resourceName = regexp.MustCompile(`^(?:[A-Za-z][\w-]*|\*)(?:/(?:[A-Za-z][\w-]*|\*))*(?:/\*\*)?$`)
	patternStars = strings.NewReplacer("[^/]+", "*", ".+", "**")
)

// template returns the operation's path as package route reads it, a Param for
// each wildcard, and the query that some documents put in a path.
func (op *Operation) template(basePath string, declared []parameter) (string, []tool.Param, url.Values) {
	path, query := splitPath(strings.TrimSpace(op.Path))
	path = strings.TrimSuffix("/"+strings.Trim(strings.TrimSpace(basePath), "/"), "/") + "/" +
		strings.TrimPrefix(path, "/")

	var b strings.Builder
	var params []tool.Param
	wildcard := func(name string, p tool.Param, multi bool) {
		name = cmp.Or(strings.Map(func(r rune) rune {
			if strings.ContainsRune("{}/:", r) {
				return '_'
			}
			return r
		}, strings.TrimRight(name, ".$")), "value")
		p.Name, p.In, p.Required = name, tool.InPath, true
		for i := 2; slices.ContainsFunc(params, func(o tool.Param) bool { return o.Name == p.Name }); i++ {
			p.Name = name + "_" + strconv.Itoa(i)
		}
		params = append(params, p)
		if b.WriteString("{" + p.Name); multi {
			b.WriteString("...")
		}
		b.WriteString("}")
	}

	end := 0
	for _, span := range placeholder.FindAllStringIndex(path, -1) {
		text, last := path[span[0]:span[1]], span[1] == len(path)
		name, form, multi := placeholderName(text, declared)
		p := findPathParameter(declared, name)
		if text[0] == '/' {
			if p == nil {
				continue // only a declared parameter shows that the colon is not text
			}
			span[0]++
		}
		b.WriteString(literalText.Replace(path[end:span[0]]))
		end = span[1]

		param := tool.Param{Schema: &schema.Schema{Types: schema.String}}
		if p != nil {
			param = op.doc.param(*p)
			multi = multi || p.Get("x-ms-skip-url-encoding").True()
			param.Slashes = op.doc.slashes(*p)
			// Outside a gateway's document, the pattern .+ only means "not empty".
			pattern := strings.Trim(op.doc.cleaner.Flat(param.Schema).Pattern, "^$")
			if pattern != ".+" || op.fromGateway() {
				form = cmp.Or(form, patternStars.Replace(pattern))
			}
		}
		if !strings.Contains(form, "/") || !resourceName.MatchString(form) {
			multi = multi || form == "**"
			if multi && param.Slashes != route.SlashesRefused {
				param.Slashes = route.SlashesSegments
			}
			wildcard(name, param, last && (multi || p != nil && p.Get("x-multi-segment").True()))
			continue
		}
		// Each variable segment of a resource name is an argument, so no value needs a slash.
		collection := name
		for i, segment := range strings.Split(form, "/") {
			if i > 0 {
				b.WriteString("/")
			}
			if segment[0] != '*' {
				collection = segment
				b.WriteString(segment)
				continue
			}
			about := "The part of " + name + " that follows " + collection + "/."
			wildcard(collection+"Id", tool.Param{Schema: &schema.Schema{Types: schema.String, Description: about}},
				last && segment == "**")
		}
	}
	b.WriteString(literalText.Replace(path[end:]))
	return b.String(), params, query
}

// fromGateway reports whether the operation fails as a gRPC gateway's do.
func (op *Operation) fromGateway() bool {
	return strings.HasSuffix(op.node.Get("responses").Get("default").Get("schema").Get("$ref").Str(), "rpcStatus")
}

var queryTemplate = regexp.MustCompile(`\{[?&][^{}]*\}`)

// splitPath removes a query or fragment, which documents use to tell apart
// operations that share a path.
func splitPath(key string) (string, url.Values) {
	key = queryTemplate.ReplaceAllString(key, "")
	depth := 0
	end := strings.IndexFunc(key, func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth--
		}
		return depth <= 0 && (r == '?' || r == '#')
	})
	if end < 0 {
		return key, nil
	}
	rest, _, _ := strings.Cut(key[end:], "#")
	query, _ := url.ParseQuery(strings.TrimPrefix(rest, "?")) // what can be read of it is kept
	return key[:end], query
}

// placeholderName reads {id}, {id:type}, {+path}, {path+}, {*path}, {path...},
// {name=shelves/*} and /:id.
func placeholderName(text string, declared []parameter) (name, form string, multi bool) {
	if text[0] == '/' {
		return text[2:], "", false
	}
	whole := strings.TrimSpace(text[1 : len(text)-1])
	name = whole
	if findPathParameter(declared, whole) == nil {
		if i := strings.IndexAny(whole, ":="); i > 0 {
			name = whole[:i]
			if whole[i] == '=' {
				form = whole[i+1:]
			}
		}
	}
	bare := strings.Trim(strings.TrimSuffix(name, "..."), "+*")
	return strings.Trim(bare, "{}?"), form, bare != name
}

func findPathParameter(declared []parameter, name string) *parameter {
	var near *parameter
	for i, p := range declared {
		if p.in == "path" && p.name == name {
			return &declared[i]
		}
		if p.in == "path" && strings.EqualFold(strings.Trim(p.name, "+*"), name) {
			near = &declared[i]
		}
	}
	return near
}
