package schema

import (
	"strings"

	"github.com/portico/portico/internal/text"
)

// Limits on what describes a value, in bytes.
const (
	maxDescription = 2048
	maxBrief       = 120
	maxDefault     = 512
)

// brief returns the start of a description: its first sentence, if that is short.
func brief(words string) string {
	words, _, _ = strings.Cut(words, "\n")
	if end := strings.Index(words, ". "); end >= 0 {
		words = words[:end+1]
	}
	return text.Clip(words, maxBrief)
}
