package openapi

import (
	"errors"
	"strings"

	"github.com/portico/portico/toolcatalog"
)

// confirmMark is the confirm member of x-mcp: true, false or "browser".
type confirmMark struct{ *toolcatalog.Confirmation }

func (m *confirmMark) UnmarshalJSON(data []byte) error {
	switch strings.ToLower(strings.Trim(string(data), `"`)) {
	case "true", "yes":
		m.Confirmation = &toolcatalog.Confirmation{}
	case "browser":
		m.Confirmation = &toolcatalog.Confirmation{InBrowser: true}
	case "false", "no":
		m.Confirmation = nil
	default:
		return errors.New("confirm must be true, false or browser")
	}
	return nil
}
