package toolcatalog_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/portico/portico/toolcatalog"
)

func info(name string) toolcatalog.ToolInfo {
	return toolcatalog.ToolInfo{
		Name: name, Description: "Reads <" + name + ">.", Toolset: "s", Method: "GET", Path: "/" + name, ReadOnly: true,
		InputSchema: []byte(`{"type":"object","properties":{"z":{"type":"integer"},"a":{"type":"string"}}}`),
	}
}

func snapshot(tools ...toolcatalog.ToolInfo) toolcatalog.Snapshot {
	return toolcatalog.Snapshot{Format: toolcatalog.SnapshotFormat, Tools: tools}
}

func written(t testing.TB, s toolcatalog.Snapshot) string {
	var b bytes.Buffer
	if _, err := s.WriteTo(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestSnapshotFile(t *testing.T) {
	want := snapshot(info("a"), info("b"))
	file := written(t, snapshot(info("b"), info("a")))
	if file != written(t, want) || !strings.Contains(file, "\n      \"description\": \"Reads <a>.\",\n") {
		t.Errorf("not stable and readable:\n%s", file)
	}
	for _, saved := range []string{file, "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n")} {
		got, err := toolcatalog.ParseSnapshot([]byte(saved))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestParseSnapshotRefuses(t *testing.T) {
	for file, otherKind := range map[string]bool{
		``: true, `openapi: 3.0`: true, `{"openapi":"3.0.0"}`: true, `[]`: true, `{"tools":[]}`: true,
		`{"format":2,"tools":{}}`: false, `{"format":1}`: false, `{"format":1,"tools":3}`: false, `{"format":1,"tools":[{}]}`: false,
	} {
		if _, err := toolcatalog.ParseSnapshot([]byte(file)); err == nil || errors.Is(err, toolcatalog.ErrNotSnapshot) != otherKind {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func FuzzSnapshot(f *testing.F) {
	other := info("a")
	other.InputSchema = []byte(`{"type":"object","properties":{"z":{"anyOf":[{"$ref":"#"},{"enum":[1,"a"]},{"type":"array"}]}}}`)
	f.Add([]byte(written(f, snapshot(other, info("b")))))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := toolcatalog.ParseSnapshot(data)
		if err != nil {
			return
		}
		again, err := toolcatalog.ParseSnapshot([]byte(written(t, s)))
		if err != nil || written(t, again) != written(t, s) {
			t.Fatalf("it does not survive writing: %v", err)
		}
		if got := toolcatalog.Lint(s).Total.Tools; got != len(s.Tools) {
			t.Errorf("Lint counts %d of %d tools", got, len(s.Tools))
		}
		if len(toolcatalog.Diff(snapshot(info("a"), info(strings.Repeat("x", len(data)))), s).Breaking()) == 0 {
			t.Error("a removed tool is not breaking")
		}
	})
}
