package main

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"
)

func TestProgram(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addr := free.Addr().String()
	free.Close()
	t.Setenv("ADDR", addr)
	go main()

	for _, c := range []struct{ configured, sent, want string }{
		{"right", "right", "Hello, world"},
		{"right", "wrong", `"status":401`},
		{"right", "", `"status":401`},
		{"", "", `"status":401`},
	} {
		t.Setenv("TOKEN", c.configured)
		if got := callGreet(t, addr, c.sent); !strings.Contains(got, c.want) {
			t.Errorf("with TOKEN=%q, the token %q gets %s, want %s", c.configured, c.sent, got, c.want)
		}
	}
}

func callGreet(t *testing.T, addr, token string) string {
	t.Helper()
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet","arguments":{"name":"world"}}}`
	for attempt := 0; ; attempt++ {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+addr+"/mcp", strings.NewReader(call))
		r.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"},
			"Accept": {"application/json"}}
		res, err := http.DefaultClient.Do(r)
		if err != nil && attempt < 500 { // it may not be listening yet
			time.Sleep(20 * time.Millisecond)
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(res.Body)
		res.Body.Close()
		return string(body)
	}
}

func TestFitsInTheREADME(t *testing.T) {
	source, err := os.ReadFile("main.go")
	if lines := bytes.Count(source, []byte("\n")); err != nil || lines > 40 {
		t.Errorf("main.go has %d lines, want at most 40 (%v)", lines, err)
	}
}
