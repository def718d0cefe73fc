package dispatch

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/tool"
)

// How long a stream may stay open before what has arrived is returned. A write gets longer, because only the end of
// its stream says how it went.
const (
	readSilence, readStream   = 2 * time.Second, 10 * time.Second
	writeSilence, writeStream = 5 * time.Second, 30 * time.Second

	watchInterval = 250 * time.Millisecond
)

// judgedBytes is how much of a body decides whether it is a stream.
const judgedBytes = 1 << 20

// CutReply is the error of a request whose handler had not finished, but had sent something worth showing.
type CutReply struct{ Reply *tool.Reply }

func (*CutReply) Error() string { return "the reply was cut before the handler finished" }

var errCut = errors.New("the reply has been returned")

// A watch follows a reply that has been flushed, and may therefore be a stream.
type watch struct {
	timer        *time.Timer
	open, silent time.Duration
	size         int64 // of the body at the last look
	judged       int64 // the size at which it last proved to be no stream, or -1
	overlong     bool  // it has been open for longer than a read's stream may
	cut          *CutReply
	sequel       *Sequel // of a write that runs on after the cut
	done         bool    // the handler has returned
}

// startWatch runs at a flush. A reply with a length is never a stream.
func (w *Recorder) startWatch() {
	// Do not cut a function's write short. The function could not continue without knowing the
	// outcome, and returning would cancel the write.
	if w.watch != nil || w.reply.Status/100 != 2 || w.reply.Header["Content-Length"] != nil || w.Step && w.Writes {
		return
	}
	w.watch = &watch{judged: -1}
	// From here on other goroutines read the headers, and the handler may still hold the map.
	w.reply.Header = w.reply.Header.Clone()
	if !w.Step {
		w.Account.watch(w)
	}
	if !w.Patient {
		w.watch.timer = time.AfterFunc(watchInterval, w.look)
	}
}

// stopWatch runs when the handler returns.
func (w *Recorder) stopWatch() {
	if w.watch == nil {
		return
	}
	// If the time-out ended the handler, what has arrived is still wanted.
	w.watch.done = w.ctx.Context.Err() == nil
	if w.watch.timer != nil {
		w.watch.timer.Stop()
	}
}

// look returns the reply early if it is a stream that has been silent, or open, for long enough.
func (w *Recorder) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.watch
	if s.done || w.lost != nil && s.sequel == nil || w.ctx.Err() != nil {
		return
	}
	s.open, s.silent = s.open+watchInterval, s.silent+watchInterval
	if s.size != w.size {
		s.size, s.silent = w.size, 0
	}
	if s.sequel != nil {
		w.superviseWrite()
		return
	}
	if s.open == readStream {
		s.overlong, s.judged = true, -1
	}
	if !w.isDue() || !w.isStream() {
		s.timer.Reset(watchInterval)
		return
	}
	if w.Writes {
		w.runOn()
		return
	}
	w.cutReply(tool.StillOpen)
	if !w.Step {
		w.Account.answer(s.cut)
	}
	w.ctx.cancel()
}

// runOn answers a write early and leaves it running, since stopping it could roll it back. Of what it still writes,
// only the end is kept.
func (w *Recorder) runOn() {
	if lifted := w.Account.liftTimeout(); !lifted {
		return
	}
	s := w.watch
	s.sequel = &Sequel{compressed: w.reply.Header["Content-Encoding"] != nil}
	w.cutReply(tool.StillOpen)
	s.sequel.keep(s.cut.Reply.Body) // before the caller has it, whose Rewrite may change it in place
	w.Account.answer(s.cut)
	s.timer.Reset(watchInterval)
}

func (w *Recorder) isDue() bool {
	s := w.watch
	if w.Writes {
		return s.silent >= writeSilence || s.open >= writeStream
	}
	// The first entry may have to wait for a query, so allow it as much silence as a write gets.
	return s.silent >= readSilence && w.size > 0 || s.silent >= writeSilence || s.open >= readStream
}

