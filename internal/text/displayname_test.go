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
		" a\r\n\u2028 b\u00a0":         "a b",
		"a\u202eb\u200b\x00\xffc":      "abc",
		"\u3164\u2800\u115f\ue000":     "",
		"e\u0301\u200d\u0301\u0301":    "e\u0301\u0301",
		"\u0301a \u0301 b":             "a b",
		strings.Repeat("é", 61):        strings.Repeat("é", 59) + "…",
		strings.Repeat("é", 60) + "  ": strings.Repeat("é", 60),

		"می\u200cخواهم": "می\u200cخواهم", "ශ්\u200dරී": "ශ්\u200dරී", "မြို့ လျှို့ဝှက်": "မြို့ လျှို့ဝှက်",
		"👩🏽\u200d💻 🏳\ufe0f\u200d🌈": "👩🏽\u200d💻 🏳\ufe0f\u200d🌈",
		"Cla\u200cu\u200dde\u200d": "Claude", "\u200cم\u200c\u200c\u200cی\u200c": "م\u200cی",
		"ก" + strings.Repeat("\u0e49", 30):    "ก" + strings.Repeat("\u0e49", 5),
		strings.Repeat("a", 57) + "👩🏽\u200d💻": strings.Repeat("a", 57) + "…",
		strings.Repeat("a", 56) + "🇫🇷🇩🇪🇮🇹":    strings.Repeat("a", 56) + "🇫🇷…",
		strings.Repeat("a", 57) + "မြို့":     strings.Repeat("a", 57) + "…",
	} {
		if got := DisplayName(name); got != want {
			f.Errorf("DisplayName(%+q) = %+q, want %+q", name, got, want)
		}
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		got := DisplayName(name)
		hidden := strings.ContainsFunc(got, func(r rune) bool {
			return r != ' ' && r != joiner && r != nonJoiner && unicode.In(r, unicode.C, unicode.Z)
		})
		if hidden || !utf8.ValidString(got) || utf8.RuneCountInString(got) > maxDisplayName || DisplayName(got) != got {
			t.Errorf("DisplayName(%+q) = %+q", name, got)
		}
	})
}
