package scan

import (
	"go/token"
	"slices"
)

// A stream is the reply, or one decoder of the body. Its type is only sure if it carries a single JSON value.
type stream struct {
	part Part
	// carried says whether the current path has passed a value through it.
	carried *cell
	level   int // where it last did
}

func newStream(part Part) *stream { return &stream{part: part, carried: &cell{value: boolean(false)}} }

// newDecoder returns a decoder of the body.
func (m *machine) newDecoder(c *call) *value {
	s := newStream(BodyPart)
	m.exchange.streams = append(m.exchange.streams, s)
	return &value{kind: isDecoder, typ: c.result, target: s.carried}
}

// decodeNext simulates a decoder's Decode.
func (m *machine) decodeNext(decoder *value, c *call) {
	streams := m.exchange.streams
	i := slices.IndexFunc(streams, func(s *stream) bool { return s.carried == decoder.target })
	if i < 0 { // middleware made it
		m.decodeJSON(c.arg(0), c.pos)
		return
	}
	// Decoding again into an empty struct only checks that nothing follows the first value.
	if again, _ := decoder.target.value.truth(); again && isEmpty(c.arg(0), 1) && Members(c.arg(0).typ) == nil {
		return
	}
	m.pass(streams[i], c.pos)
	m.decodeJSON(c.arg(0), c.pos)
}

// noteEncoded records that a JSON value is written to the reply.
func (m *machine) noteEncoded(pos token.Pos) {
	if x := m.exchange; slices.ContainsFunc(x.status.value.options(), isSuccess) {
		m.pass(x.streams[0], pos)
	}
}

// pass records that a value goes through s.
func (m *machine) pass(s *stream, pos token.Pos) {
	if m.failing {
		return
	}
	if again, _ := s.carried.value.truth(); again {
		m.doubtSeries(s, pos)
	}
	s.level = m.exchange.level
	m.set(s.carried, boolean(true))
}

// watchStreams runs one round of a loop, and doubts each stream that the next round would use again.
func (m *machine) watchStreams(pos token.Pos, round func()) {
	x := m.exchange
	if x == nil {
		round()
		return
	}
	var before []*value
	for _, s := range x.streams {
		before = append(before, s.carried.value)
	}
	round()
	for i, was := range before {
		if s := x.streams[i]; !m.left && s.level == x.level && !same(was, s.carried.value) {
			m.doubtSeries(s, pos)
		}
	}
}

func (m *machine) doubtSeries(s *stream, pos token.Pos) {
	m.doubt(s.part, pos, "it may be a series of JSON values")
}
