package sqlstore

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	maxHotRows     = 10_000
	maxHotRowBytes = 2048
)

// hotRows reads the rows that every authenticated request needs. Decoding a wide
// row costs more than fetching it, so it keeps the decoded value, and on each
// call asks the database whether the row still has exactly the same content. The
// answer is therefore never stale, however the row was changed.
type hotRows[T any] struct {
	scan      func(scanner) (T, error)
	read      string // selects the columns, and then all of them as one text
	unchanged string // selects a row if that text is $2
	seen      *lru.Cache[string, hotRow[T]]
}

type hotRow[T any] struct {
	text  string
	value T
}

func newHotRows[T any](dialect Dialect, table, columns string, scan func(scanner) (T, error)) *hotRows[T] {
	asText := `json_array(` + columns + `)`
	if dialect == Postgres {
		asText = table + `::text`
	}
	seen, _ := lru.New[string, hotRow[T]](maxHotRows) // fails only on a size below 1
	return &hotRows[T]{
		scan: scan, seen: seen,
		read:      `SELECT ` + columns + `, ` + asText + ` FROM ` + table + ` WHERE id = $1`,
		unchanged: `SELECT 1 FROM ` + table + ` WHERE id = $1 AND ` + asText + ` = $2`,
	}
}

// get returns the row with the id, or sql.ErrNoRows. The caller must copy the value's slices.
func (h *hotRows[T]) get(ctx context.Context, s *Store, id string) (value T, err error) {
	if last, ok := h.seen.Get(id); ok {
		same, err := s.exists(ctx, h.unchanged, id, last.text)
		if err != nil {
			return value, err
		}
		if same {
			return last.value, nil
		}
		h.seen.Remove(id)
	}
	var text string
	value, err = queryRow(ctx, s, func(row scanner) (T, error) { return h.scan(withLast{row, &text}) }, h.read, id)
	if err == nil && len(text) <= maxHotRowBytes {
		h.seen.Add(id, hotRow[T]{text, value})
	}
	return value, err
}

// withLast scans a row that has one more column than its reader knows of.
type withLast struct {
	row  scanner
	last *string
}

func (w withLast) Scan(dest ...any) error { return w.row.Scan(append(dest, w.last)...) }
