package openapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

// Tool is what [Config.Customize] can change about an operation's tool. An x-mcp
// extension sets the same fields, under the names in their tags.
type Tool struct {
	// Name is 1 to 64 letters, digits, _ and -, starting with a letter.
	// Default: from the operationId, or else from the method and path.
	Name string `json:"name"`
	// Title is a name for people. Default: the summary.
	Title string `json:"title"`
	// Description is at most 2,048 bytes. Default: the summary, then the
	// operation's description.
	Description string `json:"description"`
	// Toolset is the group by which a connection chooses the tool.
	// Default: from the first tag, or else "default".
	Toolset string `json:"toolset"`
	// Skill names the skill that explains the tool. Default: none.
	Skill string `json:"skill"`
	// Examples are requests in a user's words that the tool answers, such as "who
	// is working on this?". Search mode finds the tool by them, and no client is
	// shown them. The first 2,048 bytes are read. Default: none.
	Examples []string `json:"examples"`
	// Permissions lists what a caller must hold, all of it, to see and call the tool. Default:
	// none.
	Permissions []string `json:"permissions"`

	// ReadOnly says that the tool changes nothing. Default: true for GET, HEAD and QUERY, and false
	// for other methods.
	ReadOnly *bool `json:"readOnly"`
	// Destructive says that the tool may change or remove what exists. Set it to false
	// only for a write that just adds a record. Default: true for every write.
	Destructive *bool `json:"destructive"`
	// Idempotent says that repeating a call changes nothing more. Default: true
	// for reads, PUT and DELETE.
	Idempotent *bool `json:"idempotent"`
	// OpenWorld says that the tool reaches beyond the API's own data. Default: false.
	OpenWorld *bool `json:"openWorld"`

	// Arguments names the operation's arguments as the model would see them, for
	// use in Hide and Fix. Changing it has no effect.
	Arguments []string `json:"-"`
	// Flat advertises the members of the body as arguments, in place of requestBody.
	// A body that is not an object with fixed members stays as it is. Default: false.
	Flat bool `json:"flat"`
	// Rename gives arguments the names that the model sees, as in
	// {"entryID": "entry_id"}. It is not nil in Customize. Default: the API's names.
	Rename map[string]string `json:"rename"`
	// Pick lists the only arguments and members that the model sees, apart from
	// path values and those in Require. The rest are hidden. Default:
	// everything.
	Pick []string `json:"pick"`
	// Require names what the model must give although the document does not
	// require it. Default: none.
	Require []string `json:"require"`
	// Hide names optional arguments that the model neither sees nor can send, or
	// members of them, as in requestBody.force. Default: none.
	Hide []string `json:"hide"`
	// Fix gives arguments or their members a value that is always sent, and hides
	// them. It is not nil in Customize. Default: none.
	Fix map[string]any `json:"fix"`
	// Rewrite changes a successful JSON reply before the model gets it.
	// Default: the reply stays as it is.
	Rewrite func(ctx context.Context, reply json.RawMessage) (json.RawMessage, error) `json:"-"`
	// ReplyHeaders names more reply headers for the model to see. Default: those that
	// the operation declares, except credentials, and the usual ones such as Link.
	ReplyHeaders []string `json:"replyHeaders"`
	// ExplainFailure says what the model may learn from a 5xx, for an API that
	// explains ordinary mistakes in one. Default: the server's ExplainFailure if
	// it has one, and otherwise the reason is hidden.
	ExplainFailure func(ctx context.Context, failure toolcatalog.Failure) toolcatalog.Explanation `json:"-"`
	// NoOffset removes the offset argument, so that a cut result cannot be
	// continued. Default: a read tool whose reply can be long has that argument.
	NoOffset bool `json:"noOffset"`
	// NoFields removes the fields argument. Default: a read tool that returns JSON has that
	// argument.
	NoFields bool `json:"noFields"`
	// MaxResultChars caps the size of a result. Default: the server's cap.
	MaxResultChars int `json:"maxResultChars"`
	// Timeout is how long a call may take, up to 15 minutes. x-mcp gives it as
	// timeoutSeconds. Default: the server's.
	Timeout time.Duration `json:"-"`
	// Confirm makes a person agree to a call before it runs. x-mcp gives it as
	// confirm: true, or confirm: browser. Default: the server's rule for
	// destructive tools, if it has one.
	Confirm *toolcatalog.Confirmation `json:"-"`
	// Meta is advertised as the tool's _meta, for settings of one client such as
	// "anthropic/alwaysLoad". Default: none.
	Meta map[string]any `json:"meta"`
}

