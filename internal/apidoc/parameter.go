package apidoc

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// parameter is a parameter object, with its references followed.
type parameter struct {
	*node
	name        string
	in          string // in lower case
	description string // given beside a $ref
	entry       *node  // what the list of parameters holds, which may be a $ref
}

// maxParameters is far more arguments than fit in an advertised schema.
const maxParameters = 2000

// parameters returns those of the path and the operation, whose own replace the
// path's. It returns those that it can read even with an error.
func (op *Operation) parameters() (all []parameter, err error) {
	at := map[[2]string]int{}
	for _, holder := range []*node{op.item, op.node} {
		if holder == nil {
			continue
		}
		list, broken := op.doc.follow(holder.Get("parameters"))
		if broken != nil {
			err = fmt.Errorf("parameters: %w", broken)
		}
		for entry := range list.Elements() {
			n, broken := op.doc.follow(entry)
			if broken != nil {
				err = fmt.Errorf("a parameter cannot be read: %w", broken)
				continue
			}
			p := parameter{node: n, entry: entry, name: strings.TrimSpace(n.Get("name").Str()),
				in: strings.ToLower(strings.TrimSpace(n.Get("in").Str()))}
			if n != entry {
				p.description = entry.Get("description").Str()
			}
			key := [2]string{p.in, p.name}
			if p.in == "header" {
				key[1] = strings.ToLower(p.name)
			}
			if i, ok := at[key]; ok {
				all[i] = p
			} else {
				at[key], all = len(all), append(all, p)
			}
		}
	}
	if len(all) > maxParameters {
		return all[:maxParameters], fmt.Errorf("it has over %d parameters", maxParameters)
	}
	return all, err
}

// managedHeader matches those that the request builder, the transport or a proxy
// sets, and those that would turn a read into a write or send it elsewhere.
var managedHeader = regexp.MustCompile(`^(accept(-encoding)?|content-(type|length)|host|connection|` +
	`transfer-encoding|te|trailer|upgrade|expect|keep-alive|forwarded|x-forwarded-.*|x-real-ip|` +
	`x-http-method(-override)?|x-method-override|x-(original|rewrite)-url)$`)

