package result

import (
	"errors"
	"fmt"
	"net/http"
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

var errInner401 = errors.New("the API answered 401 to a caller whom the MCP endpoint had authenticated, " +
	"which is likely a set-up fault: " +
	"give the API's authentication a branch that accepts the identity from caller.FromContext, " +
	"or wrap the authenticator in caller.Forward so that its credential is passed on, " +
	"or set mcpapi.Config.Delegate to add a credential that the API accepts")

// statusClientClosed is nginx's status for a request that was given up.
const statusClientClosed = 499

// Refuses reports whether a status says that nothing was done. Time-out
// middleware answers 408 or 499 while the handler runs on.
func Refuses(status int) bool {
	return status/100 == 4 && status != http.StatusRequestTimeout && status != statusClientClosed
}

func (s *Shaper) unsuccessful(reply *tool.Reply) Result {
	// A conflict may answer with the very record that a rewrite would redact.
	why := explain(reply, s.tool.Rewrite == nil)
	r := errorResult(Refused, why.Message, why.Err)
	if !Refuses(reply.Status) {
		r = s.fail(why.Message, why.Err)
	}
	var in info
	in.readHeaders(reply.Header)
	r.Blocks = append(r.Blocks, in.blocks()...)
	return r
}

// explain words a reply that is no success. With data it also repeats the parts
// of a refusal's body that are not messages.
func explain(reply *tool.Reply, data bool) *tool.VisibleError {
	why := &tool.VisibleError{Status: reply.Status}
	switch class := reply.Status / 100; {
	case class == 4 && !Refuses(reply.Status):
		why.Message = fmt.Sprintf("The API gave up waiting for the call (%s).", statusText(reply.Status))
	case class == 3:
		why.Message = fmt.Sprintf("The API answered with a redirect (%s), which is never followed.",
			statusText(reply.Status))
	case class == 4:
		why.Message = refusedWith(reply.Status)
		if words := reason(reply, data); words != "" && !strings.EqualFold(words, http.StatusText(reply.Status)) {
			why.Message += ": " + strings.TrimPrefix(words, http.StatusText(reply.Status)+": ")
		}
		if !strings.HasSuffix(why.Message, ".") {
			why.Message += "."
		}
		if reply.Status == http.StatusUnauthorized {
			why.Message += " The server's set-up is the likely cause, so other arguments will not help."
			why.Err = errInner401
		}
	default:
		why.Message = fmt.Sprintf("The API failed (%s). The server has logged the details.", statusText(reply.Status))
		why.Err = fmt.Errorf("the API answered %d: %q", reply.Status,
			text.Clip(string(errorBody(reply)), maxReasonBytes))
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

func reason(reply *tool.Reply, data bool) string {
	body := errorBody(reply)
	doc, err := jsonscan.Scan(body, nil, "")
	if err == nil {
		shown := onlyMessages
		if data {
			shown = everything
		} else if parseMediaType(reply.Header.Get("Content-Type")) == "application/problem+json" {
			shown = withTitles
		}
		return text.Clip(describeProblem(doc.JSON, shown), maxReasonBytes)
	}
	words := strings.TrimSpace(string(body))
	switch sniffed := sniff(body); {
	case sniffed.isHTML() || parseMediaType(reply.Header.Get("Content-Type")).isHTML() && strings.HasPrefix(words, "<"):
		return "it answered with an HTML page"
	case !sniffed.isText(), !data && strings.IndexAny(words, "{[<") == 0:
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

func refusedWith(status int) string {
	return fmt.Sprintf("The API refused the call (%s)", statusText(status))
}

func statusText(status int) string {
	return strings.TrimSpace(strconv.Itoa(status) + " " + http.StatusText(status))
}
