package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// maxOwnOffsetBytes is the longest value of the API's own offset that a token carries.
const maxOwnOffsetBytes = 128

// pagingNames are the usual names of an API's own paging arguments, as text.Fold gives them.
var pagingNames = []string{
	"page", "pagenumber", "pageindex", "offset", "skip", "start", "startat", "startindex", "cursor", "after", "before",
	"startingafter", "pagetoken", "nexttoken", "continue", "continuationtoken", "marker",
}

// BeforeBind returns a call's arguments for the binder. If the model gave a token to the API's own offset, it moves
// the token to the shaper's argument, and gives the API's offset the value that it had. s may be nil.
func (s *Shaper) BeforeBind(raw json.RawMessage) json.RawMessage {
	if s == nil || s.ownOffset == "" || !bytes.Contains(raw, []byte(`"`+tokenPrefix)) {
		return raw
	}
	args, bad := jsontree.Parse(raw, 0)
	if bad != nil || args.Kind != jsontree.Object {
		return raw // the binder says what is wrong
	}
	own, _ := args.Member(s.ownOffset)
	from, isToken := parseToken(own.Text)
	ours, _ := args.Member(s.offsetArg)
	if !isToken || ours.Kind != jsontree.Null && !isStart(ours.Text) && ours.Text != own.Text {
		return raw
	}
	moved := jsontree.AppendString(append(jsontree.AppendString([]byte{'{'}, s.offsetArg), ':'), own.Text)
	add := func(name string, value json.RawMessage) {
		moved = append(append(jsontree.AppendString(append(moved, ','), name), ':'), value...)
	}
	if from.ownOffset != nil {
		add(s.ownOffset, from.ownOffset)
	}
	for _, arg := range args.Items {
		if arg.Name != s.ownOffset && arg.Name != s.offsetArg {
			add(arg.Name, arg.AppendCompact(nil))
		}
	}
	return append(moved, '}')
}

// AfterBind checks the bound values of the arguments that the shaper reads itself, so that the API is not called in
// vain. The error is fit for the model. s may be nil.
func (s *Shaper) AfterBind(args map[string]json.RawMessage) error {
	if s == nil {
		return nil
	}
	_, err := s.readArguments(args)
	return err
}

// readArguments checks offset and fields, and returns where the call continues from, or nil at the start.
func (s *Shaper) readArguments(args map[string]json.RawMessage) (*cursor, error) {
	if s.hasFields && len(args[fieldsArg]) > maxFieldsBytes {
		return nil, fmt.Errorf("fields is past the limit of %d bytes: name fewer keys, or the objects that hold them",
			maxFieldsBytes)
	}
	if s.hasFields && hasTooManyPaths(args[fieldsArg]) {
		return nil, fmt.Errorf("fields takes at most %d paths: name fewer keys, or the objects that hold them",
			maxFields)
	}
	if s.offsetArg == "" {
		return nil, nil
	}
	if _, isToken := parseToken(unquote(args[s.ownOffset])); isToken {
		return nil, fmt.Errorf("%s is the API's own argument: pass nextOffset only as %s", s.ownOffset, s.offsetArg)
	}
	token := strings.TrimSpace(unquote(args[s.offsetArg]))
	if isStart(token) {
		return nil, nil
	}
	from, ok := parseToken(token)
	if !ok {
		return nil, errors.New(s.notAToken(token))
	}
	if from.args != s.markArguments(args) {
		return nil, fmt.Errorf("this %[1]s continues a call with other arguments. Repeat that call's arguments "+
			"unchanged, or leave %[1]s out to start a new one", s.offsetArg)
	}
	return &from, nil
}

// hasTooManyPaths reports whether the list that fields holds is longer than maxFields.
func hasTooManyPaths(fields json.RawMessage) bool {
	if len(fields) <= maxFields*len(`"",`) {
		return false
	}
	list, _ := jsontree.Parse(fields, 0) // the binder has parsed it
	return len(list.Items) > maxFields
}

func isStart(token string) bool { return token == "" || token == "0" }

// unquote returns the text of a JSON string, and any other value as it is written.
func unquote(value json.RawMessage) string {
	if len(value) == 0 || value[0] != '"' {
		return string(value)
	}
	unquoted, _ := jsontext.AppendUnquote(nil, value) // the binder has parsed it
	return string(unquoted)
}

func (s *Shaper) notAToken(given string) string {
	why := fmt.Sprintf("%s takes only the _info.nextOffset of a result that was cut, copied exactly, "+
		"and %.60q is not one. Leave it out to start at the beginning.", s.offsetArg, given)
	var paging []string
	for _, p := range s.tool.Arguments() {
		pages := p.PageSize || tool.IsPageSize(p.Name) || slices.Contains(pagingNames, text.Fold(p.Name))
		if pages && p.Fixed == nil && p.In != tool.InPath {
			paging = append(paging, p.Arg)
		}
	}
	if len(paging) == 0 {
		return why
	}
	return why + " For the API's own paging, use " + strings.Join(paging, ", ") + "."
}

// markArguments returns a hash of the tool and of the arguments that the model sent for the API, however they
// were spelled. It leaves out fixed values, since they may be secret.
func (s *Shaper) markArguments(args map[string]json.RawMessage) mark {
	all := []byte(s.tool.Name)
	for _, p := range s.tool.Params {
		if p.Fixed != nil || args[p.Arg] == nil {
			continue
		}
		value := jsontext.Value(args[p.Arg]).Clone()
		if p.Mask.Fixes() {
			n, _ := jsontree.Parse(value, 0) // the binder has written it
			n = p.Mask.Unfixed(n)
			value = n.AppendCompact(nil)
		}
		_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false)) // the binder has parsed it
		all = fmt.Appendf(all, " %s=%s", p.Arg, []byte(value))
	}
	return markOf(hash(all))
}

// tokenFor completes a cursor with what the call knows, and returns its token.
func (c *call) tokenFor(to cursor) string {
	to.args, to.changed = c.markArguments(c.args), c.changed
	if own := c.args[c.ownOffset]; len(own) <= maxOwnOffsetBytes {
		to.ownOffset = own
	}
	return to.token()
}

// resume returns how many of items come before the call's cursor, and notes if they have changed.
func (c *call) resume(items sequence) (index int, ok bool) {
	index, exact, ok := c.from.find(items)
	c.changed = c.changed || !exact
	return index, ok
}

// placeLost answers a call whose cursor is no longer in the reply.
func (c *call) placeLost() Result {
	return c.fail(fmt.Sprintf("The reply has changed since the last result, and the place where that one ended "+
		"cannot be found, so to go on might skip items. Start again without %s. "+
		"A narrower request may fit in one result.", c.offsetArg), nil)
}