// mark is an operation's x-mcp extension.
type mark struct {
	Tool
	Enabled        enabled     `json:"enabled"`
	TimeoutSeconds int32       `json:"timeoutSeconds"`
	ConfirmMark    confirmMark `json:"confirm"`
}

// enabled says whether an operation is exposed.
type enabled struct {
	choice *bool // nil leaves it to Config
	auto   bool  // the latest extension says "auto", and so keeps the choice of those before it
}

// UnmarshalJSON reads true, false or "auto", and the words that YAML 1.1 has for the first two.
func (e *enabled) UnmarshalJSON(data []byte) error {
	switch strings.ToLower(strings.Trim(string(data), `"`)) {
	case "true", "yes", "null":
		e.choice = new(true)
	case "false", "no":
		e.choice = new(false)
	case "auto":
		e.auto = true
	default:
		return fmt.Errorf("%s is not true, false or auto", data)
	}
	return nil
}

// parseMark applies the extensions in order, starting from the defaults in t.
// It refuses an unknown key: a misspelt "permissions" must not expose a tool to
// everyone.
func parseMark(extensions [][]byte, t Tool) (mark, error) {
	m := mark{Tool: t}
	var invalid error
	for _, extension := range extensions {
		if written := string(extension); written == "null" || written == `""` {
			continue
		}
		before := m.Enabled.choice
		m.Enabled = enabled{choice: new(true)}
		if extension[0] == '{' {
			dec := json.NewDecoder(bytes.NewReader(extension))
			dec.DisallowUnknownFields()
			dec.UseNumber()
			invalid = cmp.Or(invalid, dec.Decode(&m))
		} else {
			invalid = cmp.Or(invalid, json.Unmarshal(extension, &m.Enabled))
		}
		if m.Enabled.auto {
			m.Enabled.choice = before
		}
	}
	if invalid != nil {
		return m, fmt.Errorf("x-mcp is invalid (%w); write true, false, or an object with any of enabled, name, "+
			"title, description, toolset, skill, permissions, readOnly, destructive, idempotent, openWorld, flat, "+
			"rename, pick, require, hide, examples, "+
			"fix, confirm, meta, replyHeaders, noOffset, noFields, maxResultChars and timeoutSeconds", invalid)
	}
	m.Timeout = time.Duration(m.TimeoutSeconds) * time.Second
	m.Confirm = m.ConfirmMark.Confirmation
	return m, nil
}

// apply sets the rest of t's settings on made, which already has its arguments.
func (t Tool) apply(made *tool.Tool) error {
	made.Name, made.Title, made.Description = t.Name, t.Title, t.Description
	made.Toolset, made.Skill, made.Permissions = t.Toolset, t.Skill, t.Permissions
	made.Examples = t.Examples
	made.Shaping = tool.Shaping{
		Headers: t.ReplyHeaders, Explain: t.ExplainFailure, NoOffset: t.NoOffset, NoFields: t.NoFields,
	}
	problems := startup.Faults{tool.Override{
		ReadOnly: t.ReadOnly, Destructive: t.Destructive, Idempotent: t.Idempotent, OpenWorld: t.OpenWorld,
		Changes: tool.Changes{
			Flat: t.Flat, Rename: t.Rename, Pick: t.Pick, Require: t.Require, Hide: t.Hide, Fix: t.Fix,
		},
		Rewrite: t.Rewrite, MaxResultChars: t.MaxResultChars, Timeout: t.Timeout,
		Confirm: (*tool.Confirmation)(t.Confirm), Meta: t.Meta,
	}.Apply(made), tool.Check(made)}
	if n := len(t.Description); n > tool.MaxDescription {
		problems.Addf("the description has %d bytes, and clients cut it at %d; move the detail to a skill",
			n, tool.MaxDescription)
	}
	return problems.Err()
}
