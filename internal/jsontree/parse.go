package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on what Parse reads. Those on numbers leave room for any float64 and
// keep exact arithmetic cheap.
const (
	MaxDepth        = 64
	MaxValues       = 100_000
	MaxNumberLength = 400
	MaxExponent     = 400
)

// Error says where JSON was refused and why, in words fit for a model.
type Error struct {
	Path   string // empty at the root
	Reason string // reads on from the path

	cause error // if the text is not JSON
}

func (e *Error) Error() string { return strings.TrimSpace(e.Path + " " + e.Reason) }

type parser struct {
	decoder *jsontext.Decoder
	pending []Node // items of the arrays and objects still open
	scratch []byte

	// In a document, which repeats its names and descriptions, equal strings are kept once.
	seen map[string]string

	// In arguments, a string with no escapes is a slice of text, which is a single copy of data.
	buffer  bytes.Buffer
	data    []byte
	text    string
	values  int
	sources [][]byte // of the items at depth 1
}

var parsers = sync.Pool{New: func() any { return &parser{decoder: new(jsontext.Decoder)} }}

// maxPooled is the largest input whose parser is kept, with the buffers that it has grown.
const maxPooled = 256 << 10

// Parse reads one value that lies depth arrays and objects deep. A repeated member is refused, since readers
// disagree about which one counts.
func Parse(data []byte, depth int) (Node, *Error) {
	if n, ok := simpleScalar(data); ok {
		return n, nil
	}
	p := parserOf(data)
	defer p.release()
	return p.whole(data, depth)
}

// simpleScalar reads the most common arguments, a short word or number, without the decoder. Starting the
// decoder would cost more than the rest of the work.
func simpleScalar(data []byte) (Node, bool) {
	if len(data) == 0 || len(data) > 64 {
		return Node{}, false
	}
	if '1' <= data[0] && data[0] <= '9' && !slices.ContainsFunc(data, func(c byte) bool { return c < '0' || c > '9' }) {
		return Node{Kind: Number, Text: string(data)}, true
	}
	last := len(data) - 1
	special := func(c byte) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' }
	if last > 0 && data[0] == '"' && data[last] == '"' && !slices.ContainsFunc(data[1:last], special) {
		return Node{Kind: String, Text: string(data[1:last])}, true
	}
	return Node{}, false
}

// ParseWithSources is Parse at depth 0. It also appends to sources the part of data that each of the value's
// items was read from.
func ParseWithSources(data []byte, sources [][]byte) (Node, [][]byte, *Error) {
	p := parserOf(data)
	defer p.release()
	p.data = data
	n, err := p.whole(data, 0)
	return n, append(sources, p.sources...), err
}

func parserOf(data []byte) *parser {
	p := parsers.Get().(*parser)
	p.text, p.values, p.buffer = string(data), 0, *bytes.NewBuffer(data)
	p.decoder.Reset(&p.buffer) // it reads a bytes.Buffer in place
	return p
}

func (p *parser) release() {
	if len(p.text) > maxPooled || len(p.pending) > 0 {
		return
	}
	clear(p.sources)
	p.data, p.text, p.sources = nil, "", p.sources[:0]
	parsers.Put(p)
}

func (p *parser) isDocument() bool { return p.seen != nil }

const space = " \t\r\n"

var errTrailing = errors.New("more follows the value")

func (p *parser) whole(data []byte, depth int) (Node, *Error) {
	n, err := p.value(p.decoder.PeekKind(), depth)
	if err == nil && len(bytes.TrimLeft(data[p.decoder.InputOffset():], space)) > 0 {
		err = syntax(errTrailing)
	}
	return n, err
}

