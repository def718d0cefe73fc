package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/portico/portico/mcpapi"
)

// timed returns the median time of f, in milliseconds.
func (b bench) timed(f func()) string {
	took := make([]time.Duration, min(b.rounds, 9))
	for i := range took {
		began := time.Now()
		f()
		took[i] = time.Since(began)
	}
	return fmt.Sprintf("%.1f", median(took).Seconds()*1e3)
}

// document writes the API's reads as OpenAPI.
func document(dir string, tools int) string {
	paths := map[string]json.RawMessage{}
	for i := 1; i <= tools; i++ {
		paths[toolRoute(i)] = fmt.Appendf(nil, `{"get":{"operationId":%q,"summary":%q,"parameters":[
			{"name":"project","in":"path","required":true,"schema":{"type":"string"}},
			{"name":"count","in":"query","schema":{"type":"integer","minimum":1}},
			{"name":"state","in":"query","schema":{"enum":["open","closed"]}}],
			"responses":{"200":{"description":"","content":{"application/json":{"schema":%s}}}}}}`,
			toolName(i), listDescription, recordsSchema)
	}
	name := filepath.Join(dir, fmt.Sprint(tools, ".json"))
	const format = `{"openapi":"3.1.0","info":{"title":"bench","version":"1"},"paths":%s}`
	check(os.WriteFile(name, fmt.Appendf(nil, format, must(json.Marshal(paths))), 0o666))
	return name
}

// command times start-up, and the portico command in front of a remote API.
func (b bench) command() {
	dir := must(os.MkdirTemp("", "portico-bench"))
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "portico")
	build := exec.Command("go", "build", "-o", binary, "./cmd/portico")
	build.Dir, build.Stderr = rootDir(), os.Stderr
	check(build.Run())
	small, large := document(dir, 20), document(dir, 2000)

	b.header("Start-up, ms", "20 tools", "2,000 tools")
	annotated := func(tools int) string {
		config := portico(newAPI(tools, 0), tokenInMemory())
		return b.timed(func() { must(mcpapi.New(config)) })
	}
	b.row("`mcpapi.New` on annotated handlers", annotated(20), annotated(2000))
	for _, verb := range []string{"tools", "lint"} {
		run := func(spec string) string { return b.timed(func() { check(exec.Command(binary, verb, spec).Run()) }) }
		b.row("`portico "+verb+"`", run(small), run(large))
	}

	upstream := start("REST", 20, 200)
	defer upstream.stop()
	serve := []string{"serve", small, "--upstream", "http://" + upstream.address,
		"--header", "Authorization: Bearer " + token, "--rate", "1000000"}
	overHTTP := exec.Command(binary, append(serve, "--listen", "127.0.0.1:0")...)
	banner := bufio.NewReader(must(overHTTP.StderrPipe()))
	overStdio := exec.Command(binary, serve...)
	in, out := must(overStdio.StdinPipe()), bufio.NewReaderSize(must(overStdio.StdoutPipe()), 1<<20)
	for _, cmd := range []*exec.Cmd{overHTTP, overStdio} {
		check(cmd.Start())
		defer func() {
			check(cmd.Process.Signal(os.Interrupt))
			check(cmd.Wait())
		}()
	}
	address := strings.TrimSuffix(strings.TrimPrefix(must(banner.ReadString('\n')), "serving http://"), "/mcp\n")

	b.header("Round trip, µs", "1 record", "200 records")
	overSocket := func(address string, w workload) string {
		s := dial(address, w)
		defer s.conn.Close()
		return b.roundTrip(s.once)
	}
	overPipe := func(count int) string {
		line, want := message(newVersion, "tools/call", toolName(7), listArgs(count))+"\n", lastRecord(count)
		return b.roundTrip(func() {
			must(io.WriteString(in, line))
			if answer := must(out.ReadString('\n')); !strings.Contains(answer[max(0, len(answer)-400):], want) {
				panic("a wrong answer on stdio: " + answer)
			}
		})
	}
	b.row("The REST request alone", overSocket(upstream.address, rest(1)), overSocket(upstream.address, rest(200)))
	b.row("`portico serve --listen`",
		overSocket(address, call(newVersion, 1)), overSocket(address, call(newVersion, 200)))
	b.row("`portico serve` on stdio", overPipe(1), overPipe(200))
}

// roundTrip returns the median time of f, in microseconds.
func (b bench) roundTrip(f func()) string {
	var took []time.Duration
	for end := time.Now().Add(time.Duration(b.rounds) * b.length); len(took) == 0 || time.Now().Before(end); {
		began := time.Now()
		f()
		took = append(took, time.Since(began))
	}
	return whole(median(took).Seconds() * 1e6)
}

func median(took []time.Duration) time.Duration {
	slices.Sort(took)
	return took[len(took)/2]
}

func rootDir() string {
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/portico/portico")
	return strings.TrimSpace(string(must(list.Output())))
}
