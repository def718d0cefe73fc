package doctree

import (
	"bytes"
	"fmt"
	"strings"
)

// MaxNodes bounds the values in a document, and so the memory that it takes.
// They are counted before any is built.
const MaxNodes = 4_000_000

// ErrTooManyNodes refuses a document of more than MaxNodes values.
var ErrTooManyNodes = fmt.Errorf("the document has more than %d values", MaxNodes)

func tooManyInJSON(doc []byte) bool {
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

// tooManyInYAML counts the marks that can start a value, those in text included,
// since the YAML library gives nothing until it has built everything.
func tooManyInYAML(doc []byte) bool {
	count := 0
	for i, c := range doc {
		switch c {
		case ',', '[', '{':
			count++
		case ':', '-', '?':
			if i+1 == len(doc) || doc[i+1] >= 0x80 || strings.IndexByte(" \t\r\n", doc[i+1]) >= 0 {
				count++
			}
		}
	}
	return count > MaxNodes
}
