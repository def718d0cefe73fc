package mcpapi_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
)

// A sender sends one message, and returns the answer.
type sender func(body string) string

// onEachTransport runs test with a client of each version, on HTTP and on
// stdio, each with a read-only server of its own.
func onEachTransport(t *testing.T, configure func(*host), test func(h *host, version string, send sender)) {
	for _, version := range servedVersions {
		for name, open := range map[string]func(*host, string) sender{"HTTP": overHTTP, "stdio": overStdio} {
			t.Run(version+"/"+name, func(t *testing.T) {
				h := newHost(t).withSkills()
				h.config.Auth, h.config.NoAuth, h.config.ReadOnly = nil, true, true
				configure(h)
				test(h, version, open(h, version))
			})
		}
	}
}

func overHTTP(h *host, version string) sender {
	h.start()
	return func(body string) string {
		headers := strings.Split(withHeaders(version, body).headers, "\n")
		return h.send("POST", "/mcp", body, append(headers, "Host: notes.example.com")...).body
	}
}

func overStdio(h *host, version string) sender {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	server, answers, done := h.build(), bufio.NewReader(clientIn), make(chan error)
	go func() {
		err := server.ServeStdio(context.Background(), serverIn, serverOut)
		_, _ = serverIn.Close(), serverOut.Close()
		done <- err
	}()
	h.Cleanup(func() {
		_ = clientOut.Close()
		equal(h.T, <-done, nil)
	})
	send := func(body string) string {
		go fmt.Fprintln(clientOut, body) // the answer to a long line may come before its end
		answer, err := answers.ReadString('\n')
		equal(h.T, err, nil)
		return answer
	}
	if version < newest {
		hello := `"protocolVersion":"` + version + `","capabilities":{},"clientInfo":{"name":"c","version":"1"}`
		contains(h.T, send(rpcBody(version, "initialize", hello)), `"protocolVersion":"`+version+`"`)
		fmt.Fprintln(clientOut, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
	return send
}

// errorCode returns the code of a JSON-RPC error, or 0 for a result.
func errorCode(t *testing.T, answer string) int {
	t.Helper()
	var message struct {
		JSONRPC string
		Error   struct{ Code int }
	}
	if err := json.Unmarshal([]byte(answer), &message); err != nil || message.JSONRPC != "2.0" {
		t.Errorf("not a JSON-RPC message: %.300s", answer)
	}
	return message.Error.Code
}

func TestErrorsHaveTheCodeThatEachVersionSpecifies(t *testing.T) {
	onEachTransport(t, func(*host) {}, func(h *host, version string, send sender) {
		missingResource := -32002
		if version >= newest {
			missingResource = -32602
		}
		status := rpcBody(version, "tools/call", `"name":"get_status"`)
		for _, c := range []struct {
			body string
			code int
		}{
			{`{"jsonrpc":`, -32700},
			{`{"jsonrpc":"2.0","id":1,"method":5}`, -32600},
			{"[" + status + "]", -32600},
			{rpcBody(version, "tools/call", `"name":"get_note","name":"get_status"`), -32600},
			{rpcBody(version, "tools/destroy", ""), -32601},
			{rpcBody(version, "tools/list", `"cursor":"x"`), -32602},
			{rpcBody(version, "prompts/get", `"name":"nothing"`), -32602},
			{rpcBody(version, "resources/read", `"uri":"skill://notes/nothing.md"`), missingResource},
		} {
			if answer := send(c.body); errorCode(h.T, answer) != c.code {
				h.Errorf("%s: want %d, got %s", c.body, c.code, answer)
			}
		}
		equal(h.T, len(h.requests()), 0)
		contains(h.T, send(status), `"structuredContent":{"up":true}`)
	})
}

func TestAnUnknownVersionIsAnsweredWithTheKnownOnes(t *testing.T) {
	for _, version := range []string{"1900-01-01", "2099-01-01"} {
		onHTTP, onStdio := newHost(t), newHost(t)
		for _, h := range []*host{onHTTP, onStdio} {
			h.config.Auth, h.config.NoAuth = nil, true
		}
		for _, send := range []sender{overHTTP(onHTTP, version), overStdio(onStdio, newest)} {
			for _, method := range []string{"tools/list", "prompts/list"} {
				answer := send(strings.ReplaceAll(rpcBody(newest, method, ""), newest, version))
				equal(t, errorCode(t, answer), -32022)
				contains(t, answer, `"id":1`, `"requested":"`+version+`"`,
					`"supported":["`+strings.Join(servedVersions, `","`)+`"]`)
			}
		}
	}
}

func TestAnUnknownToolGetsTheNearestNameThatTheCallerMaySee(t *testing.T) {
	onEachTransport(t, func(*host) {}, func(h *host, version string, send sender) {
		answer := send(rpcBody(version, "tools/call", `"name":"get_notes"`))
		equal(h.T, errorCode(h.T, answer), -32602)
		contains(h.T, strings.ReplaceAll(answer, "get_notes", ""), "get_note")
		equal(h.T, len(h.audited), 1)
		contains(h.T, send(rpcBody(version, "tools/call", `"name":"delete_nute"`)), "-32602", "!delete_note")
	})
	h := newHost(t).start()
	contains(t, h.connect("editor", "").call("delete_nute", "{}"), "delete_note")
	contains(t, h.connect("viewer", "").call("delete_nute", "{}"), "protocol error", "!delete_note")
}

func TestRateLimitsUseNoReservedCode(t *testing.T) {
	scarce := func(h *host) { h.config.Limits.CallsPerSecond, h.config.Limits.Burst = 0.0001, 2 }
	onEachTransport(t, scarce, func(h *host, version string, send sender) {
		unknown := rpcBody(version, "tools/call", `"name":"nothing"`)
		contains(h.T, send(unknown)+send(unknown), "!Rate limit")
		contains(h.T, send(unknown), "Rate limit")
		contains(h.T, send(rpcBody(version, "tools/call", `"name":"get_status"`)), "Rate limit", `"isError":true`)
		equal(h.T, len(h.requests()), 0)

		list := rpcBody(version, "tools/list", "")
		contains(h.T, send(list), "get_status")
		send(list)
		for _, body := range []string{list, rpcBody(version, "prompts/list", "")} {
			answer := send(body)
			contains(h.T, answer, "Rate limit", `"id":1`)
			if code := errorCode(h.T, answer); code == 0 || -32768 <= code && code <= -32000 {
				h.Errorf("want a code outside the range that JSON-RPC reserves: %s", answer)
			}
		}
	})
}

func TestARequestPastTheSizeLimitLeavesTheConnectionWorking(t *testing.T) {
	onEachTransport(t, func(h *host) {
		h.config.Limits.RequestBytes = 2000
	}, func(h *host, version string, send sender) {
		note := func(size int) string {
			return rpcBody(version, "tools/call",
				`"name":"get_note","arguments":{"id":"`+strings.Repeat("1", size)+`"}`)
		}
		contains(h.T, send(note(100_000)), "2000 bytes")
		contains(h.T, send(note(1500)), "hello")
		equal(h.T, len(h.requests()), 1)
	})
}
