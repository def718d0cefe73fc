package toolcatalog

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// Tool describes a tool to the model.
type Tool struct {
	// Name is 1 to 64 letters, digits, _ and -, starting with a letter. Prompts
	// and saved approvals refer to it, so never change it. Required.
	Name string
	// Title is a name for people. Default: none.
	Title string
	// Description says what the tool does and when to choose it over another, in
	// at most 2,048 bytes. Required.
	Description string

	// Input is a struct with a field for each argument, tagged path, query or
	// header, and a field named Body for the request's body. Only its type is
	// used. Default: no arguments. [AddFunc] takes the type from its function.
	Input any
	// Body is a value of the type that a JSON body is decoded into, so that the
	// API's own type needs no Input around it. It is optional if it is a pointer.
	// Default: Input's field named Body, if it has one.
	Body any
	// Output declares a successful reply. For JSON, give a value of the type that
	// the reply is encoded from. Give "" for text, a [File] for a file, or
	// [NoContent] for no body. To transform the reply, give the result of
	// [Rewrite]. [AddFunc] takes the type from its function. Default: nothing is
	// declared.
	Output any

	// Permissions lists what a caller must hold, all of it, to see and call the tool. Default:
	// none.
	Permissions []string
	// Skill names the skill that explains the tool. Default: the toolset's.
	Skill string
	// Examples are requests in a user's words that the tool answers, such as "who
	// is working on this?". Search mode finds the tool by them, and no client is
	// shown them. The first 2,048 bytes are read. Default: none.
	Examples []string

	// ReadOnly says that the tool changes nothing, so that read-only
	// connections and credentials can use it. Write new(true) for a search sent
	// by POST. Default: true for GET, HEAD and QUERY, and false for other
	// methods.
	ReadOnly *bool
	// Destructive says that the tool may change or remove what exists. Set it to
	// new(false) only for a write that just adds a record, because clients run such
	// a tool with less care. Default: true for every write.
	Destructive *bool
	// Idempotent says that repeating a call changes nothing more. Default: true
	// for reads, PUT and DELETE.
	Idempotent *bool
	// OpenWorld says that the tool reaches beyond the API's own data, as a web
	// search or an email does. Default: false.
	OpenWorld *bool

	// Flat advertises the members of the body as arguments, in place of requestBody.
	// A body that is not an object with fixed members stays as it is. Default: false.
	Flat bool
	// Rename gives arguments the names that the model sees, as in
	// {"entryID": "entry_id"}. Default: the API's names.
	Rename map[string]string
	// Pick lists the only arguments that the model sees, apart from path values and
	// those in Require. The rest are hidden. Here and in the settings below, a name
	// can be an argument, a member of the body, or a dotted path such as
	// "options.force". Default: everything.
	Pick []string
	// Require lists the arguments that the model must give. Once Require or Pick is
	// set, a member is no longer required just because its type is not a pointer.
	// Default: what the types and tags say.
	Require []string
	// Tags adds struct tags to the fields of a type that you would rather not change,
	// as in {"status": `enum:"read,unread" doc:"The new status."`}. Default: none.
	Tags map[string]string
	// Hide names optional arguments or members that the model neither sees nor can
	// send. Default: none.
	Hide []string
	// Fix gives arguments, or members of them, a value that is always sent, and
	// hides them. Default: none.
	Fix map[string]any
	// Rewrite changes a successful JSON reply before the model gets it. Output
	// describes what it returns. The generic function [Rewrite] is a typed way
	// to set both. Default: the reply stays as it is.
	Rewrite func(ctx context.Context, reply json.RawMessage) (json.RawMessage, error)
	// KeepUndeclared passes on the members of a reply that Output lacks.
	// Default: they are left out, and the log names them once.
	KeepUndeclared bool
	// ReplyHeaders names more reply headers for the model to see, such as a cursor.
	// Default: Link, Location, ETag, Retry-After, Content-Range and the usual counts.
	ReplyHeaders []string
	// ExplainFailure says what the model may learn from a 5xx, for an API that
	// explains ordinary mistakes in one. Default: the server's ExplainFailure if
	// it has one, and otherwise the reason is hidden.
	ExplainFailure func(ctx context.Context, failure Failure) Explanation
	// NoOffset removes the offset argument, so that a cut result cannot be
	// continued. Default: a read tool whose reply can be long has that argument.
	NoOffset bool
	// NoFields removes the fields argument. Default: a read tool that returns JSON has that
	// argument.
	NoFields bool
	// MaxResultChars caps the size of a result. Default: the server's cap.
	MaxResultChars int
	// Timeout is how long a call may take, up to 15 minutes. A client that asks for
	// progress gets notifications meanwhile, so that it keeps waiting; see
	// [Progress]. Default: the server's.
	Timeout time.Duration
	// Confirm makes a person agree to a call before it runs. Write
	// &toolcatalog.Confirmation{} to ask every time. Default: the server's rule
	// for destructive tools, if it has one.
	Confirm *Confirmation
	// Meta is advertised as the tool's _meta, for settings of one client such as
	// "anthropic/alwaysLoad". Default: none.
	Meta map[string]any
}

