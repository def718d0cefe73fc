package toolcatalog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// SnapshotFormat is the version of the file format that this package writes.
const SnapshotFormat = 1

// A Snapshot is all that a server advertises about its tools, as plain data.
// Commit one, and [Diff] it against the current one in a test.
type Snapshot struct {
	Format       int        `json:"format"`
	Instructions string     `json:"instructions,omitempty"`
	Tools        []ToolInfo `json:"tools"`
}

// ToolInfo is one tool of a [Snapshot].
type ToolInfo struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description"`
	// Toolset is empty for a tool that every connection gets.
	Toolset string `json:"toolset,omitempty"`
	// Method and Path are empty for a function tool.
	Method      string   `json:"method,omitempty"`
	Path        string   `json:"path,omitempty"`
	Permissions []string `json:"permissions,omitempty"`

	ReadOnly    bool `json:"readOnly"`
	Destructive bool `json:"destructive"`
	Idempotent  bool `json:"idempotent"`
	OpenWorld   bool `json:"openWorld"`
	// Confirm is "client" if a call may need confirming, "browser" if that can
	// be done only in the browser, and otherwise empty.
	Confirm string `json:"confirm,omitempty"`

	InputSchema  json.RawMessage `json:"inputSchema"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Meta         json.RawMessage `json:"meta,omitempty"`
}

// WriteTo writes the snapshot as indented JSON, with its tools in order of name,
// so that the same tools always give the same bytes.
func (s Snapshot) WriteTo(w io.Writer) (int64, error) {
	s.Format = SnapshotFormat
	s.Tools = append([]ToolInfo{}, s.Tools...)
	slices.SortStableFunc(s.Tools, func(a, b ToolInfo) int { return strings.Compare(a.Name, b.Name) })
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(s); err != nil {
		return 0, fmt.Errorf("encoding the snapshot: %w", err)
	}
	return buf.WriteTo(w)
}

// ErrNotSnapshot is returned by [ParseSnapshot] for data that is some other kind
// of file, as opposed to a snapshot with a fault.
var ErrNotSnapshot = errors.New("not a snapshot")

// ParseSnapshot reads what [Snapshot.WriteTo] wrote.
func ParseSnapshot(data []byte) (Snapshot, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var header struct {
		Format int         `json:"format"`
		Tools  *[]struct{} `json:"tools"`
	}
	switch err := json.Unmarshal(data, &header); {
	case header.Format > SnapshotFormat:
		return Snapshot{}, fmt.Errorf("the snapshot has format %d, and this version reads up to %d; upgrade Portico",
			header.Format, SnapshotFormat)
	case header.Format < 1 && err != nil && snapshotStart.Match(data):
		return Snapshot{}, fmt.Errorf("reading the snapshot: %w", err)
	case header.Format < 1 && err != nil:
		return Snapshot{}, fmt.Errorf("%w: %w", ErrNotSnapshot, err)
	case header.Format < 1:
		return Snapshot{}, fmt.Errorf(`%w: it has no "format" member`, ErrNotSnapshot)
	case err == nil && header.Tools == nil:
		return Snapshot{}, errors.New(`the snapshot has no "tools" member`)
	}
	var s Snapshot
	if err := json.Unmarshal(data, &s); err != nil {
		return Snapshot{}, fmt.Errorf("reading the snapshot: %w", err)
	}
	for i := range s.Tools {
		t := &s.Tools[i]
		if t.Name == "" || t.InputSchema == nil {
			return Snapshot{}, fmt.Errorf(`tool %d of the snapshot lacks its "name" or "inputSchema"`, i+1)
		}
		t.InputSchema, t.OutputSchema, t.Meta = compact(t.InputSchema), compact(t.OutputSchema), compact(t.Meta)
	}
	return s, nil
}

// snapshotStart tells a damaged snapshot from another kind of file.
var snapshotStart = regexp.MustCompile(`^\s*\{\s*"format"\s*:`)

// compact returns a schema as it is sent, or unchanged if it is not JSON.
func compact(doc json.RawMessage) json.RawMessage {
	var buf bytes.Buffer
	if json.Compact(&buf, doc) != nil {
		return doc
	}
	return buf.Bytes()
}
