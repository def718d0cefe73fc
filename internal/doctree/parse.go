package doctree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxNodes bounds the values in a document, and so the memory that it takes.
const MaxNodes = 8_000_000

// ErrTooManyNodes refuses a document of more than MaxNodes values.
var ErrTooManyNodes = fmt.Errorf("the document has more than %d values", MaxNodes)

// Parse reads one JSON value. The tree shares no memory with doc.
func Parse(doc []byte) (*Node, error) {
	p := parser{
		dec:  jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		seen: map[string]string{},
	}
	root, err := p.value()
	if err == nil {
		if _, rest := p.dec.ReadToken(); !errors.Is(rest, io.EOF) {
			err = errors.New("more text follows the JSON value")
		}
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		offset := p.dec.InputOffset()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = syntax.ByteOffset, syntax.Err
		}
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(doc[:min(int(offset), len(doc))], []byte("\n")), err)
	}
	return &root, nil
}

type parser struct {
	dec     *jsontext.Decoder
	seen    map[string]string // documents repeat their keys and descriptions
	pending []Node            // the children of every open object and array
	scratch []byte
	count   int
}

func (p *parser) value() (Node, error) {
	if p.count++; p.count > MaxNodes {
		return Node{}, ErrTooManyNodes
	}
	switch p.dec.PeekKind() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(Array, ']')
	}
	raw, err := p.dec.ReadValue()
	if err != nil {
		return Node{}, err
	}
	switch raw.Kind() {
	case '"':
		p.scratch, _ = jsontext.AppendUnquote(p.scratch[:0], raw) // the error only says that bad UTF-8 was replaced
		return Node{Kind: String, Text: p.intern(p.scratch)}, nil
	case '0':
		return Node{Kind: Number, Text: p.intern(raw)}, nil
	case 'n':
		return Node{Kind: Null}, nil
	default:
		return Node{Kind: Bool, Text: p.intern(raw)}, nil
	}
}

func (p *parser) container(kind Kind, end jsontext.Kind) (Node, error) {
	if _, err := p.dec.ReadToken(); err != nil {
		return Node{}, err
	}
	start := len(p.pending)
	for p.dec.PeekKind() != end {
		var key Node
		var err error
		if kind == Object {
			p.count--
			if key, err = p.value(); err != nil {
				return Node{}, err
			}
		}
		kid, err := p.value()
		if err != nil {
			return Node{}, err
		}
		kid.Key = key.Text
		p.pending = append(p.pending, kid)
	}
	kids := slices.Clone(p.pending[start:])
	p.pending = p.pending[:start]
	if kind == Object {
		kids = LastWins(kids)
	}
	_, err := p.dec.ReadToken()
	return Node{Kind: kind, Kids: kids}, err
}

func (p *parser) intern(b []byte) string {
	s, ok := p.seen[string(b)]
	if !ok {
		s = string(b)
		p.seen[s] = s
	}
	return s
}

// LastWins leaves one member of each name, in the place of the first and with
// the value of the last, as JSON parsers commonly do.
func LastWins(members []Node) []Node {
	if len(members) < 2 {
		return members
	}
	at := make(map[string]int, len(members))
	kept := members[:0]
	for _, m := range members {
		if i, ok := at[m.Key]; ok {
			kept[i] = m
			continue
		}
		at[m.Key] = len(kept)
		kept = append(kept, m)
	}
	return kept
}
