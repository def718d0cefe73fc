package mcpapi

import (
	"context"
	"net/http"

	"github.com/portico/portico/internal/dispatch"
	"github.com/portico/portico/internal/wire"
)

// exchange is one message of a connection, from its arrival to its answer.
type exchange struct {
	*connection
	message *wire.Message
	client  wire.Notifier
	account dispatch.Account // pays for the message and for the API's replies

	approval Approval // of the call, once a person has agreed to it

	response http.ResponseWriter // nil on stdio
}

func (s *Server) newExchange(conn *connection) *exchange {
	return &exchange{connection: conn, account: dispatch.Account{Budget: s.budget, Caller: conn.shareKey}}
}

// answer answers a message from either transport. ctx ends when the client no
// longer waits.
func (s *Server) answer(ctx context.Context, x *exchange) wire.Answer {
	if x.message.Method == "tools/call" {
		return s.callTool(ctx, x)
	}
	ctx, op := s.telemetry.begin(ctx, x, s.promptNamed(x.message))
	answer := s.answerOther(ctx, x)
	op.end(ctx, ending{code: codeOf(answer)})
	return answer
}

func (s *Server) answerOther(ctx context.Context, x *exchange) wire.Answer {
	if !x.message.IsRequest() {
		return wire.Answer{}
	}
	// These count apart from calls, so that a client at its limit can still connect.
	if refusal := s.throttle(ctx, x.rateKey+":other"); refusal != "" {
		return wire.Answer{Error: wire.Errorf(wire.CodeBusy, "%s", refusal)}
	}
	if x.message.Method == "tools/list" {
		return s.listTools(x)
	}
	return s.relay(ctx, x)
}

func codeOf(answer wire.Answer) int64 {
	if answer.Error == nil {
		return 0
	}
	return answer.Error.Code
}

// busy answers a request other than a call for which the budget has no room.
func busy(err error) wire.Answer {
	return wire.Answer{Error: wire.Errorf(wire.CodeBusy, "%s", busyText(err))}
}

func busyText(err error) string {
	return "Busy: " + err.Error() + ". Nothing was done; try again shortly."
}