// value reads the next value, which is of the given kind.
func (p *parser) value(kind jsontext.Kind, depth int) (Node, *Error) {
	p.values++
	if p.values > MaxValues && !p.isDocument() {
		return Node{}, &Error{Reason: fmt.Sprintf("goes past the limit of %d values in a call", MaxValues)}
	}
	switch kind {
	case '[':
		return p.container(Array, depth)
	case '{':
		return p.container(Object, depth)
	}
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return Node{}, syntax(err)
	}
	switch kind {
	case '"':
		return Node{Kind: String, Text: p.unquote(raw)}, nil
	case 't', 'f':
		return Node{Kind: Boolean, Text: strconv.FormatBool(kind == 't')}, nil
	case 'n':
		return Node{}, nil
	}
	if p.isDocument() {
		return Node{Kind: Number, Text: p.intern(raw)}, nil
	}
	number := p.last(raw)
	if !withinLimits(number) {
		return Node{}, &Error{Reason: fmt.Sprintf("is a number past the limit of %d characters or an exponent of %d",
			MaxNumberLength, MaxExponent)}
	}
	return Node{Kind: Number, Text: number}, nil
}

func (p *parser) container(kind Kind, depth int) (Node, *Error) {
	if depth >= MaxDepth && !p.isDocument() {
		return Node{}, &Error{Reason: fmt.Sprintf("is nested past the limit of %d levels", MaxDepth)}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return Node{}, syntax(err)
	}
	first := len(p.pending)
	for next := p.decoder.PeekKind(); next != ']' && next != '}'; next = p.decoder.PeekKind() {
		var name string
		if kind == Object {
			raw, err := p.decoder.ReadValue()
			if err != nil {
				return Node{}, syntax(err)
			}
			name = p.unquote(raw)
			next = p.decoder.PeekKind()
		}
		start, index := p.decoder.InputOffset(), len(p.pending)-first
		item, err := p.value(next, depth+1)
		if err != nil {
			err.Path = Under(step(kind, name, index), err.Path)
			return Node{}, err
		}
		if depth == 0 && p.data != nil {
			end := p.decoder.InputOffset()
			p.sources = append(p.sources, bytes.TrimLeft(p.data[start:end:end], space+",:"))
		}
		item.Name = name
		p.pending = append(p.pending, item)
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return Node{}, syntax(err)
	}
	n := Node{Kind: kind, Items: slices.Clone(p.pending[first:])}
	clear(p.pending[first:])
	p.pending = p.pending[:first]
	if len(n.Items) == 0 {
		n.Items = nil // an empty clone would keep pending alive
	}
	if kind == Object && p.isDocument() {
		n.Items = LastWins(n.Items)
	}
	return n, nil
}

func step(container Kind, name string, index int) string {
	if container == Array {
		return "[" + strconv.Itoa(index) + "]"
	}
	return Join("", name)
}

// last returns raw, which the decoder has just read, as a part of p.text.
func (p *parser) last(raw []byte) string {
	end := int(p.decoder.InputOffset())
	return p.text[end-len(raw) : end]
}

func (p *parser) unquote(raw []byte) string {
	if !p.isDocument() && bytes.IndexByte(raw, '\\') < 0 {
		return p.last(raw)[1 : len(raw)-1]
	}
	p.scratch, _ = jsontext.AppendUnquote(p.scratch[:0], raw) // the error only says that bad UTF-8 was replaced
	if p.isDocument() {
		return p.intern(p.scratch)
	}
	return string(p.scratch)
}

func (p *parser) intern(b []byte) string {
	s, ok := p.seen[string(b)]
	if !ok {
		s = string(b)
		p.seen[s] = s
	}
	return s
}

func syntax(cause error) *Error {
	err := cause
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(e, jsontext.ErrDuplicateName) {
			return &Error{Path: e.JSONPointer.LastToken(), Reason: "is given twice; give it once"}
		}
		err = e.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &Error{Reason: "is not valid JSON: it ends too soon", cause: cause}
	}
	return &Error{Reason: fmt.Sprintf("is not valid JSON: %v", err), cause: cause}
}

func withinLimits(number string) bool {
	if len(number) > MaxNumberLength {
		return false
	}
	i := strings.IndexAny(number, "eE")
	if i < 0 {
		return true
	}
	exponent, err := strconv.Atoi(number[i+1:])
	return err == nil && -MaxExponent <= exponent && exponent <= MaxExponent
}
