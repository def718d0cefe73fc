//go:build linux

package soak

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/portico/portico/internal/e2e/daemon"
	"github.com/portico/portico/internal/plainclient"
)

// processBytes is the default of Limits.ProcessBytes.
const processBytes = 384 << 20

var rounds = flag.Int("rounds", 1, "how many times TestLimitsBoundResidentMemory applies each load")

// The server runs alone in a child process, so that its clients' memory is not counted.
func TestLimitsBoundResidentMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills memory")
	}
	if inChild() {
		serveHungry(t)
	}
	wrongShapes := "[" + strings.Repeat("{},", 98_999) + "{}]"
	body := func(value string) string { return `{"requestBody":` + value + `}` }
	dense := func(arguments, want string) func(hungry) {
		return func(h hungry) { h.crowd(16, 16, "dense", "{"+arguments+"}", want) }
	}
	for _, c := range []struct {
		name  string
		bound int // above idle. Default: 1.5 times processBytes
		load  func(hungry)
	}{
		{"wrong_items_of_a_oneOf", 100 << 20, func(h hungry) { h.crowd(1, 1, "shapes", body(wrongShapes), "kind") }},
		{"the_same_as_JSON_text", 0, func(h hungry) {
			h.crowd(40, 1, "shapes", body(strconv.Quote(wrongShapes)), "kind")
		}},
		{"the_same_from_many_users", 0, func(h hungry) {
			h.crowd(40, 40, "shapes", body(strconv.Quote(wrongShapes)), "kind")
		}},
		{"gzip_replies", 0, func(h hungry) { h.crowd(200, 8, "zipped", `{}`, "nextOffset") }},
		{"large_replies", 0, func(h hungry) { h.crowd(64, 16, "rows", `{"mib":30}`, "nextOffset") }},
		{"large_replies_with_fields", 0, func(h hungry) {
			h.crowd(64, 16, "rows", `{"mib":30,"fields":["text"]}`, "nextOffset")
		}},
		{"replies_of_tiny_items", 0, dense(`"type":"application/json","open":"[","item":"0,","close":"0]"`,
			"nextOffset")},
		{"replies_of_tiny_items_with_fields", 0, dense(
			`"type":"application/json","open":"[","item":"{\"a\":0},","close":"{}]","fields":["a"]`, "nextOffset")},
		{"replies_of_tiny_members", 0, dense(
			`"type":"application/json","open":"{","item":"\"a\":[],","close":"\"b\":0}"`, "nextOffset")},
		{"replies_that_grow_when_decoded", 0,
			dense(`"type":"text/plain; charset=windows-1252","item":"€"`, "as UTF-8")},
		{"other_methods_with_small_values", 0, func(h hungry) {
			h.crowdWith(100, 20, `{"jsonrpc":"2.0","id":1,"method":"prompts/list","params":{"_meta":{"x":[`+
				strings.Repeat(`{"a":1},`, 20_000)+`1]}}}`, "prompts")
		}},
		{"requests_of_text", 0, func(h hungry) {
			h.crowd(160, 16, "store", body(`"`+strings.Repeat("x", 4_000_000)+`"`), "done")
		}},
		{"requests_of_small_values", 0, func(h hungry) {
			h.crowd(100, 20, "store", body("["+strings.Repeat(`{"a":1},`, 49_000)+"1]"), "done")
		}},
		{"pages_in_turn", 100 << 20, func(h hungry) { h.crowd(1, 1, "pages", `{}`, "130 MiB") }},
		{"unfinished_uploads_of_four_users", 0, func(h hungry) {
			h.leaveUploads(128, func(n int) string { return fmt.Sprint("user", n%4) })
			daemon.Eventually(h.t, "another user is served", h.servesAnother)
		}},
		{"unfinished_uploads_of_one_users_keys", 0, func(h hungry) {
			h.leaveUploads(160, func(n int) string { return fmt.Sprint("ann/", n) })
			if !h.servesAnother() {
				h.t.Error("one user's keys have locked another user out")
			}
		}},
		{"unread_answers", 0, func(h hungry) { h.leaveAnswers(200, 20) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := startHungry(t)
			idle := h.memory("VmRSS")
			for range *rounds {
				c.load(h)
			}
			used, bound := h.memory("VmHWM")-idle, cmp.Or(c.bound, processBytes*3/2)
			t.Logf("peak: %d MiB above an idle %d, of %d allowed", used>>20, idle>>20, bound>>20)
			if used > bound {
				t.Fail()
			}
		})
	}
}

// hungry is a child process that runs serveHungry.
type hungry struct {
	t      *testing.T
	pid    int
	client plainclient.Client
}

