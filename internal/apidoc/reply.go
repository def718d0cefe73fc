package apidoc

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

const (
	maxReplyHeaders = 50
	maxStatusBytes  = 300 // of a status's description
)

// replies describes all that the operation declares of its replies.
func (op *Operation) replies() tool.Output {
	out, d := op.output(), op.doc
	for entry := range d.lookup(op.node.Get("responses")).Members() {
		if strings.HasPrefix(entry.Name, "x-") {
			continue
		}
		response := d.lookup(entry)
		out.Headers = d.appendHeaders(out.Headers, response)
		if out.Schema == nil && strings.HasPrefix(entry.Name, "2") {
			out.Schema = d.sequenceSchema(response)
		}
		words := strings.Join(strings.Fields(response.Get("description").Str()), " ")
		status, err := strconv.Atoi(entry.Name)
		if err != nil || words == "" {
			continue
		}
		if out.Statuses == nil {
			out.Statuses = map[int]string{}
		}
		out.Statuses[status] = text.Clip(words, maxStatusBytes)
	}
	return out
}

var (
	// secretName matches a folded name that may be a credential's, such as X-Subject-Token.
	secretName = regexp.MustCompile(`token|secret|pass(w|code|phrase)|cookie|credential|session|csrf|xsrf|jwt|` +
		`apikey|bearer|authenticationinfo|(auth|otp|key|(login|auth|service|sso)ticket)$`)
	// pagingToken matches the tokens and keys that only mark a place or name a thing.
	pagingToken = regexp.MustCompile(
		`(page|paging|pagination|next|prev|previous|continue|continuation|cursor|sync)token$|` +
			`(idempotency|next|page|row|partition|evaluated|start|last|sort|cache|surrogate|object|public)key$`)
)

func suggestsCredential(header string) bool {
	return tool.IsCredentialHeader(header) ||
		secretName.MatchString(pagingToken.ReplaceAllString(text.Fold(header), ""))
}

// appendHeaders adds the headers that a response declares, but for credentials and cookies.
func (d *Document) appendHeaders(names []string, response *node) []string {
	for header := range d.lookup(response.Get("headers")).Members() {
		name := strings.TrimSpace(header.Name)
		secret := suggestsCredential(name) || d.isSecret(name, "header")
		known := slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
		if !secret && !known && len(names) < maxReplyHeaders {
			names = append(names, name)
		}
	}
	return names
}

// sequenceSchema returns the list that a response's JSON lines become, or nil if it has no itemSchema for them.
// That of an event stream is not read, since it describes an event's data as a string, even when it holds JSON.
func (d *Document) sequenceSchema(response *node) *schema.Schema {
	for form := range response.Get("content").Members() {
		if item := d.lookup(form).Get("itemSchema"); item != nil && tool.IsSequenceType(form.Name) {
			return &schema.Schema{Types: schema.Array, Items: d.reader.Read(item)}
		}
	}
	return nil
}
