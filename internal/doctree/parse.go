package doctree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Parse reads one JSON value. The tree shares no memory with doc.
func Parse(doc []byte) (*Node, error) {
	if tooManyInJSON(doc) {
		return nil, ErrTooManyNodes
	}
	p := parser{dec: newDecoder(doc), seen: map[string]string{}}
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

func newDecoder(doc []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(doc), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

type parser struct {
	dec     *jsontext.Decoder
	seen    map[string]string // documents repeat their keys and descriptions
	pending []Node            // the children of every open object and array
	scratch []byte
}

func (p *parser) value() (Node, error) {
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
		kids = lastWins(kids)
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

// Override returns the members of base and over, where over's replace base's.
func Override(base, over []Node) []Node { return distinct(slices.Concat(base, over), false) }

// lastWins settles a repeated key as JSON parsers commonly do, and marks it.
func lastWins(members []Node) []Node { return distinct(members, true) }

// distinct leaves one member of each name, in the place of the first and with
// the value of the last.
func distinct(members []Node, mark bool) []Node {
	if len(members) < 2 {
		return members
	}
	at := make(map[string]int, len(members))
	kept := members[:0]
	for _, m := range members {
		if i, ok := at[m.Key]; ok {
			m.Repeated = m.Repeated || mark
			kept[i] = m
			continue
		}
		at[m.Key] = len(kept)
		kept = append(kept, m)
	}
	return kept
}