func startHungry(t *testing.T) hungry {
	test, _, _ := strings.Cut(t.Name(), "/")
	cmd := exec.Command(os.Args[0], "-test.run", "^"+test+"$")
	cmd.Env = append(os.Environ(), childVariable+"=1")
	child, banner := daemon.Start(t, cmd, syscall.SIGKILL), regexp.MustCompile(`serving (\S+) now`)
	child.Await(banner.MatchString)
	origin := banner.FindStringSubmatch(child.Output())[1]
	h := hungry{t, cmd.Process.Pid, plainclient.Client{HTTP: &http.Client{}, Origin: origin, Token: "another"}}
	if r, err := h.client.Call(t.Context(), "ping", nil); err != nil || !r.OK() {
		t.Fatalf("an idle server: %v, %v", r, err)
	}
	return h
}

// memory returns a field of the child's status, in bytes.
func (h hungry) memory(field string) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.pid))
	check(h.t, err)
	kB, err := strconv.Atoi(string(regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)[1]))
	check(h.t, err)
	return kB << 10
}

// servesAnother reports whether a user with nothing in flight can send 1 MB.
func (h hungry) servesAnother() bool {
	r, err := h.client.Call(h.t.Context(), "store", map[string]string{"requestBody": strings.Repeat("x", 1_000_000)})
	return err == nil && r.OK()
}

func callOf(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments +
		`}}`
}

// send writes a request that promises length bytes, on a connection that stays
// open until the test ends. It does not wait for the server to take them.
func (h hungry) send(token string, length int, body string) (conn *net.TCPConn, sent <-chan struct{}) {
	address := strings.TrimPrefix(h.client.Origin, "http://")
	dialled, err := net.Dial("tcp", address)
	check(h.t, err)
	h.t.Cleanup(func() { _ = dialled.Close() })
	done := make(chan struct{})
	go func() { // a write fails if the server refuses the request early
		defer close(done)
		_, _ = fmt.Fprintf(dialled, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n", address, token, length)
		_, _ = io.Copy(dialled, io.LimitReader(strings.NewReader(body), int64(length)))
	}()
	return dialled.(*net.TCPConn), done
}

// crowd makes the same call many times at once. Each answer must have want in
// it or say that there is no room, and at least one must have want.
func (h hungry) crowd(calls, users int, tool, arguments, want string) {
	h.crowdWith(calls, users, callOf(tool, arguments), want)
}

// noRoom matches a refusal, and a write that succeeded but whose reply could not be kept.
// A refusal closes the connection with the body unread, so a slow client may see only a reset.
var noRoom = regexp.MustCompile(`in flight|had no room to buffer|connection reset`)

// crowdWith is crowd for any message.
func (h hungry) crowdWith(calls, users int, message, want string) {
	answers := make([]string, calls)
	var wg sync.WaitGroup
	for n := range calls {
		conn, _ := h.send(fmt.Sprint("user", n%users), len(message), message)
		wg.Go(func() {
			res, err := http.ReadResponse(bufio.NewReader(conn), nil)
			if err != nil {
				answers[n] = err.Error()
				return
			}
			defer res.Body.Close()
			answer, _ := io.ReadAll(res.Body) // a broken one is not valid JSON
			answers[n] = string(answer)
		})
	}
	wg.Wait()
	served := 0
	for _, answer := range answers {
		if json.Valid([]byte(answer)) && strings.Contains(answer, want) {
			served++
		} else if !noRoom.MatchString(answer) {
			h.t.Fatalf("want %q or a refusal for lack of room, got: %.600s", want, answer)
		}
	}
	h.t.Logf("%d of %d calls were served", served, calls)
	if served == 0 {
		h.t.Errorf("every call was refused: %.600s", answers[0])
	}
	daemon.Eventually(h.t, "there is room again", h.servesAnother)
}

// leaveUploads sends all but the last byte of requests of the largest size.
func (h hungry) leaveUploads(uploads int, token func(n int) string) {
	const size = 4 << 20
	body := strings.Repeat(" ", size-1)
	for n := range uploads {
		_, sent := h.send(token(n), size, body)
		select {
		case <-sent:
		case <-time.After(20 * time.Millisecond): // the server is not reading this one
		}
	}
}

// leaveAnswers asks for files of 5 MiB, and reads only the first byte of each answer.
func (h hungry) leaveAnswers(calls, users int) {
	message := callOf("picture", `{}`)
	for n := range calls {
		conn, _ := h.send(fmt.Sprint("user", n%users), len(message), message)
		check(h.t, conn.SetReadBuffer(4096))
		_, err := conn.Read(make([]byte, 1))
		check(h.t, err)
	}
}
