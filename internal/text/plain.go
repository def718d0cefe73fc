package text

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// SampleTime is the time that examples show. No two of its parts can be confused.
var SampleTime = time.Date(2025, time.March, 31, 14, 30, 0, 0, time.UTC)

// Plain returns message with each error of Go's parsers in it replaced by words that say what is wanted. It works
// on text, because an API's refusal is no longer an error value.
func Plain(message string) string {
	if !strings.Contains(message, ":") && !strings.Contains(message, "base64") {
		return message
	}
	message = timeError().ReplaceAllStringFunc(message, plainTime)
	for _, r := range rewordings() {
		message = r.from.ReplaceAllString(message, r.to)
	}
	return message
}

const quoted = `"(?:[^"\\]|\\.)*"`

var timeError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(
		`parsing time (%q)(?: as (%q): cannot parse %q as %q|: extra text: (%q)|: ([a-z -]+) out of range)`,
		"%q", quoted))
})

func plainTime(message string) string {
	parts := timeError().FindStringSubmatch(message)
	value, extra, field := parts[1], parts[3], parts[4]
	if extra != "" {
		return value + " is not a date or time as it is wanted here: leave out " + extra
	}
	layout, err := strconv.Unquote(parts[2])
	if err != nil {
		return value + " is not a real date or time: its " + field + " is out of range"
	}
	return value + " is not a date or time as it is wanted here: write it like " + SampleTime.Format(layout)
}

type rewording struct {
	from *regexp.Regexp
	to   string
}

var rewordings = sync.OnceValue(func() (all []rewording) {
	const (
		wrongType = `json: cannot unmarshal (\w+(?: [-+.\deE]+)?) into `
		goType    = ` of type [\w.*\[\]]+(?: \{\})?`
	)
	for _, r := range [][2]string{
		{`Time\.UnmarshalJSON: input is not a JSON string`,
			"a time must be a string such as " + SampleTime.Format(time.RFC3339)},
		{`time: (?:invalid|missing unit in|unknown unit %q in) duration (%q)`,
			"$1 is not a duration: write it like 1h30m, with the units h, m and s"},
		{`strconv\.\w+: parsing (%q): value out of range`, "$1 is out of range"},
		{`strconv\.(?:Atoi|ParseInt): parsing (%q): invalid syntax`, "$1 is not a whole number"},
		{`strconv\.ParseUint: parsing (%q): invalid syntax`, "$1 is not a whole number of 0 or more"},
		{`strconv\.ParseFloat: parsing (%q): invalid syntax`, "$1 is not a number"},
		{`strconv\.ParseBool: parsing (%q): invalid syntax`, "$1 is neither true nor false"},
		{`math/big: cannot unmarshal (%q) into a \*big\.Int`, "$1 is not a whole number"},
		{`math/big: cannot unmarshal (%q) into a \*big\.\w+(?: \([^)]*\))?`, "$1 is not a number"},
		{`illegal base64 data at input byte \d+`, "the value is not valid base64"},
		{`invalid UUID (?:length: \d+|format)`, "the value is not a UUID such as 123e4567-e89b-12d3-a456-426614174000"},
		{`netip\.ParsePrefix\((%q)\): (?:ParseAddr\(%q\): )?`, "$1 is not a network such as 192.0.2.0/24: "},
		{`ParseAddr\((%q)\): `, "$1 is not an IP address such as 192.0.2.1: "},
		{`slog: level string (%q): unknown name`, "$1 is not one of DEBUG, INFO, WARN and ERROR"},
		{wrongType + `Go struct field \w*\.([\w.-]+)` + goType, "$2 cannot take the $1 that was given"},
		{wrongType + `Go value` + goType, "the $1 is out of range or of the wrong type"},
	} {
		all = append(all, rewording{regexp.MustCompile(strings.ReplaceAll(r[0], "%q", quoted)), r[1]})
	}
	return all
})
