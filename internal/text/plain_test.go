package text_test

import (
	"encoding/json"
	"log/slog"
	"math/big"
	"net/netip"
	"strconv"
	"testing"
	"time"

	"github.com/portico/portico/internal/text"
)

func failure[T any](_ T, err error) error { return err }

func decoding[T any](doc string) error { return json.Unmarshal([]byte(doc), new(T)) }

// The errors come from the parsers themselves, so a Go release that rewords one fails here.
func TestPlain(t *testing.T) {
	type record struct {
		Size int8 `json:"size"`
	}
	const wanted = " is not a date or time as it is wanted here: "
	for _, c := range []struct {
		err  error
		want string
	}{
		{decoding[time.Time](`"yesterday"`), `"yesterday"` + wanted + "write it like 2025-03-31T14:30:00Z"},
		{decoding[time.Time](`"2025-01-02"`), `"2025-01-02"` + wanted + "write it like 2025-03-31T14:30:00Z"},
		{failure(time.Parse("02/01/2006", `a"$1`)), `"a\"$1"` + wanted + "write it like 31/03/2025"},
		{failure(time.Parse(time.DateOnly, "2025-01-02T10")), `"2025-01-02T10"` + wanted + `leave out "T10"`},
		{failure(time.Parse(time.DateOnly, "2025-02-30")), `"2025-02-30" is not a real date or time: its day is out of range`},
		{new(time.Time).UnmarshalJSON([]byte("5")), "a time must be a string such as 2025-03-31T14:30:00Z"},
		{failure(time.ParseDuration("2d")), `"2d" is not a duration: write it like 1h30m, with the units h, m and s`},
		{failure(strconv.Atoi("x")), `"x" is not a whole number`},
		{failure(strconv.ParseUint("-1", 10, 8)), `"-1" is not a whole number of 0 or more`},
		{failure(strconv.ParseInt("300", 10, 8)), `"300" is out of range`},
		{failure(strconv.ParseFloat("x", 64)), `"x" is not a number`},
		{failure(strconv.ParseBool("x")), `"x" is neither true nor false`},
		{decoding[big.Int](`1.5`), `"1.5" is not a whole number`},
		{decoding[big.Float](`"x"`), `"x" is not a number`},
		{decoding[[]byte](`"!"`), "the value is not valid base64"},
		{decoding[netip.Addr](`"x"`), `"x" is not an IP address such as 192.0.2.1: unable to parse IP`},
		{decoding[netip.Prefix](`"x/1"`), `"x/1" is not a network such as 192.0.2.0/24: unable to parse IP`},
		{decoding[slog.Level](`"x"`), `"x" is not one of DEBUG, INFO, WARN and ERROR`},
		{decoding[record](`{"size":300}`), "size cannot take the number 300 that was given"},
		{decoding[[]string](`true`), "the bool is out of range or of the wrong type"},
	} {
		if got := text.Plain("due: " + c.err.Error() + "; more"); got != "due: "+c.want+"; more" {
			t.Errorf("%v: got %s", c.err, got)
		}
	}
}
