package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"portico": main, "scripted-agent": scriptedAgent})
}

// scriptedAgent calls the tool that its arguments give.
func scriptedAgent() {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`,
		os.Args[1], os.Args[2])
	res, err := http.Post(os.Getenv("PORTICO_MCP_URL"), "application/json", strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	res.Body.Close()
	fmt.Println("Done.")
}

// newAPI returns an upstream that describes each request that it gets.
func newAPI(t *testing.T) string {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a redirect was followed")
	}))
	t.Cleanup(elsewhere.Close)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/302") {
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]string{"request": r.Method + " " + r.RequestURI,
			"auth": r.Header.Get("Authorization")})
	}))
	t.Cleanup(api.Close)
	return api.URL
}

func TestScripts(t *testing.T) {
	api := newAPI(t)
	pets, err := os.ReadFile("testdata/pets.yaml")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("API", api)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return os.WriteFile(env.WorkDir+"/pets.yaml", pets, 0o666)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits N COMMAND": exec with an exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}

func call(t *testing.T, transport mcp.Transport, name, args string) string {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"},
		nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	res, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(args)})
	if err != nil {
		t.Fatal(err)
	}
	return res.Content[0].(*mcp.TextContent).Text
}

func TestServeToTheSDKClient(t *testing.T) {
	t.Setenv("TOKEN", "secret\n")
	args := []string{"serve", "testdata/pets.yaml", "--upstream", newAPI(t) + "/v9/", "--header",
		"Authorization: Bearer ${TOKEN}"}
	const want = `{"auth":"Bearer secret","request":"GET /v9/pets/7"}`
	if got := call(t, &mcp.CommandTransport{Command: exec.Command("portico", args...)}, "getPet",
		`{"id":7}`); got != want {
		t.Errorf("over stdio: %s", got)
	}

	server := exec.CommandContext(t.Context(), "portico", append(args, "--listen", ":0")...)
	stderr, _ := server.StderrPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stderr).ReadBytes('\n')
	endpoint := string(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("serving "))))
	if !strings.HasPrefix(endpoint, "http://127.0.0.1:") {
		t.Fatalf("it printed %s", line)
	}
	if got := call(t, &mcp.StreamableClientTransport{Endpoint: endpoint}, "getPet", `{"id":7}`); got != want {
		t.Errorf("over HTTP: %s", got)
	}
	if err := server.Process.Signal(os.Interrupt); err == nil {
		if err := server.Wait(); err != nil {
			t.Errorf("it did not shut down cleanly: %v", err)
		}
	}
}
