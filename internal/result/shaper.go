package result

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// Shaper shapes one tool's replies. It is safe for concurrent use.
type Shaper struct {
	tool     *tool.Tool
	read     bool
	maxChars int
	declared declared
	headers  []passedHeader
	explain  func(context.Context, tool.Failure) tool.Explanation // or nil

	output  *schema.Schema // as advertised but for _info, or nil
	body    *schema.Schema // the part of output that a reply is held to, with the promise
	promise *schema.Schema // the members that may reach the model, or nil for all
	warned  *atomic.Bool   // the log has named members that were left out
	logger  *slog.Logger
	// wrapped says that output has the reply under resultKey.
	wrapped bool
	// spareKey is a member that the output schema does not mention. A reply that
	// does not match the schema goes under it.
	spareKey string

	offsetArg string // empty if the tool has none
	ownOffset string // the API's own argument called offset, if the tool has both
	hasFields bool
	// severalSuccesses says that the status of a write tells which of the declared outcomes it had.
	severalSuccesses bool
}

// Settings are what a server chooses for all its tools. A tool's own choices come first.
type Settings struct {
	tool.Shaping
	// MaxChars is the cap on a result, or 0 for the default.
	MaxChars int
	// KeepUndeclared turns off OnlyDeclared for every tool.
	KeepUndeclared bool
	// Logger is told once of the members that a tool leaves out. Default: slog.Default().
	Logger *slog.Logger
}

// New returns the shaper for t.
func New(t *tool.Tool, c *schema.Cleaner, server Settings) *Shaper {
	s := &Shaper{tool: t, read: t.Hints.ReadOnly, maxChars: DefaultMaxChars, warned: new(atomic.Bool)}
	s.logger = cmp.Or(server.Logger, slog.Default())
	s.headers, s.explain = headersOf(t, server.Headers), explainerOf(t, server.Shaping)
	for _, limit := range []int{server.MaxChars, t.MaxResultChars} {
		if limit > 0 {
			s.maxChars = min(limit, LargestCap)
		}
	}
	s.severalSuccesses = !s.read && countSuccesses(t.Output) > 1
	s.describeOutput(c)
	if t.OnlyDeclared && !server.KeepUndeclared && s.body != nil {
		s.promise = promiseOf(c, t.Output.Schema)
		s.body = withPromise(s.body, s.promise)
	}
	// A tool that declares no content declares no member either.
	if t.OnlyDeclared && !server.KeepUndeclared && t.Output.NoContent &&
		t.Output.MediaTypes == nil && t.Rewrite == nil {
		s.promise = &schema.Schema{Closed: true}
	}
	s.declared = declaredBy(t.Output, s.body != nil && s.body.Types != 0 && s.body.Types&schema.String == 0)
	if t.Rewrite != nil {
		s.declared.json, s.declared.rewritten = true, true
	}
	// Documents often leave a download or a log undescribed. It is safe for a read to show it,
	// since that claims no success.
	s.declared.anyBytes = s.declared.anyBytes || s.declared.undescribed && s.read
	s.chooseArguments(c, server.Shaping)
	return s
}

// Within returns the shaper for a connection that chose a cap of its own, or s if maxChars is 0. That cap takes the
// place of the server's, and can lower a tool's own but not raise it.
func (s *Shaper) Within(maxChars int) *Shaper {
	if maxChars == 0 || s.tool.MaxResultChars > 0 && s.maxChars <= maxChars {
		return s
	}
	chosen := *s
	chosen.maxChars = min(maxChars, LargestCap)
	return &chosen
}

// guarded reports whether the host has limited what the model sees of a reply, in which case no raw
// body may be shown.
func (s *Shaper) guarded() bool { return s.tool.Rewrite != nil || s.promise != nil }