// isStream reports whether the Content-Type, the body or the request shows that the reply may never end. A
// download or a single JSON value that is only slow shows none of that.
func (w *Recorder) isStream() bool {
	label := w.reply.Header.Get("Content-Type")
	essence := tool.Essence(label)
	vendors := strings.Contains(essence, "/vnd.") && strings.HasSuffix(essence, "-stream") // as Docker's logs are
	if tool.IsSequenceType(label) || tool.IsEventStream(label) || vendors {
		return true
	}
	if w.watch.judged == w.size || w.watch.judged >= judgedBytes {
		return false
	}
	stream := w.bodyIsStream(w.start())
	if !stream {
		w.watch.judged = w.size
	}
	return stream
}

func (w *Recorder) bodyIsStream(start []byte) bool {
	if !jsonscan.Opens(start) {
		return asksToFollow(w.query)
	}
	first, rest := jsonscan.Next(start)
	if first == nil {
		return false
	}
	if _, err := jsonscan.Scan(first, nil, ""); err != nil {
		return asksToFollow(w.query) // a log whose lines start with a bracket
	}
	if jsonscan.Opens(rest) {
		return true
	}
	// A handler may answer with one value and then commit or clean up, so one object alone proves little.
	lingers := w.watch.overlong && !w.Writes && len(bytes.TrimSpace(rest)) == 0
	return lingers && first[0] == '{' || asksToFollow(w.query) && (first[0] == '{' || len(bytes.TrimSpace(rest)) > 0)
}

// asksToFollow reports whether a query has one of the usual switches for a reply that stays open.
func asksToFollow(query string) bool { return switchesOn(query, "follow", "watch", "stream") }

func switchesOn(query string, names ...string) bool {
	values, _ := url.ParseQuery(strings.ToLower(query)) // Portico wrote it
	return slices.ContainsFunc(names, func(name string) bool {
		return values.Get(name) == "true" || values.Get(name) == "1"
	})
}

// labelWatch gives a finished watch the label of a series, so that it is a list even with one event or none. It goes
// by watch and stream, since follow may be about links.
func (w *Recorder) labelWatch() {
	body := bytes.TrimSpace(w.reply.Body)
	if w.Writes || w.lost != nil || len(body) > 0 && (w.watch == nil || body[0] != '{') {
		return
	}
	label := w.reply.Header.Get("Content-Type")
	if tool.IsJSONType(tool.Essence(label)) && switchesOn(w.query, "watch", "stream") {
		w.reply.Header.Set("Content-Type", label+";stream=watch")
	}
}

// start returns the start of the body so far, decompressed.
func (w *Recorder) start() []byte {
	start := w.body.Start(judgedBytes)
	codings := takeCodings(w.reply.Header.Clone())
	if codings == nil {
		return start
	}
	plain, err := decompressor(start, codings)
	if err != nil {
		return nil
	}
	start, _ = io.ReadAll(io.LimitReader(plain, judgedBytes)) // it ends early, since the rest has not come
	return start
}

// cutReply makes the reply out of what has arrived so far.
func (w *Recorder) cutReply(ending tool.Ending) {
	w.reply.Ending = ending
	w.finishBody()
	reply := w.reply
	reply.Lost = w.explainLoss()
	w.watch.cut, w.lost = &CutReply{&reply}, errCut
}

// atTimeout returns what has arrived of a stream or a text when the call's time is up, or nil.
func (w *Recorder) atTimeout() *CutReply {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watch.done || w.lost != nil {
		return w.watch.cut
	}
	w.watch.overlong, w.watch.judged = true, -1
	label := tool.Essence(w.reply.Header.Get("Content-Type"))
	if w.isStream() || w.size > 0 && strings.HasPrefix(label, "text/") && !jsonscan.Opens(w.start()) {
		w.cutReply(tool.TimedOut)
	}
	return w.watch.cut
}
