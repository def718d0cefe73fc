package result

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

const (
	maxErrorBodyBytes = 1 << 20 // that are read
	maxReasonBytes    = 2000    // that the model sees or the log gets
)

// ErrInner401 is what the log says of a 401 from the API.
var ErrInner401 = errors.New("the API answered 401 to a caller whom the MCP endpoint had authenticated, " +
	"which is likely a set-up fault: " +
	"give the API's authentication a branch that accepts the identity from caller.FromContext, " +
	"or wrap the authenticator in caller.Forward so that its credential is passed on, " +
	"or set mcpapi.Config.Delegate to add a credential that the API accepts")

// TurnedAway is what the log says when the API refuses the first read, or the first write.
const TurnedAway = "the API turned away the first call of this kind; if that is its login or CSRF check, " +
	"accept the identity from caller.FromContext, and skip the CSRF check when caller.Delegated is true"

// statusClientClosed is nginx's status for a request that was given up.
const statusClientClosed = 499

// Refuses reports whether a status says that nothing was done. Time-out
// middleware answers 408 or 499 while the handler runs on.
func Refuses(status int) bool {
	return status == http.StatusNotModified ||
		status/100 == 4 && status != http.StatusRequestTimeout && status != statusClientClosed
}

const nothingChanged = "Nothing was changed: the API answered 304 Not Modified."

func (s *Shaper) unsuccessful(ctx context.Context, reply *tool.Reply) Result {
	why := s.explainStatus(ctx, reply)
	if words := meaning(s.tool, reply.Status); !repeats(why.Message, s.tool.Output.Statuses[reply.Status]) {
		why.Message += words
	}
	why.Message = text.Clip(why.Message, s.messageBytes())
	r := errorResult(Refused, why.Message, why.Err)
	if !why.Refused {
		r = s.fail(why.Message, why.Err)
	}
	var in info
	in.readHeaders(s.headers, reply.Header)
	in.trim(max(s.maxChars, smallestCap) - len(r.Blocks[0].Text) - 1)
	r.Blocks = append(r.Blocks, in.blocks()...)
	return r
}

// showable returns a failed reply as the model may see it. data says whether the reply's data may be shown as
// well as its messages. A conflict may include the very record that a rewrite or the tool's output would
// redact.
func (s *Shaper) showable(reply *tool.Reply) (shown *tool.Reply, data bool) {
	if s.tool.Rewrite != nil || s.promise == nil {
		return reply, s.tool.Rewrite == nil
	}
	doc, err := jsonscan.Scan(errorBody(reply), nil, "")
	if err != nil {
		return reply, false
	}
	header := reply.Header.Clone()
	header.Del("Content-Type") // its charset has been undone
	problem := parseMediaType(reply.Header.Get("Content-Type")) == problemType
	return &tool.Reply{Status: reply.Status, Header: header, Body: s.withoutRecords(nil, doc.JSON, problem, 0)}, true
}

// meaning returns a sentence, with a space before it, that gives t's description of a status. It is empty if there is
// none, or if it only says what the status does.
func meaning(t *tool.Tool, status int) string {
	words := t.Output.Statuses[status]
	if words == "" || repeats(statusText(status), words) || stockDescription.MatchString(words) {
		return ""
	}
	return fmt.Sprintf(" The API describes this status as %q.", words)
}

// stockDescription matches what generators write for a status of which they know nothing.
var stockDescription = regexp.MustCompile(`(?i)^(an? )?(ok|no error|error|success|successful|default|empty|` +
	`unexpected error)( response| operation)?\.?$|^\w+ is an? .*response$`)

func repeats(said, words string) bool { return strings.Contains(text.Fold(said), text.Fold(words)) }

func countSuccesses(out tool.Output) (n int) {
	for status := range out.Statuses {
		if successful(status) {
			n++
		}
	}
	return n
}

// explainerOf returns the hook for t's failures, or nil. The server's is asked if the tool's own has nothing to say.
func explainerOf(t *tool.Tool, server tool.Shaping) func(context.Context, tool.Failure) tool.Explanation {
	own := t.Shaping.Explain
	if own == nil {
		return server.Explain
	}
	return func(ctx context.Context, f tool.Failure) tool.Explanation {
		if e := own(ctx, f); e != (tool.Explanation{}) || server.Explain == nil {
			return e
		}
		return server.Explain(ctx, f)
	}
}

