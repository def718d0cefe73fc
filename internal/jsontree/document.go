package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxNodes bounds the values in a document, and so the memory that it takes.
// They are counted before any is built.
const MaxNodes = 4_000_000

// ErrTooManyNodes refuses a document of more than MaxNodes values.
var ErrTooManyNodes = fmt.Errorf("the document has more than %d values", MaxNodes)

// ParseDocument reads a schema or an API document. Of a repeated member the last value counts, and invalid
// UTF-8 is replaced. The tree shares no memory with doc.
func ParseDocument(doc []byte) (*Node, error) {
	if hasTooManyNodes(doc) {
		return nil, ErrTooManyNodes
	}
	p := parser{decoder: newDecoder(doc), seen: map[string]string{}}
	root, bad := p.whole(doc, 0)
	if bad == nil {
		return &root, nil
	}
	offset, err := p.decoder.InputOffset(), bad.cause
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(doc[:min(int(offset), len(doc))], []byte("\n")), err)
}

func newDecoder(doc []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(doc),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

func hasTooManyNodes(doc []byte) bool {
	if bytes.Count(doc, []byte(","))+bytes.Count(doc, []byte("["))+bytes.Count(doc, []byte("{")) < MaxNodes {
		return false // each value but the first follows one of these
	}
	dec := newDecoder(doc)
	for count := 0; count <= MaxNodes; {
		in, read := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if err != nil {
			return false // the parser says what is wrong
		}
		if isKey := in == '{' && read%2 == 0; !isKey && token.Kind() != ']' {
			count++
		}
	}
	return true
}

// Override returns the members of base and over, where over's replace base's.
func Override(base, over []Node) []Node { return distinct(slices.Concat(base, over), false) }

// LastWins settles a repeated key as JSON parsers commonly do, and marks it.
func LastWins(members []Node) []Node { return distinct(members, true) }

// distinct leaves one member of each name, in the place of the first and with
// the value of the last.
func distinct(members []Node, mark bool) []Node {
	if len(members) < 2 {
		return members
	}
	at := make(map[string]int, len(members))
	kept := members[:0]
	for _, m := range members {
		if i, ok := at[m.Name]; ok {
			m.Repeated = m.Repeated || mark
			kept[i] = m
			continue
		}
		at[m.Name] = len(kept)
		kept = append(kept, m)
	}
	return kept
}
