// Package splice keeps large values out of the MCP SDK's encoder, which scans
// a result several times. The SDK encodes a message that holds short
// placeholders, and the values, encoded once, are written in their place.
package splice

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A placeholder is this many random bytes, so no text from a client or an API
// can pass for one. A multiple of three has no padding in base64.
const placeholderBytes = 18

// Below this size a value costs the SDK less than a placeholder would.
const minSize = 128

// Table holds values until the message that names them is written. It is safe
// for concurrent use. A nil Table returns every value as it is.
type Table struct {
	mu      sync.Mutex
	pending []value
	first   [2]value // room for a result, as data and as text
}

type value struct {
	placeholder []byte // as it stands in the message, quotes included
	parts       [][]byte
	encode      func(dst, src []byte) []byte // of the one part; nil if the parts are JSON
}

// JSON stands for the valid, compact JSON value that the parts make up.
func (t *Table) JSON(parts ...[]byte) json.RawMessage {
	if t == nil {
		return bytes.Join(parts, nil)
	}
	if len(parts) == 1 && len(parts[0]) < minSize {
		return parts[0]
	}
	_, quoted := t.put(parts, nil)
	return quoted
}

// JSONText stands for a string whose content is valid, compact JSON.
func (t *Table) JSONText(text []byte) string {
	if t == nil || len(text) < minSize {
		return string(text)
	}
	_, quoted := t.put([][]byte{text}, quoteJSON)
	return string(quoted[1 : len(quoted)-1])
}

// Text stands for any string.
func (t *Table) Text(text string) string {
	if t == nil || len(text) < minSize {
		return text
	}
	encoded, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+len(text)/8), text) // invalid UTF-8 is replaced, as the SDK would
	_, quoted := t.put([][]byte{encoded}, nil)
	return string(quoted[1 : len(quoted)-1])
}

// Bytes stands for data that is sent in base64.
func (t *Table) Bytes(data []byte) []byte {
	if t == nil || len(data) < minSize {
		return data
	}
	raw, _ := t.put([][]byte{data}, quoteBase64)
	return raw
}

func (t *Table) put(parts [][]byte, encode func(dst, src []byte) []byte) (raw, quoted []byte) {
	raw = make([]byte, placeholderBytes, 3*placeholderBytes)
	_, _ = rand.Read(raw) // never fails
	quoted = quoteBase64(raw[placeholderBytes:], raw)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending == nil {
		t.pending = t.first[:0]
	}
	t.pending = append(t.pending, value{quoted, parts, encode})
	return raw, quoted
}

// take removes and returns the value whose placeholder comes first in message.
func (t *Table) take(message []byte) (v value, at int, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	first := -1
	for i, candidate := range t.pending {
		if j := bytes.Index(message, candidate.placeholder); j >= 0 && (first < 0 || j < at) {
			first, at = i, j
		}
	}
	if first < 0 {
		return value{}, 0, false
	}
	v = t.pending[first]
	t.pending = slices.Delete(t.pending, first, first+1)
	return v, at, true
}