// askHost returns what the host lets the model learn from a reply, which is nothing unless it is a 5xx.
func (s *Shaper) askHost(ctx context.Context, reply *tool.Reply) tool.Explanation {
	if s.explain == nil || reply.Status < http.StatusInternalServerError {
		return tool.Explanation{}
	}
	e := s.explain(ctx, tool.Failure{
		Tool: s.tool.Name, Status: reply.Status, Header: reply.Header,
		Body: bytes.Clone(errorBody(reply)), Reason: reason(s.showable(reply)),
	})
	e.Message = text.Clip(strings.TrimSpace(e.Message), maxReasonBytes)
	return e
}

// explainStatus words a reply that is no success.
func (s *Shaper) explainStatus(ctx context.Context, reply *tool.Reply) *tool.VisibleError {
	status, told := reply.Status, s.askHost(ctx, reply)
	why := &tool.VisibleError{Status: status, Refused: Refuses(status) || told.Refused}
	switch class := status / 100; {
	case status == http.StatusNotModified:
		why.Message = nothingChanged
	case class == 3:
		why.Message = fmt.Sprintf("The API answered with a redirect (%s), which is never followed.", statusText(status))
	case class == 4 && !why.Refused:
		why.Message = fmt.Sprintf("The API gave up waiting for the call (%s).", statusText(status))
	case class == 4:
		why.Message = withReason("The API refused the call", status, reason(s.showable(reply)))
	case told.Refused:
		why.Message = withReason("The API refused the call", status, told.Message)
	case told.Message != "":
		why.Message = withReason("The API failed", status, told.Message)
	default:
		why.Message = fmt.Sprintf("The API failed (%s). The server has logged the details.", statusText(status))
	}
	if status == http.StatusUnauthorized {
		why.Message += " The server's set-up is the likely cause, so other arguments will not help."
		why.Err = ErrInner401
	}
	if status/100 != 3 && status/100 != 4 && !told.Refused {
		why.Err = fmt.Errorf("the API answered %d: %q", status, text.Clip(string(errorBody(reply)), maxReasonBytes))
	}
	if wait := reply.Header.Get("Retry-After"); wait != "" {
		if _, err := strconv.Atoi(wait); err == nil {
			wait += " seconds"
		}
		why.Message += " Retry-After: " + text.Clip(wait, maxNameBytes) + "."
	}
	why.Message = strings.ToValidUTF8(why.Message, "\uFFFD")
	return why
}

// withReason returns a sentence such as "The API refused the call (404 Not Found): no such issue."
func withReason(what string, status int, reason string) string {
	sentence := fmt.Sprintf("%s (%s)", what, statusText(status))
	if reason != "" && !strings.EqualFold(reason, http.StatusText(status)) {
		reason = text.Plain(strings.TrimPrefix(reason, http.StatusText(status)+": "))
		sentence += ": " + text.Clip(reason, maxReasonBytes)
	}
	return strings.TrimSuffix(sentence, ".") + "."
}

const problemType mediaType = "application/problem+json"

func reason(reply *tool.Reply, data bool) string {
	body, label := errorBody(reply), parseMediaType(reply.Header.Get("Content-Type"))
	doc, err := jsonscan.Scan(body, nil, "")
	if err == nil {
		shown := onlyMessages
		if data {
			shown = everything
		} else if label == problemType {
			shown = withTitles
		}
		return text.Clip(describeProblem(doc.JSON, shown), maxReasonBytes)
	}
	words := strings.TrimSpace(string(body))
	// A label such as that of CSV or YAML says that the text has a structure, so it may be a record.
	structured := label != "" && label != "text/plain" && !label.isJSON() && !label.isHTML() && !isProse([]byte(words))
	switch sniffed := sniff(body); {
	case sniffed.isHTML() || label.isHTML() && strings.HasPrefix(words, "<"):
		return "it answered with an HTML page"
	case !sniffed.isText(), !data && (structured || strings.IndexAny(words, "{[<") == 0):
		return ""
	}
	return text.Clip(words, maxReasonBytes)
}

// errorBody returns as much of the body as can be read: the status matters more.
func errorBody(reply *tool.Reply) []byte {
	b := body{data: reply.Body[:min(len(reply.Body), maxErrorBodyBytes)]}
	b.decode(reply.Header.Get("Content-Type"))
	return b.data
}

func statusText(status int) string {
	return strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))
}
