package result

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCutLines(t *testing.T) {
	for _, c := range []struct {
		text          string
		offset, limit int
		csv           bool
		want          string
		total, next   int
	}{
		{"one\r\ntwo\r\nthree", 0, 12, false, "one\r\ntwo\r\n", 3, 2},
		{"one\ntwo\nthree\n", 2, 12, false, "three\n", 3, 0},
		{"one\ntwo\n", 2, 12, false, "", 2, 0},
		{"ééé\nééé\nééé\n", 0, 8, false, "ééé\nééé\n", 3, 2},
		{"éééééééé", 1, 3, false, "ééé", 3, 2},
		{"a,b\n1,\"x\ny\"\n", 0, 10, true, "a,b\n", 2, 1},
		{"a,b\n1,\"x\ny\"\n", 0, 10, false, "a,b\n1,\"x\n", 3, 2},
	} {
		got := CutLines([]byte(c.text), c.offset, c.limit, c.csv)
		if string(got.Text) != c.want || got.Total != c.total || got.Next != c.next {
			t.Errorf("%+v: got %q of %d, next %d", c, got.Text, got.Total, got.Next)
		}
	}
}

// FuzzCutLines checks that the offsets give back the whole text.
func FuzzCutLines(f *testing.F) {
	f.Add("a,b\n1,\"x\ny\"\n\n\"open\né😀é😀é😀\n", uint8(4), true)
	f.Add("one\r\ntwo\r\nthree", uint8(0), false)
	f.Fuzz(func(t *testing.T, text string, n uint8, csv bool) {
		text, limit := strings.ToValidUTF8(text, ""), int(n)+1
		var got []byte
		for offset := 0; ; {
			lines := CutLines([]byte(text), offset, limit, csv)
			if !utf8.Valid(lines.Text) || utf8.RuneCount(lines.Text) > limit {
				t.Fatalf("got %q", lines.Text)
			}
			got = append(got, lines.Text...)
			if offset = lines.Next; offset == 0 {
				break
			}
		}
		if string(got) != text {
			t.Fatalf("got %q", got)
		}
	})
}
