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

// layOut lays doc out for a first result of room characters, of which _info takes reserved.
func (c *call) layOut(doc jsonscan.Document, room, reserved int) layout {
	direct := firstLayout(doc, false, room)
	// With no offset to go on with, a cut loses items: only an error is worse.
	needed := direct.fixed+reserved > room && (c.offsetArg != "" || direct.fixed > overshoot*c.maxChars)
	if !needed || doc.JSON[0] != '{' || isRecord(doc.JSON) {
		return direct
	}
	if nested := firstLayout(doc, true, room); nested.fixed <= room {
		return nested
	}
	return direct
}
