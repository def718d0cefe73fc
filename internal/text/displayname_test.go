package text

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzDisplayName(f *testing.F) {
	for name, want := range map[string]string{
		"Claude Code": "Claude Code", "日本語 😀 <b>": "日本語 😀 <b>", "हिन्दी": "हिन्दी",
		" a\r\n\u2028 b\u00a0":      "a b",
		"a\u202eb\u200b\x00\xffc":   "abc",
		"\u3164\u2800\u115f\ue000":  "",
		"e\u0301\u200d\u0301\u0301": "e\u0301\u0301",
		"\u0301a \u0301 b":          "a b",
		strings.Repeat("é", 61):     strings.Repeat("é", 60),
	} {
		if got := DisplayName(name); got != want {
			f.Errorf("DisplayName(%+q) = %+q, want %+q", name, got, want)
		}
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		got := DisplayName(name)
		hidden := strings.ContainsFunc(got, func(r rune) bool {
			return r != ' ' && unicode.In(r, unicode.C, unicode.Z)
		})
		if hidden || !utf8.ValidString(got) || utf8.RuneCountInString(got) > maxDisplayName || DisplayName(got) != got {
			t.Errorf("DisplayName(%+q) = %+q", name, got)
		}
	})
}
