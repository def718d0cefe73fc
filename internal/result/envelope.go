package result

import (
	"strings"

	"github.com/portico/portico/internal/jsonscan"
)

// isID reports whether a member of this name makes its object a record. A long
// record is returned in parts, whereas an envelope is cut at the lists inside
// it.
func isID(name string) bool { return strings.EqualFold(name, "id") || name == "_id" }

func isRecord(object []byte) bool {
	for name := range jsonscan.Members(object) {
		if isID(name) {
			return true
		}
	}
	return false
}

// layOut lays doc out for a first result of room characters.
func (c *call) layOut(doc jsonscan.Document, room int) layout {
	direct := firstLayout(doc, false, room)
	if len(direct.walked) > 0 && c.leavesRoom(direct.fixed, room) || doc.JSON[0] != '{' || isRecord(doc.JSON) {
		return direct
	}
	return firstLayout(doc, true, room)
}
