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
// keep the validator's exact arithmetic cheap.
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
}

func (e *Error) Error() string { return strings.TrimSpace(e.Path + " " + e.Reason) }

type parser struct {
	decoder jsontext.Decoder
	buffer  bytes.Buffer
	data    []byte
	pending []Node // items of the arrays and objects still open
	values  int
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// Parse reads one value that lies depth arrays and objects deep. A repeated
// member is refused, since readers disagree about which one counts. The tree
// refers to data.
func Parse(data []byte, depth int) (Node, *Error) {
	p := parsers.Get().(*parser)
	p.data, p.values, p.buffer = data, 0, *bytes.NewBuffer(data)
	p.decoder.Reset(&p.buffer) // it reads a bytes.Buffer in place
	n, err := p.value(depth)
	if err == nil && len(bytes.TrimLeft(data[p.decoder.InputOffset():], space)) > 0 {
		err = &Error{Reason: "is not valid JSON: more follows the value"}
	}
	if err == nil && len(data) <= 64<<10 { // a pooled parser keeps its input alive
		parsers.Put(p)
	}
	return n, err
}

const space = " \t\r\n"

func (p *parser) value(depth int) (n Node, _ *Error) {
	start := p.decoder.InputOffset()
	token, err := p.decoder.ReadToken()
	if err != nil {
		return n, syntax(err)
	}
	if p.values++; p.values > MaxValues {
		return n, &Error{Reason: fmt.Sprintf("goes past the limit of %d values in a call", MaxValues)}
	}
	switch token.Kind() {
	case 't', 'f':
		n.Kind, n.Text = Boolean, strconv.FormatBool(token.Bool())
	case '"':
		n.Kind, n.Text = String, token.String()
	case '0':
		if n.Kind, n.Text = Number, token.String(); !withinLimits(n.Text) {
			return n, &Error{Reason: fmt.Sprintf("is a number past the limit of %d characters or an exponent of %d", MaxNumberLength, MaxExponent)}
		}
	case '[', '{':
		if depth >= MaxDepth {
			return n, &Error{Reason: fmt.Sprintf("is nested past the limit of %d levels", MaxDepth)}
		}
		if n.Kind = Array; token.Kind() == '{' {
			n.Kind = Object
		}
		if err := p.items(&n, depth+1); err != nil {
			return n, err
		}
	}
	end := p.decoder.InputOffset()
	n.source = bytes.TrimLeft(p.data[start:end:end], space+",:")
	return n, nil
}

func (p *parser) items(n *Node, depth int) *Error {
	first := len(p.pending)
	defer func() { p.pending = p.pending[:first] }()
	for next := p.decoder.PeekKind(); next != ']' && next != '}'; next = p.decoder.PeekKind() {
		var name string
		if n.Kind == Object {
			token, err := p.decoder.ReadToken()
			if err != nil {
				return syntax(err)
			}
			name = token.String()
		}
		item, err := p.value(depth)
		item.Name = name
		p.pending = append(p.pending, item)
		if err != nil {
			n.Items = p.pending[first:]
			err.Path = Under(n.Child("", len(n.Items)-1), err.Path)
			return err
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return syntax(err)
	}
	n.Items = slices.Clone(p.pending[first:])
	return nil
}

// Under returns a path that is relative to parent as a whole one.
func Under(parent, path string) string {
	if path == "" || path[0] == '[' {
		return parent + path
	}
	return Join(parent, path)
}

func syntax(err error) *Error {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(e, jsontext.ErrDuplicateName) {
			return &Error{Path: e.JSONPointer.LastToken(), Reason: "is given twice; give it once"}
		}
		err = e.Err
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &Error{Reason: "is not valid JSON: it ends too soon"}
	}
	return &Error{Reason: fmt.Sprintf("is not valid JSON: %v", err)}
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
