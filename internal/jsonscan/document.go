// Package jsonscan reads JSON in place. One pass validates a document, checks
// its types against a schema and finds its lists, without copying or decoding.
//
// It exists because reading tokens with jsontext takes longer than encoding the
// same document did: BenchmarkScan compares them, and FuzzScan checks that they
// agree.
package jsonscan

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/portico/portico/internal/schema"
)

// MaxDepth is how deeply arrays and objects may nest. It leaves room for the
// protocol's envelope below the depth at which clients stop parsing.
const MaxDepth = 500

// MaxLists is the most lists that a Document describes, which bounds the memory
// that a huge map of short lists can take.
const MaxLists = 10_000

// The reasons that Scan refuses a document.
var (
	ErrSyntax = errors.New("not valid JSON")
	ErrDepth  = fmt.Errorf("nested more than %d levels deep", MaxDepth)
)

// Document is valid, compact JSON in UTF-8, and what a scan found in it.
type Document struct {
	JSON  []byte // the input itself, unless that had to be changed
	Chars int    // code points in JSON
	// Lists holds the document if it is an array, else the arrays directly on
	// it, in order. Empty arrays, and any past MaxLists, are left out.
	Lists []List
	// Mismatch is the offset of the first value whose type the schema does not
	// allow, or -1.
	Mismatch int
	// Undeclared says that an object has a member that its closed schema lacks.
	Undeclared bool
	// HasKey says that the document is an object with the key given to Scan.
	HasKey bool
	// Repaired says that U+FFFD stands in for something that was not Unicode.
	Repaired bool
}

// List is an array that has items.
type List struct {
	Parent     string // the path of a nested list's object, ending in a dot
	Key        []byte // as written, with its quotes; nil for the document itself
	Start, End int    // the bytes between the brackets
	Chars      int    // code points in those bytes
	Items      int
}

// Scan reads one JSON value. Of s, which may be nil and must have no cycle through
// AnyOf, it heeds Types, Items, Properties, AdditionalProperties, Closed and AnyOf.
func Scan(data []byte, s *schema.Schema, key string) (Document, error) {
	data = bytes.Trim(data, " \t\r\n")
	doc, err := scanCompact(data, s, key)
	// Of the values, only a string, an object and an array can be mended, so other text is not worth a copy.
	if !errors.Is(err, ErrSyntax) || len(data) == 0 || data[0] != '"' && data[0] != '{' && data[0] != '[' {
		return doc, err
	}
	data, repaired := compact(data)
	doc, err = scanCompact(data, s, key)
	doc.Repaired = repaired
	return doc, err
}

func scanCompact(data []byte, s *schema.Schema, key string) (Document, error) {
	sc := scanner{data: data, key: key, mismatch: -1}
	end := sc.value(0, s, 0)
	if sc.tooDeep {
		return Document{}, ErrDepth
	}
	if end != len(data) {
		return Document{}, ErrSyntax
	}
	return Document{
		JSON:       data,
		Chars:      len(data) - sc.continuations,
		Lists:      sc.lists,
		Mismatch:   sc.mismatch,
		Undeclared: sc.undeclared,
		HasKey:     sc.hasKey,
	}, nil
}
