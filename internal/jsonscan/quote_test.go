package jsonscan

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAppendEscapedEscapesQuotesAndBackslashesWhereverTheyAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`"`, `\`, "a", "#", "]", "!", "¢", "ܢ"} // the last two hold '"' and '\\' with the high bit set
	escape := strings.NewReplacer(`"`, `\"`, `\`, `\\`)
	for range 5000 {
		var src strings.Builder
		from := random.IntN(len(pieces))
		few := pieces[from : from+1+random.IntN(len(pieces)-from)]
		for range random.IntN(100) {
			src.WriteString(few[random.IntN(len(few))])
		}
		want := "x" + escape.Replace(src.String())
		if got := AppendEscaped([]byte("x"), []byte(src.String())); string(got) != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
}

func BenchmarkAppendEscaped(b *testing.B) {
	src := []byte(strings.Repeat(`{"id":1234,"title":"Export fails for report 12","labels":["bug","backend"]},`, 400))
	var dst []byte
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		dst = AppendEscaped(dst[:0], src)
	}
}
