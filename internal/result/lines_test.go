package result

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCutLines(t *testing.T) {
	for _, c := range []struct {
		text                   string
		skip, skipBytes, limit int
		csv                    bool
		want                   string
		total                  int
		more                   bool
	}{
		{"one\r\ntwo\r\nthree", 0, 0, 12, false, "one\r\ntwo\r\n", 3, true},
		{"one\ntwo\nthree\n", 2, 0, 12, false, "three\n", 3, false},
		{"one\ntwo\n", 2, 0, 12, false, "", 2, false},
		{"ééé\nééé\nééé\n", 0, 0, 8, false, "ééé\nééé\n", 3, true},
		{"abcéééééééé", 0, 3, 3, false, "ééé", 1, true},
		{"a,b\n1,\"x\ny\"\n", 0, 0, 10, true, "a,b\n", 2, true},
		{"a,b\n1,\"x\ny\"\n", 0, 0, 10, false, "a,b\n1,\"x\n", 3, true},
	} {
		got := cutLines([]byte(c.text), c.csv, c.skip, c.skipBytes, c.limit)
		if string(got.text) != c.want || got.total != c.total || got.more != c.more {
			t.Errorf("%+v: got %q of %d, more %v", c, got.text, got.total, got.more)
		}
	}
}

// FuzzCutLines checks that the tokens give back the whole text, though the cap changes between calls.
func FuzzCutLines(f *testing.F) {
	f.Add("a,b\n1,\"x\ny\"\n\n\"open\né😀é😀é😀\n", uint8(4), true)
	f.Add("one\r\ntwo\r\nthree\n\n\n\n\n\n", uint8(0), false)
	f.Fuzz(func(t *testing.T, text string, n uint8, csv bool) {
		text = "x" + strings.ToValidUTF8(text, "")
		media := map[bool]string{true: "text/csv", false: "text/plain"}[csv]
		var all strings.Builder
		for token, calls := "", 0; calls == 0 || token != ""; calls++ {
			limit := int(n) + 1 + calls%3
			got := newFixture(t, "GET", "", returning(media), capped(limit)).
				call(t, reply(200, media, text), fmt.Sprintf(`{"offset":%q}`, token))
			got.want(t, OK)
			if utf8.RuneCountInString(got.Blocks[0].Text) > limit || calls > len(text) {
				t.Fatalf("call %d gave %q", calls, got.Blocks[0].Text)
			}
			all.WriteString(got.Blocks[0].Text)
			token = got.Info.NextOffset
		}
		if all.String() != text {
			t.Fatalf("got %q", all.String())
		}
	})
}
