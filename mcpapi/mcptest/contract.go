package mcptest

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/toolcatalog"
)

// Check runs [Lint], and then [Client.CheckReads] as id. A host with tenants needs
// a URL to connect, so it calls those two itself. Routes are not checked here,
// because the server checks those that it knows of at start-up.
func Check(t testing.TB, server Server, id caller.Identity) {
	t.Helper()
	Lint(t, server)
	Connect(t, server, "", id).CheckReads(server.Endpoint().Config().Catalog)
}

// Lint fails the test for each fault that [toolcatalog.Lint] finds, and logs
// its warnings.
func Lint(t testing.TB, server Server) {
	t.Helper()
	for _, finding := range toolcatalog.Lint(server.Endpoint().Snapshot()).Findings {
		switch finding.Severity {
		case toolcatalog.Fault:
			t.Error(finding)
		case toolcatalog.Warning:
			t.Log(finding)
		}
	}
}

const updateSwitch = "PORTICO_UPDATE"

// Snapshot compares the server's tools with a committed file, and fails the
// test with the changes if they differ. With PORTICO_UPDATE=1 in the
// environment it writes the file instead.
func Snapshot(t testing.TB, server Server, file string) {
	t.Helper()
	current := server.Endpoint().Snapshot()
	if os.Getenv(updateSwitch) == "1" {
		var encoded bytes.Buffer
		_, err := current.WriteTo(&encoded)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(file), 0o777)
		}
		if err == nil {
			err = os.WriteFile(file, encoded.Bytes(), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		return
	}
	const fix = "run the test with " + updateSwitch + "=1 and commit the file"
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatalf("%v: %s", err, fix)
	}
	committed, err := toolcatalog.ParseSnapshot(data)
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	if changes := toolcatalog.Diff(committed, current); len(changes) > 0 {
		t.Errorf("the tools differ from %s.\n\n%s\nIf that is meant, %s.", file, changes, fix)
	}
}
