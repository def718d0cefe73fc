package sqlstore

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// millis converts a time to and from a column, as an argument or a Scan target. The zero time is
// stored as 0.
type millis struct{ t *time.Time }

func (m millis) Value() (driver.Value, error) { return toMillis(*m.t), nil }

func (m millis) Scan(src any) error {
	n, ok := src.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T, not as Unix milliseconds", src)
	}
	*m.t = fromMillis(n)
	return nil
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(n int64) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.UnixMilli(n).UTC()
}

// asJSON converts the value behind a pointer to and from a JSON column, as an argument or a Scan
// target.
type asJSON struct{ pointer any }

func (j asJSON) Value() (driver.Value, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // which would make a stranger's text up to six times as long
	err := encoder.Encode(j.pointer)
	return strings.TrimSuffix(text.String(), "\n"), err
}

func (j asJSON) Scan(src any) error {
	switch text := src.(type) {
	case string:
		return json.Unmarshal([]byte(text), j.pointer)
	case []byte:
		return json.Unmarshal(text, j.pointer)
	}
	return fmt.Errorf("JSON is stored as %T, not as text", src)
}
