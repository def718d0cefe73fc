package splice_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/internal/splice"
)

// encode returns a message with each kind of value in it, as a client reads it.
func encode(t *testing.T, table *splice.Table, text string) any {
	t.Helper()
	compact, err := json.Marshal([]string{text})
	if err != nil {
		t.Fatal(err)
	}
	message, err := json.Marshal([]any{
		table.Bytes([]byte(text)), table.Text(text), table.JSONText(compact), table.JSON(compact),
		table.JSON([]byte("["), compact, []byte("]")), table.JSONText(compact),
	})
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	announced := 0
	if err := table.Write(&out, message, func(size int) { announced = size }); err != nil || announced != out.Len() {
		t.Fatalf("announced %d bytes and wrote %d: %v", announced, out.Len(), err)
	}
	var decoded any
	if err := json.Unmarshal(out.Bytes(), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func FuzzSameAsPlain(f *testing.F) {
	for _, seed := range []string{"", "plain", "\"\\\n\x00<>&\u2028é😀", "\xff\xc0"} {
		f.Add(seed, uint16(1))
		f.Add(seed, uint16(40_000))
	}
	f.Fuzz(func(t *testing.T, piece string, times uint16) {
		text := strings.Repeat(piece, min(int(times), 1<<19/(len(piece)+1)))
		if diff := cmp.Diff(encode(t, nil, text), encode(t, new(splice.Table), text)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAValueThatQuotesAPlaceholderStaysText(t *testing.T) {
	table := new(splice.Table)
	secret := table.Text(strings.Repeat("secret", 100))
	echo := strings.Repeat(" ", 200) + `"` + secret + `"`
	var out bytes.Buffer
	if err := table.Write(&out, []byte(`"`+table.Text(echo)+`"`), nil); err != nil || strings.Contains(out.String(), "secret") {
		t.Errorf("wrote %s, %v", &out, err)
	}
}

func TestPlaceholdersDiffer(t *testing.T) {
	text := strings.Repeat("a", 200)
	if a, b := new(splice.Table).Text(text), new(splice.Table).Text(text); a == b || len(a) != 24 {
		t.Errorf("the placeholders are %q and %q", a, b)
	}
}
