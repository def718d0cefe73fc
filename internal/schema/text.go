package schema

import (
	"strings"
	"unicode/utf8"
)

// Limits on what describes a value, in bytes.
const (
	maxDescription = 2048
	maxBrief       = 120
	maxDefault     = 512
)

// Clip shortens text to at most limit bytes, at a word where it can, and marks the cut.
func Clip(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	if space := strings.LastIndexAny(text[:end], " \n"); space > end/2 {
		end = space
	}
	return text[:end] + mark
}

// brief returns the start of a description: its first sentence, if that is short.
func brief(text string) string {
	text, _, _ = strings.Cut(text, "\n")
	if end := strings.Index(text, ". "); end >= 0 {
		text = text[:end+1]
	}
	return Clip(text, maxBrief)
}
