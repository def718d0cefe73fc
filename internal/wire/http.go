package wire

import (
	"net/http"
	"strconv"
	"time"

	"github.com/portico/portico/internal/site"
)

const (
	// TransferTime is how long a client has to send a message, and to read an answer.
	TransferTime = 30 * time.Second
	// An answer of this size fits a socket's buffer, so writing it never waits.
	socketBuffer    = 64 << 10
	countedByServer = 2 << 10
)

// Post is one POST of the Streamable HTTP transport. Its answer is plain JSON,
// unless a notification has made it an event stream.
type Post struct {
	w         http.ResponseWriter
	header    http.Header // the request's
	streams   bool
	streaming bool
}

// Accept returns r as a Post. If r is not a valid one, Accept refuses it and
// returns nil.
func Accept(w http.ResponseWriter, r *http.Request) *Post {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		site.Problem(w, http.StatusMethodNotAllowed, "this endpoint has no sessions: send each message with POST")
		return nil
	}
	if essence(r.Header.Get("Content-Type")) != "application/json" {
		site.Problem(w, http.StatusUnsupportedMediaType, "Content-Type must be application/json")
		return nil
	}
	json, stream := accepts(r.Header["Accept"])
	if !json {
		site.Problem(w, http.StatusBadRequest, "Accept must allow application/json")
		return nil
	}
	return &Post{w: w, header: r.Header, streams: stream}
}

// Read returns the message in body. If it is faulty or needs no answer, the
// client has been told and the result is nil.
func (p *Post) Read(body []byte) *Message {
	m, err := Parse(body)
	if err == nil {
		err = checkHeaders(p.header, m)
	}
	if err != nil {
		p.write(http.StatusBadRequest, m.ID, Answer{Error: err})
		return nil
	}
	if m.Method == "" {
		p.w.WriteHeader(http.StatusAccepted)
		return nil
	}
	return m
}

// Streams implements [Notifier].
func (p *Post) Streams() bool { return p.streams }

// Notify implements [Notifier].
func (p *Post) Notify(method string, params []byte) {
	if !p.streams {
		return
	}
	if !p.streaming {
		p.streaming = true
		h := p.w.Header()
		h.Set("Content-Type", "text/event-stream")
		h.Set("Cache-Control", "no-cache, no-transform")
		h.Set("X-Accel-Buffering", "no") // or nginx holds the events back
	}
	p.writeEvent(appendNotification([]byte(eventStart), method, params))
}

// Answer ends the exchange.
func (p *Post) Answer(m *Message, a Answer) {
	if !m.IsRequest() {
		p.w.WriteHeader(http.StatusAccepted)
		return
	}
	if p.streaming {
		p.writeEvent(appendAnswer([]byte(eventStart), m.ID, a))
		return
	}
	if a.Challenge != "" {
		p.w.Header().Set("WWW-Authenticate", a.Challenge)
	}
	p.write(statusOf(m, a), m.ID, a)
}

func statusOf(m *Message, a Answer) int {
	if a.Challenge != "" {
		return http.StatusForbidden
	}
	if a.Error == nil {
		return http.StatusOK
	}
	switch code := a.Error.Code; {
	case code == CodeInvalidRequest, code == CodeUnsupportedVersion:
		return http.StatusBadRequest
	case m.Stateless() && code == CodeMethodNotFound:
		return http.StatusNotFound
	case m.Stateless() && (code == CodeInvalidParams || code == CodeMissingCapability):
		return http.StatusBadRequest
	}
	return http.StatusOK
}

const eventStart = "event: message\ndata: "

// write, like writeEvent, ignores errors, which say only that the client has gone.
func (p *Post) write(status int, id []byte, a Answer) {
	withBuffer(func(body []byte) []byte {
		body = appendAnswer(body, id, a)
		if len(body) > socketBuffer {
			p.limitWriting()
		}
		h := p.w.Header()
		h["Content-Type"] = []string{"application/json"}
		// net/http sets the length of a short body itself, and a compressing middleware would send
		// a different length.
		if len(body) > countedByServer && h["Content-Encoding"] == nil {
			h["Content-Length"] = []string{strconv.Itoa(len(body))}
		}
		p.w.WriteHeader(status)
		_, _ = p.w.Write(body)
		return body
	})
}

func (p *Post) writeEvent(event []byte) {
	p.limitWriting()
	_, _ = p.w.Write(append(event, "\n\n"...))
	p.flush()
}

// flush ignores both errors and panics. A middleware's Flush panics if it wrongly
// assumes that the writer beneath it can flush, and that must not end a call.
func (p *Post) flush() {
	defer func() { _ = recover() }()
	_ = http.NewResponseController(p.w).Flush()
}

// limitWriting keeps a client that has stopped reading from holding its answer
// in memory for ever.
func (p *Post) limitWriting() {
	_ = http.NewResponseController(p.w).SetWriteDeadline(time.Now().Add(TransferTime))
}
