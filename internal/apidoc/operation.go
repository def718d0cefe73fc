package apidoc

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// Operation is one operation of a document.
type Operation struct {
	ID, Method, Path string // Path is as the document has it
	Summary          string
	Tags             []string
	Deprecated       bool
	Pointer          string
	// Err, if set, says why the operation cannot be read. If Method is empty, the error applies to
	// the whole of Path.
	Err error

	doc        *Document
	item, node *node
}

var (
	methods    = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace", "query"}
	methodName = regexp.MustCompile(`^[A-Z][A-Z-]*$`)
)

// Operations returns every operation, in the order of the document.
func (d *Document) Operations() []*Operation {
	var all []*Operation
	for _, section := range []string{"paths", "x-ms-paths"} {
		paths, err := d.follow(d.root.Get(section))
		if err != nil {
			all = append(all, &Operation{Pointer: jsontree.Pointer(section), Err: err})
		}
		for entry := range paths.Members() {
			if !strings.HasPrefix(entry.Name, "x-") {
				all = d.appendItem(all, entry, jsontree.Pointer(section, entry.Name))
			}
		}
	}
	return all
}

func (d *Document) appendItem(all []*Operation, entry *node, pointer string) []*Operation {
	item, err := d.extended(entry)
	if err != nil {
		all, item = append(all, &Operation{Path: entry.Name, Pointer: pointer, Err: err}), entry
	}
	d.noteRepeat(entry)
	add := func(n *node, method string, path ...string) {
		op := &Operation{Method: method, Path: entry.Name, Pointer: pointer + jsontree.Pointer(path...), doc: d,
			item: item}
		op.node, op.Err = d.extended(n)
		if !methodName.MatchString(method) {
			op.Err = fmt.Errorf("%q is not an HTTP method that a tool can use", n.Name)
		}
		d.noteRepeat(n)
		op.ID = strings.TrimSpace(op.node.Get("operationId").Str())
		op.Summary = strings.TrimSpace(op.node.Get("summary").Str())
		op.Tags = texts(op.node.Get("tags"))
		op.Deprecated = op.node.Get("deprecated").True()
		all = append(all, op)
	}
	for n := range item.Members() {
		if slices.Contains(methods, strings.ToLower(n.Name)) {
			add(n, strings.ToUpper(n.Name), n.Name)
		}
	}
	for n := range item.Get("additionalOperations").Members() {
		add(n, strings.ToUpper(n.Name), "additionalOperations", n.Name)
	}
	return all
}

// noteRepeat reports a path or a method whose second entry hides operations.
func (d *Document) noteRepeat(n *node) {
	if n.Repeated {
		d.flaw(n, "this key is written twice, and only the last counts: merge the two")
	}
}

// Extensions returns the JSON of each extension of that name, in any letter
// case: first the path's, then the operation's.
func (op *Operation) Extensions(name string) (all [][]byte) {
	for _, holder := range []*node{op.item, op.node} {
		for n := range holder.Members() {
			if strings.EqualFold(n.Name, name) {
				all = append(all, n.AppendCompact(nil))
			}
		}
	}
	return all
}

var variable = regexp.MustCompile(`\{+[^{}]*\}+`)

// BasePath returns the path that the operation is served under: that of its first server, or else the
// document's. If moved is not empty, it replaces the document's base path. An operation's own server path is
// moved with it where the two are clearly related.
func (op *Operation) BasePath(moved string) string {
	if op.doc == nil {
		return moved
	}
	if op.doc.swagger {
		return cmp.Or(moved, op.doc.root.Get("basePath").Str())
	}
	own := firstServerPath(op.node, op.item, op.doc.root)
	if moved == "" {
		return own
	}
	clean := func(path string) string { return strings.TrimSuffix("/"+strings.Trim(path, "/"), "/") }
	own, moved = clean(own), clean(moved)
	main := clean(firstServerPath(op.doc.root))
	if main == "" && strings.HasSuffix(moved, own) { // it names the operation's server: there is no other
		return moved
	}
	if rest, below := strings.CutPrefix(own+"/", main+"/"); below {
		return moved + clean(rest)
	}
	if prefix, mounted := strings.CutSuffix(moved, main); mounted {
		return prefix + own
	}
	return own
}

