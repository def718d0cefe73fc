package result

import (
	"errors"
	"net/http"
	"strings"

	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

// Failure is a way in which a call ends without a reply.
type Failure int

// The failures.
const (
	TimedOut Failure = iota + 1
	Cancelled
	FuncError // any other error, whose text the model may not see
)

const mayHaveApplied = " The change may have been applied: check before repeating the call."

// Failed answers a call that has no reply. A status that was written does not count, since a handler that panics or
// hangs after a 2xx may yet have rolled its transaction back. The caller knows the cause, so Log is nil.
func (s *Shaper) Failed(f Failure) Result {
	switch f {
	case TimedOut:
		return s.fail("The call timed out before the API finished.", nil)
	case Cancelled:
		return s.fail("The call was cancelled, or the connection lost, before the API finished.", nil)
	}
	return s.fail("The tool failed. The server has logged the details.", nil)
}

// FuncFailed answers a call whose function returned err. The model sees only a
// *tool.VisibleError, which is a refusal unless it came from CheckStatus or Accept and says that
// the API failed.
func (s *Shaper) FuncFailed(err error) Result {
	visible, ok := errors.AsType[*tool.VisibleError](err)
	if !ok {
		r := s.Failed(FuncError)
		r.Log = err
		return r
	}
	message := strings.ToValidUTF8(text.Clip(text.Plain(visible.Message), s.messageBytes()), "\uFFFD")
	// The function may have wrapped such an error in a message of its own.
	for v := visible; v != nil; v, _ = errors.AsType[*tool.VisibleError](v.Err) {
		switch {
		case v.Status == http.StatusUnauthorized:
			return errorResult(Refused, message, v.Err)
		case v.Status != 0 && !Refuses(v.Status) && !v.Refused:
			return s.fail(message, v.Err)
		}
	}
	return errorResult(Refused, message, nil)
}

// messageBytes is the longest message of an error that leaves room for what is added to it.
func (s *Shaper) messageBytes() int { return max(s.maxChars, smallestCap)*3/4 - len(mayHaveApplied) }

// fail returns an error result for a call where it is not known what the API did.
func (s *Shaper) fail(message string, log error) Result {
	if s.read {
		return errorResult(Failed, message, log)
	}
	return errorResult(Unknown, message+mayHaveApplied, log)
}
