package result

import (
	"bytes"
	"context"
	"fmt"
	"net/http"

	"github.com/portico/portico/internal/tool"
)

// CheckStatus returns nil if the reply to a request of the tool's function is a 2xx, for Accept to judge. Otherwise the
// error is a *tool.VisibleError, whose Err is for the log.
func (s *Shaper) CheckStatus(ctx context.Context, reply *tool.Reply) error {
	if successful(reply.Status) {
		return nil
	}
	why := s.explainStatus(ctx, reply)
	why.Body = bytes.Clone(errorBody(reply))
	return why
}

// Redact takes a reply's data out of the message of an error, if the tool's Rewrite or output limits what the model
// sees. A function gets the error only after that, since it may pass the message on in any form.
func (s *Shaper) Redact(why *tool.VisibleError, body []byte) {
	if why.Redacted != "" && (s.tool.Rewrite != nil || s.promise != nil && !isProse(bytes.TrimSpace(body))) {
		why.Message = why.Redacted
	}
}

// Accept judges the 2xx reply to a function's request t by the rules of Shape, with out as what is declared. It
// returns the body, decoded to UTF-8 unless it is a file. wanted says that the function cannot go on without the
// body: then a write whose body is missing is an error too, which says that the write succeeded. The error is a
// *tool.VisibleError.
func Accept(t *tool.Tool, out tool.Output, reply *tool.Reply, wanted bool) ([]byte, error) {
	d := declaredBy(out, false)
	var b body
	if !bodiless(t.Method, reply.Status) {
		b = d.read(reply, nil)
	}
	blank := d.blank(b, reply.Status)
	if !blank && !d.allows(b) {
		why := foreign(b, reply.Status)
		why.Body = bytes.Clone(errorBody(reply))
		return nil, why
	}
	if b.kind == seriesBody {
		return acceptSeries(t, d, b, reply.Status)
	}
	if b.kind == jsonBody && (d.text || d.anything) {
		b.unusable = reply.Lost // as text or bytes, it need not parse
	}
	if blank && !d.noContent {
		b.unusable = "It has no content."
	}
	if b.unusable == "" || !wanted && !t.Hints.ReadOnly {
		return b.data, nil
	}
	message := fmt.Sprintf("The API answered %s, but its reply cannot be used. %s",
		statusText(reply.Status), b.unusable)
	if !t.Hints.ReadOnly {
		message += " That request succeeded; do not repeat it."
	}
	return nil, &tool.VisibleError{Message: message, Status: reply.Status}
}

// acceptSeries returns JSON lines or events as a list, unless they are wanted as text or bytes. A write whose stream
// ends with an error has failed. So has a read whose error would be decoded as one more item.
func acceptSeries(t *tool.Tool, d declared, b body, status int) ([]byte, error) {
	asText := d.text || d.anything
	lost := !asText && (b.summary.rest != nil || b.summary.last.isError())
	if why := b.summary.failure(everything); why != "" && (!t.Hints.ReadOnly || lost) {
		return nil, &tool.VisibleError{
			Message: why, Redacted: b.summary.failure(onlyMessages), Status: status,
			Body: bytes.Clone(b.data[max(len(b.data)-maxErrorBodyBytes, 0):]),
		}
	}
	if asText {
		return b.data, nil
	}
	if b.series.size > MaxReplyBytes {
		return nil, &tool.VisibleError{Message: tooLongAsList, Status: status}
	}
	return b.series.list(nil), nil
}

func successful(status int) bool { return status/100 == 2 }

// bodiless reports whether HTTP gives such a reply no body, whatever the handler wrote.
func bodiless(method string, status int) bool {
	return status == http.StatusNoContent || status == http.StatusResetContent || method == http.MethodHead
}
