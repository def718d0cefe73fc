package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// A workload is one request, and what a right answer has in it.
type workload struct {
	request []byte
	want    string
}

func rest(count int) workload {
	return workload{
		fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n\r\n",
			restPath(7, listInput{"web", count, "open"}), token),
		lastRecord(count),
	}
}

func restImport(body, want string) workload {
	return workload{fmt.Appendf(nil, "POST /api/projects/web/records0 HTTP/1.1\r\nHost: 127.0.0.1\r\n"+
		"Authorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", token, len(body), body), want}
}

// as returns w with another credential.
func (w workload) as(credential string) workload {
	return workload{bytes.Replace(w.request, []byte(token), []byte(credential), 1), w.want}
}

func lastRecord(count int) string { return fmt.Sprintf(`"id":%d,`, 999+count) }

func message(version, method, name, params string) string {
	if name != "" {
		params = fmt.Sprintf(`"name":%q,"arguments":{%s},`, name, params)
	}
	if version >= "2026-07-28" {
		params += fmt.Sprintf(`"_meta":{"io.modelcontextprotocol/protocolVersion":%q,`+
			`"io.modelcontextprotocol/clientCapabilities":{}},`, version)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`,
		method, bytes.TrimSuffix([]byte(params), []byte(",")))
}

func rpc(target, version, method, name, args, want string) workload {
	body := message(version, method, name, args)
	headers := "MCP-Protocol-Version: " + version + "\r\n"
	if version >= "2026-07-28" {
		headers += "Mcp-Method: " + method + "\r\n"
		if name != "" {
			headers += "Mcp-Name: " + name + "\r\n"
		}
	}
	return workload{fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"+
		"%sContent-Length: %d\r\n\r\n%s", target, token, headers, len(body), body), want}
}

func listArgs(count int) string {
	return fmt.Sprintf(`"project":"web","count":%d,"state":"open"`, count)
}

func call(version string, count int) workload {
	return rpc("/mcp", version, "tools/call", toolName(7), listArgs(count), lastRecord(count))
}

// sender repeats a workload on one connection.
type sender struct {
	workload
	conn   net.Conn
	reader *bufio.Reader
	size   int64 // of the first answer
}

// dial checks the first answer's content. Of the rest, only the size is checked.
func dial(address string, w workload) *sender {
	conn := must(net.Dial("tcp", address))
	s := &sender{workload: w, conn: conn, reader: bufio.NewReaderSize(conn, 256<<10)}
	var first bytes.Buffer
	if s.size = s.send(&first); !bytes.Contains(first.Bytes(), []byte(w.want)) {
		panic(fmt.Sprintf("a wrong answer to %.500s: %.500s", w.request, &first))
	}
	return s
}

func (s *sender) once() {
	if size := s.send(io.Discard); size != s.size {
		panic(fmt.Sprintf("an answer of %d bytes to %.500s, after one of %d", size, s.request, s.size))
	}
}

func (s *sender) send(sink io.Writer) int64 {
	must(s.conn.Write(s.request))
	res, err := http.ReadResponse(s.reader, nil)
	check(err)
	defer res.Body.Close()
	return must(io.Copy(sink, res.Body))
}

// drive sends w over a few connections for a while, and returns how many answers came.
func drive(address string, w workload, connections int, length time.Duration) int {
	var answered atomic.Int64
	var wg sync.WaitGroup
	deadline := time.Now().Add(length)
	for range connections {
		wg.Go(func() {
			s := dial(address, w)
			defer s.conn.Close()
			for answered.Add(1); time.Now().Before(deadline); answered.Add(1) {
				s.once()
			}
		})
	}
	wg.Wait()
	return int(answered.Load())
}

// cost is one request's, on the server.
type cost struct {
	micros    float64 // of CPU
	allocated float64
}

type trial struct {
	*child
	workload
}

// compare runs the trials in short turns, so that a slow spell of the machine
// falls on all alike, and returns each one's mean.
func (b bench) compare(connections int, trials ...trial) []cost {
	sums := make([]struct {
		usage
		requests int
	}, len(trials))
	for _, t := range trials { // to warm up
		drive(t.address, t.workload, connections, 4*b.length)
	}
	for range b.rounds {
		for i, t := range trials {
			sum, before := &sums[i], t.usage()
			sum.requests += drive(t.address, t.workload, connections, b.length)
			after := t.usage()
			sum.CPU += after.CPU - before.CPU
			sum.Allocated += after.Allocated - before.Allocated
		}
	}
	costs := make([]cost, len(trials))
	for i, sum := range sums {
		n := float64(sum.requests)
		costs[i] = cost{float64(sum.CPU.Microseconds()) / n, float64(sum.Allocated) / n}
	}
	return costs
}