// firstServerPath returns the path of the first server that one of the holders lists.
func firstServerPath(holders ...*node) string {
	for _, holder := range holders {
		for server := range holder.Get("servers").Elements() {
			template := cmp.Or(server.Get("url").Str(), server.Str())
			return serverPath(variable.ReplaceAllStringFunc(template, func(v string) string {
				if value := server.Get("variables").Get(strings.Trim(v, "{}")).Get("default"); value != nil {
					return value.Text
				}
				return v
			}))
		}
	}
	return ""
}

// serverPath cuts the URL by hand, since real ones have placeholders that net/url refuses.
func serverPath(server string) string {
	server, _, _ = strings.Cut(strings.TrimSpace(server), "?")
	server, _, _ = strings.Cut(server, "#")
	first, rest, _ := strings.Cut(server, "/")
	if strings.HasPrefix(rest, "/") && (first == "" || strings.HasSuffix(first, ":")) { // scheme://host/path
		_, path, _ := strings.Cut(rest[1:], "/")
		return path
	}
	if first == "localhost" || strings.ContainsAny(first, ".:{") { // host/path or ./path
		return rest
	}
	return server
}

// Tool describes the operation, served under basePath. It leaves the name, the
// toolset and the names of the arguments to its caller.
func (op *Operation) Tool(basePath string) (*tool.Tool, error) {
	if op.Err != nil {
		return nil, op.Err
	}
	declared, err := op.parameters()
	if err := cmp.Or(err, checkMarks(declared)); err != nil {
		return nil, err
	}
	t := &tool.Tool{Method: op.Method, Hints: tool.DefaultHints(op.Method), Description: op.description(),
		Documented: true, Output: op.replies()}
	const maxTitle = 120
	title, _, _ := strings.Cut(op.Summary, "\n")
	t.Title = text.Clip(strings.TrimSpace(title), maxTitle)

	var literal url.Values
	t.Path, t.Params, literal = op.template(basePath, declared)
	for i := range t.Params {
		op.doc.sendDefault(&t.Params[i])
	}
	arguments, err := op.arguments(declared, literal)
	if err != nil {
		return nil, err
	}
	body, err := op.body(declared)
	t.Params, t.Hidden = slices.Concat(t.Params, arguments, body), op.doc.querySecrets()
	t.BodyOnRead = body != nil && !op.takesForm() // the document says that the API reads it
	return t, err
}

// Route returns the route that the operation is served at, whether or not it can be a tool.
func (op *Operation) Route(basePath string) tool.Route {
	declared, _ := op.parameters() // those that can be read are enough
	path, params, _ := op.template(basePath, declared)
	return tool.Route{Method: op.Method, Path: path, Notes: op.doc.notes(params)}
}

func (op *Operation) description() string {
	summary, words := op.Summary, strings.TrimSpace(op.node.Get("description").Str())
	if summary == "" && words == "" {
		summary = strings.TrimSpace(op.item.Get("summary").Str())
		words = strings.TrimSpace(op.item.Get("description").Str())
	}
	rest, repeats := strings.CutPrefix(words, strings.TrimSuffix(summary, "."))
	if !repeats || rest != "" && !strings.ContainsAny(rest[:1], ".\n") {
		words = strings.TrimSpace(summary + "\n\n" + words)
	}
	words = cmp.Or(words, op.Method+" "+op.Path)
	note := ""
	if op.Deprecated {
		note = "\n\nDeprecated."
	}
	return text.Clip(words, tool.MaxDescription-len(note)) + note
}