// call is the shaping of one reply.
type call struct {
	*Shaper
	status   int
	maxChars int // the cap, less what is reserved
	args     map[string]json.RawMessage
	info     info
	log      error

	from *cursor // where the call continues from, or nil at the start
	// changed says that items which the model has not seen may lie before from.
	changed bool

	// streamed says that the status was sent before the work was done, so that it proves no success.
	streamed bool
	asSent   []byte // the reply's JSON, before anything was left out
	failure  string // says how a stream went wrong
}

// Shape answers a call from its reply, whatever the status. args are the bound
// arguments, and notes are passed on to the model.
func (s *Shaper) Shape(ctx context.Context, reply *tool.Reply, args map[string]json.RawMessage, notes []string) Result {
	unchanged := reply.Status == http.StatusNotModified
	if !successful(reply.Status) && !unchanged {
		return s.unsuccessful(ctx, reply)
	}
	from, err := s.readArguments(args)
	if err != nil {
		return errorResult(Invalid, err.Error(), nil)
	}
	c := call{Shaper: s, status: reply.Status, maxChars: s.maxChars, args: args, info: info{notes: slices.Clip(notes)}}
	c.from, c.changed = from, from != nil && from.changed
	c.info.readHeaders(s.headers, reply.Header)
	if unchanged && s.read {
		return c.notice("Not modified (304): the copy that you have is current." + meaning(s.tool, c.status))
	}
	if unchanged {
		return c.notice(nothingChanged + meaning(s.tool, c.status))
	}
	if c.status == http.StatusPartialContent {
		c.info.add("The reply is partial (206): it is only a range of the whole.")
	}
	if bodiless(s.tool.Method, reply.Status) && !isCut(reply.Ending) {
		return c.empty(false)
	}
	c.noteEnding(reply.Ending)
	c.reserve(c.doubt(reply.Ending))
	r := c.content(ctx, reply)
	if why := c.doubt(reply.Ending); why != "" && !s.read {
		return c.inDoubt(r, why)
	}
	return r
}

// empty answers a reply with no body. mayBeEmpty says that it stands for a text or a file of no length.
func (c *call) empty(mayBeEmpty bool) Result {
	if c.status == http.StatusNoContent && c.tool.Method != http.MethodHead {
		mayBeEmpty = c.declared.mayBeEmpty("")
	}
	declared := c.tool.Output.NoContent || c.tool.Method == http.MethodHead || mayBeEmpty
	if c.read && !declared {
		return c.fail(fmt.Sprintf("The API answered %s with no content, which this tool does not expect. "+
			"What was asked for may not exist.", statusText(c.status)), nil)
	}
	if mayBeEmpty && c.read {
		c.info.add("The content is empty (0 bytes).")
	}
	return c.notice(c.verdict() + " and returned no content." + meaning(c.tool, c.status))
}

// notice is a success with no data. It keeps to every output schema, since those
// require nothing.
func (c *call) notice(note string) Result {
	c.trimInfo(c.maxChars - len(note) - len(infoKey))
	c.info.add(note)
	c.trimInfo(c.maxChars - len("{}")) // escapes make a note longer
	return c.structured(c.info.object())
}

// unusable answers a 2xx whose body cannot be passed on. A write has been
// applied all the same, and an error would make the model repeat it.
func (c *call) unusable(why string, log error) Result {
	if c.read {
		return c.fail(why, log)
	}
	c.log = log
	return c.notice(fmt.Sprintf("%s; do not repeat it. Its reply is left out. %s", c.verdict(), why))
}

// verdict returns what a 2xx proves about a write, in words for the model.
func (c *call) verdict() string {
	if !c.provesSuccess() {
		return "The API took the call (" + statusText(c.status) + ")"
	}
	return "The call succeeded (" + statusText(c.status) + ")"
}

// provesSuccess reports whether the 2xx came after the work, and the body does not contradict it.
func (c *call) provesSuccess() bool {
	return !c.streamed && c.status != http.StatusAccepted && (c.asSent == nil || errorIn(c.asSent, onlyMessages) == "")
}

func (c *call) structured(object []byte) Result { return Result{Structured: object, Log: c.log} }
