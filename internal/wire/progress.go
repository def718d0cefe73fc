package wire

import (
	"encoding/json"
	"math"
	"sync"
	"time"

	"github.com/portico/portico/internal/text"
)

const (
	// Silence is the longest that a client goes without news of its request.
	Silence = 5 * time.Second
	// reportInterval is the least time between two notifications.
	reportInterval = 500 * time.Millisecond

	maxProgressMessage = 500
)

// Progress tells a client that its request is still running.
type Progress struct {
	client Notifier
	token  []byte

	mu     sync.Mutex
	latest report
	fresh  bool // latest has not been sent

	sent   float64
	sentAt time.Time
}

type report struct {
	Token    json.RawMessage `json:"progressToken"`
	Progress float64         `json:"progress"`
	Total    float64         `json:"total,omitempty"`
	Message  string          `json:"message,omitempty"`
}

// NewProgress returns the progress of m, or nil if the client did not ask for progress.
func NewProgress(m *Message, client Notifier) *Progress {
	if m.Meta.ProgressToken == nil || !client.Streams() {
		return nil
	}
	return &Progress{client: client, token: m.Meta.ProgressToken}
}

// Report sets what the next notification says. It is safe for concurrent use. A
// number that is negative or not finite counts as 0, and a total of 0 as unknown.
func (p *Progress) Report(done, total float64, message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.latest = report{Progress: usable(done), Total: usable(total), Message: text.Clip(message, maxProgressMessage)}
	p.fresh = true
}

func usable(n float64) float64 {
	if n > 0 && n < math.MaxFloat64/2 {
		return n
	}
	return 0
}

// Tick sends a notification if there is news or the client has heard nothing for
// too long, and returns when to call it again. The first call is due after [Silence].
func (p *Progress) Tick() time.Duration {
	p.mu.Lock()
	next, fresh := p.latest, p.fresh
	p.fresh = false
	p.mu.Unlock()
	if !fresh && time.Since(p.sentAt) < Silence {
		return reportInterval
	}
	// The protocol wants progress to rise every time, even if the work has not moved.
	if next.Progress <= p.sent {
		next.Progress = max(p.sent+0.001, math.Nextafter(p.sent, math.MaxFloat64))
	}
	next.Token, p.sent, p.sentAt = p.token, next.Progress, time.Now()
	params, _ := json.Marshal(next) // the numbers are finite, and the token is JSON
	p.client.Notify("notifications/progress", params)
	return reportInterval
}
