package result

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/tool"
)

const noReason = "no reason is given"

func reportsError(why string) string { return fmt.Sprintf("The reply reports an error: %q.", why) }

// errorIn returns the error that a value reports, or "". It knows {"error":…}, as Docker and grpc-gateway write it,
// and {"type":"ERROR","object":…}, as Kubernetes does.
func errorIn(value []byte, shown extent) string {
	if value[0] != '{' {
		return ""
	}
	var failed bool
	var cause []byte
	for name, member := range jsonscan.Members(value) {
		switch text.Fold(name) {
		case "error", "errors", "errordetail", "errormessage":
			if !isNothing(member) {
				failed, cause = true, member
			}
		case "type", "status", "event":
			failed = failed || strings.EqualFold(string(member), `"error"`)
		case "object":
			if cause == nil {
				cause = member
			}
		}
	}
	if !failed {
		return ""
	}
	// The error of a record is one of its members, which the tool may have left out on purpose.
	if shown != everything && isRecord(value) {
		return "the reason is withheld"
	}
	why := ""
	if cause != nil {
		why = describeProblem(cause, shown)
	}
	return text.Clip(cmp.Or(why, describeProblem(value, shown), noReason), maxStartBytes)
}

func isNothing(value []byte) bool {
	return slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, string(value))
}

// errorKeys are the folded names in an object that is an error and nothing else.
var errorKeys = []string{"error", "errors", "errordetail", "errormessage", "errordescription", "message", "code",
	"type", "status", "event", "object", "ok", "success", "requestid"}

// isOnlyError reports whether a value reports an error and holds no data beside it.
func isOnlyError(value []byte) bool {
	if value[0] != '{' {
		return false
	}
	for name := range jsonscan.Members(value) {
		if !slices.Contains(errorKeys, text.Fold(name)) {
			return false
		}
	}
	return errorIn(value, onlyMessages) != ""
}

// isError reports whether e stands in place of an item, to say that the stream failed.
func (e entry) isError() bool {
	return e.value != nil && (strings.EqualFold(string(e.name), "error") || isOnlyError(e.value))
}

// FinalError returns the error with which a stream ends, or nil. end may start within a line.
func FinalError(contentType string, end []byte) error {
	s := series{data: bytes.TrimSpace(end), events: tool.IsEventStream(contentType)}
	if !s.events {
		s.data = s.data[bytes.LastIndexByte(s.data, '\n')+1:]
	}
	sum := s.summarize()
	sum.rest = nil // it may be a log, or the end of a value that spans lines
	if why := sum.failure(everything); why != "" {
		return errors.New(why)
	}
	return nil
}
