package result

import (
	"strings"

	"github.com/portico/portico/internal/jsonscan"
)

// isID reports whether a member of this name makes its object a record. A record
// stays whole, where an envelope is cut at the lists nested within it.
func isID(name string) bool { return strings.EqualFold(name, "id") || name == "_id" }

func isRecord(object []byte) bool {
	for name := range jsonscan.Members(object) {
		if isID(name) {
			return true
		}
	}
	return false
}

// layOut spreads doc over results of room characters, of which _info takes reserved.
func (c *call) layOut(doc jsonscan.Document, room, reserved int) Layout {
	fits := doc.Chars+reserved <= room
	direct := NewLayout(doc, room, fits)
	// With no offset to go on with, a cut loses items: only an error is worse.
	needed := direct.Fixed+reserved > room && (c.offsetArg != "" || direct.Fixed > overshoot*c.maxChars)
	if !needed && !fits || doc.JSON[0] != '{' || isRecord(doc.JSON) {
		return direct
	}
	doc.Lists = doc.NestedLists()
	// A reply that fits, as it may once fields is added, keeps the offset's meaning.
	if nested := NewLayout(doc, room, fits); nested.Fixed <= room {
		return nested
	}
	return direct
}
