package result

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"strings"
)

// tokenPrefix starts every token. A new layout of the token needs a new prefix.
const tokenPrefix = "q_"

// maxTokenChars bounds what is decoded. It allows for maxOwnOffsetBytes.
const maxTokenChars = 320

// A cursor says where a cut result ended. Its token is the value of nextOffset. It holds only positions, short
// hashes and what the model itself sent, so any replica can take it. It needs no signature, since it chooses only
// among what the API has just given to the same caller.
type cursor struct {
	args mark // of the tool and its other arguments
	// ownOffset is the value of the API's own offset, which is lost when the token is passed in its place.
	ownOffset json.RawMessage

	spread spread
	nested bool // the lists are those of an envelope
	list   mark // of the list's name
	others mark // of the items of the other lists that have been shown
	place
	// part is how many bytes have been shown of a line or a string, and partMark is their mark.
	part     int
	partMark mark
	// Within a record that is given in parts, offset and path find the next value. before marks all that precedes it.
	offset       int
	path, before mark
	// changed says that items may have been missed at some step of the walk.
	changed bool
}

// inRecord reports whether c lies within a record that is given in parts.
func (c *cursor) inRecord() bool { return c.before != 0 }

// numbers lists what the token holds, with those that are usually zero last.
func (c *cursor) numbers(flags *int) []*int {
	return []*int{
		flags, &c.args, &c.index, &c.shown, &c.last, &c.next, &c.list, &c.others,
		&c.part, &c.partMark, &c.before, &c.offset, &c.path,
	}
}

// The token's flags. The spread and the id's name lie above them.
const (
	nestedFlag = 1 << iota
	changedFlag
	spreadUnit
	idUnit = spreadUnit * 4
)

// token returns the prefix and, in base64, a checksum, the numbers as varints and ownOffset.
func (c cursor) token() string {
	flags := int(c.spread)*spreadUnit + c.id*idUnit
	if c.nested {
		flags |= nestedFlag
	}
	if c.changed {
		flags |= changedFlag
	}
	var b []byte
	for _, n := range c.numbers(&flags) {
		b = binary.AppendUvarint(b, uint64(*n))
	}
	b = bytes.TrimRight(append(b, c.ownOffset...), "\x00")
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(append(checksum(b), b...))
}

func checksum(b []byte) []byte {
	return binary.BigEndian.AppendUint16(nil, uint16(crc32.ChecksumIEEE(b)))
}

// parseToken reports false for anything that token did not return.
func parseToken(token string) (c cursor, ok bool) {
	encoded, ok := strings.CutPrefix(token, tokenPrefix)
	if !ok || len(token) > maxTokenChars {
		return cursor{}, false
	}
	b, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || len(b) <= 2 || !bytes.Equal(b[:2], checksum(b[2:])) {
		return cursor{}, false
	}
	b = b[2:]
	var flags int
	for _, field := range c.numbers(&flags) {
		n, size := binary.Uvarint(b) // 0, 0 once the bytes have run out
		if size < 0 || n > math.MaxInt32 {
			return cursor{}, false
		}
		*field, b = int(n), b[size:]
	}
	c.nested, c.changed = flags&nestedFlag != 0, flags&changedFlag != 0
	c.spread, c.id = spread(flags%idUnit/spreadUnit), flags/idUnit
	if len(b) > 0 {
		c.ownOffset = b
	}
	return c, c.id <= len(idPaths) && (len(b) == 0 || json.Valid(b))
}