// File is binary content. As a tool's output, it reaches the model as an image,
// as audio or as an embedded resource, by its media type. As a Body, a member of
// a multipart Body or a function's argument, it is a file that the model sends.
type File struct {
	Data      []byte `json:"base64" doc:"The file's content, in base64."`
	Name      string `json:"name,omitempty" doc:"The file's name."`
	MediaType string `json:"type,omitempty" doc:"The file's media type."`
}

// NoContent is the output of a tool that answers with no body, as a 204 does.
type NoContent struct{}

// apply sets the rest of t's settings on made, which already has its arguments.
func (t Tool) apply(w *gotype.Walker, ts *Toolset, made *tool.Tool) error {
	made.Name, made.Title, made.Description = t.Name, t.Title, t.Description
	made.Toolset, made.Skill, made.Permissions = ts.name, cmp.Or(t.Skill, ts.skill), t.Permissions
	made.Examples = slices.Clone(t.Examples)
	made.Hints = tool.DefaultHints(made.Method)
	// A function's signature does not describe what its Rewrite returns.
	made.OnlyDeclared = !t.KeepUndeclared && (made.Func == nil || t.Rewrite == nil)
	made.Shaping = tool.Shaping{
		Headers: t.ReplyHeaders, Explain: t.ExplainFailure, NoOffset: t.NoOffset, NoFields: t.NoFields,
	}
	problems := startup.Faults{tool.Override{
		ReadOnly: t.ReadOnly, Destructive: t.Destructive, Idempotent: t.Idempotent, OpenWorld: t.OpenWorld,
		Changes: tool.Changes{
			Flat: t.Flat, Rename: t.Rename, Pick: t.Pick, Require: t.Require, Hide: t.Hide, Fix: t.Fix,
			Restate: w.Retag(t.Tags),
		},
		Rewrite: t.Rewrite, MaxResultChars: t.MaxResultChars, Timeout: t.Timeout,
		Confirm: (*tool.Confirmation)(t.Confirm), Meta: t.Meta,
	}.Apply(made)}
	if n := len(t.Description); n > tool.MaxDescription {
		problems.Addf("the description has %d bytes, and clients cut it at %d; move the detail to a skill",
			n, tool.MaxDescription)
	}
	return problems.Err()
}

func reader(w *gotype.Walker) gotype.Reader {
	return gotype.Reader{Walker: w, File: reflect.TypeFor[File]()}
}

// reader returns a reader of t's input.
func (t Tool) reader(w *gotype.Walker) gotype.Reader {
	r := reader(w)
	r.Body, r.OnlyStated = reflect.TypeOf(t.Body), t.Pick != nil || t.Require != nil
	return r
}

func output(w *gotype.Walker, t reflect.Type) tool.Output {
	switch t {
	case nil:
		return tool.Output{}
	case reflect.TypeFor[NoContent](), reflect.TypeFor[struct{}]():
		return tool.Output{NoContent: true}
	case reflect.TypeFor[string]():
		return tool.Output{MediaTypes: []string{"text/plain"}, NoContent: true} // text may be empty
	case reflect.TypeFor[File](), reflect.TypeFor[*File]():
		return tool.Output{MediaTypes: []string{"*/*"}}
	}
	return jsonOutput(w, t)
}

func jsonOutput(w *gotype.Walker, t reflect.Type) tool.Output {
	return tool.Output{Schema: w.Value(t, gotype.Output), MediaTypes: []string{"application/json"}}
}