// arguments returns the query, header and cookie parameters. literal is the query in the path's key.
func (op *Operation) arguments(declared []parameter, literal url.Values) ([]tool.Param, error) {
	d := op.doc
	var params []tool.Param
	for _, p := range declared {
		lower := strings.ToLower(p.name)
		inKey := literal.Has(p.name) && strings.HasPrefix(literal.Get(p.name), "{")
		if p.in == "path" && inKey || p.in == "formdata" && !op.takesForm() {
			p.in = "query"
		}
		sentElsewhere := p.in == "path" || p.in == "body" || p.in == "formdata"
		managed := p.in == "header" && (managedHeader.MatchString(lower) || tool.IsCredentialHeader(p.name))
		fixedByKey := p.in == "query" && p.name != "" && !inKey && literal.Get(p.name) != ""
		if sentElsewhere || managed || fixedByKey || d.isSecret(p.name, p.in) {
			continue
		}
		switch {
		case p.in == "querystring":
			members, err := d.queryString(p)
			if err != nil {
				return nil, err
			}
			params = append(params, members...)
		case p.in == "cookie" && tool.IsCredentialCookie(p.name):
			d.flaw(p.node, "a tool call carries no cookie that may be a credential, so this parameter is left out")
		case p.name == "" || p.in != "query" && p.in != "header" && p.in != "cookie":
			// Without it, a write could act on every record.
			if p.name != "" && p.Get("required").True() && op.takesForm() {
				return nil, fmt.Errorf(`the required parameter %q has no valid "in"`, p.name)
			}
			d.flaw(p.node, `a parameter needs a "name" and a valid "in", so this one is left out`)
		case p.in != "query" && !sendable(p):
			d.flaw(p.node, "HTTP cannot carry a "+p.in+" of this name, so it is left out")
		default:
			params = append(params, d.gatewayMap(d.param(p), declared))
			if p.in == "query" && literal.Has(p.name) {
				params[len(params)-1].Required = params[len(params)-1].Required || !inKey
				delete(literal, p.name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(literal)) {
		if name == "" || d.isSecret(name, "query") {
			continue
		}
		p := tool.Param{Name: name, In: tool.InQuery, Required: true, Schema: &schema.Schema{Types: schema.String}}
		if value := literal.Get(name); !strings.HasPrefix(value, "{") {
			p.Fixed = jsontree.AppendString(nil, value)
		}
		params = append(params, p)
	}
	for i := range params {
		d.sendDefault(&params[i])
	}
	return params, nil
}

// sendable reports whether a tool may have an argument for the header or cookie.
func sendable(p parameter) bool {
	return tool.CheckRequest(&tool.Tool{Method: "GET", Path: "/",
		Params: []tool.Param{{In: tool.Location(p.in), Name: p.name}}}) == nil
}

func (d *Document) param(p parameter) tool.Param {
	param := tool.Param{Name: p.name, In: tool.Location(p.in), Required: p.Get("required").True(),
		Encoding: d.encoding(p.node, p.in)}
	param.PageSize = p.in == "query" && tool.IsPageSize(p.name)
	source := p.Get("schema")
	for media := range p.Get("content").Members() {
		source = d.lookup(media).Get("schema")
		if isJSON(media.Name) {
			param.MediaType = "application/json"
		}
		break
	}
	if d.params[p.node] == nil {
		s := d.reader.Read(cmp.Or(source, p.node)) // in Swagger 2.0 a parameter is its own schema
		d.params[p.node] = &schema.Schema{
			AllOf:       []*schema.Schema{s},
			Description: strings.TrimSpace(p.Get("description").Str()),
			Deprecated:  p.Get("deprecated").True(),
		}
		if flat := d.cleaner.Flat(s); flat.Types == 0 && flat.AnyOf == nil && param.MediaType == "" && source == nil {
			d.params[p.node].Types = schema.String
		}
	}
	param.Schema = described(d.params[p.node], p.description)
	return param
}

func described(s *schema.Schema, description string) *schema.Schema {
	description = strings.TrimSpace(description)
	if description == "" {
		return s
	}
	return &schema.Schema{AllOf: []*schema.Schema{s}, Description: description}
}

var (
	collectionStyles = map[string]tool.Style{"ssv": tool.SpaceDelimited, "pipes": tool.PipeDelimited,
		"tsv": tool.TabDelimited}
	styles = map[string][]tool.Style{
		"path":   {tool.Simple, tool.Label, tool.Matrix},
		"header": {tool.Simple},
		"cookie": {tool.Form, tool.CookieStyle},
	}
	formStyles = []tool.Style{tool.Form, tool.SpaceDelimited, tool.PipeDelimited, tool.DeepObject}
)

// encoding reads how a parameter or a member of a form is written.
func (d *Document) encoding(n *node, in string) tool.Encoding {
	allowed, ok := styles[in]
	if !ok {
		allowed = formStyles
	}
	e := tool.Encoding{Style: allowed[0]}
	if format := n.Get("collectionFormat").Str(); d.swagger || format != "" {
		e.Style = cmp.Or(collectionStyles[format], e.Style)
		e.Explode = e.Style == tool.Form && (format == "multi" || n.Get("type").Str() != "array")
		for items := n.Get("items"); items.Get("type").Str() == "array"; items = items.Get("items") {
			e.Nested = append(e.Nested, collectionStyles[items.Get("collectionFormat").Str()])
		}
		return e
	}
	e.AllowReserved = n.Get("allowReserved").True()
	if style := tool.Style(n.Get("style").Str()); slices.Contains(allowed, style) {
		e.Style = style
	} else if style != "" {
		d.flaw(n.Get("style"), fmt.Sprintf("%q is no style for this place, so %s is used", style, e.Style))
	}
	e.Explode = e.Style == tool.Form || e.Style == tool.DeepObject || e.Style == tool.CookieStyle
	if n.Get("explode") != nil {
		e.Explode = n.Get("explode").True() || e.Style == tool.DeepObject
	}
	return e
}
