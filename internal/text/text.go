// Package text clips, folds and cleans the words that Portico shows to a model,
// a person or a terminal.
package text

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Clip shortens s to at most limit bytes, at a word where it can, and marks the cut.
func Clip(s string, limit int) string {
	const mark = "…"
	if len(s) <= limit {
		return s
	}
	end := max(limit-len(mark), 0)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	if space := strings.LastIndexAny(s[:end], " \n"); space > end/2 {
		end = space
	}
	return s[:end] + mark
}

// Series joins as many items as fit in about limit bytes, and counts the rest.
func Series(items []string, limit int) string {
	size := 0
	for i, item := range items {
		size += len(item) + len(", ")
		if size > limit && i > 0 {
			return fmt.Sprintf("%s and %d more", strings.Join(items[:i], ", "), len(items)-i)
		}
	}
	return strings.Join(items, ", ")
}
