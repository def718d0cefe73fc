package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// usage is what a server process has used since it started.
type usage struct {
	CPU       time.Duration
	Allocated uint64
}

// serve runs one side in this process, until its standard input ends.
func serve(name string, tools, records int) {
	handler := sides[name](newAPI(tools, records), newGuard(os.Getenv(databaseVariable)))
	listen := func(h http.Handler) string {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		go func() { panic(http.Serve(listener, h)) }()
		return listener.Addr().String()
	}
	control := http.NewServeMux()
	control.HandleFunc("/usage", func(w http.ResponseWriter, _ *http.Request) {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		var rusage syscall.Rusage
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &rusage))
		cpu := time.Duration(rusage.Utime.Nano() + rusage.Stime.Nano())
		check(json.NewEncoder(w).Encode(usage{cpu, memory.TotalAlloc}))
	})
	control.HandleFunc("/profile", pprof.Profile)
	control.Handle("/allocs", pprof.Handler("allocs"))
	fmt.Println(listen(handler), listen(control))
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// child is a side in a process of its own, on one core.
type child struct {
	name, address, control string
	stop                   func()
}

// start runs a side, with more variables in its environment if there are any.
func start(name string, tools, records int, env ...string) *child {
	cmd := exec.Command(must(os.Executable()))
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1", fmt.Sprintf("%s=%s,%d,%d", childVariable, name, tools, records))
	cmd.Env = append(cmd.Env, env...)
	cmd.Stderr = os.Stderr
	stdin, stdout := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	addresses := strings.Fields(must(bufio.NewReader(stdout).ReadString('\n')))
	return &child{name, addresses[0], addresses[1], func() {
		check(stdin.Close())
		check(cmd.Wait())
	}}
}

const childVariable, databaseVariable = "PORTICO_BENCH_SIDE", "PORTICO_BENCH_DATABASE"

// serveIfChild does not return in a process that start made.
func serveIfChild() {
	if fields := strings.Split(os.Getenv(childVariable), ","); len(fields) == 3 {
		serve(fields[0], must(strconv.Atoi(fields[1])), must(strconv.Atoi(fields[2])))
		os.Exit(0)
	}
}

func (c *child) usage() (u usage) {
	res, err := http.Get("http://" + c.control + "/usage")
	check(err)
	defer res.Body.Close()
	check(json.NewDecoder(res.Body).Decode(&u))
	return u
}

// profile saves five seconds of the child's CPU use and allocation under w, in
// files whose names begin with prefix.
func (c *child) profile(w workload, prefix string) {
	var wg sync.WaitGroup
	for _, kind := range []string{"profile", "allocs"} {
		wg.Go(func() {
			res, err := http.Get("http://" + c.control + "/" + kind + "?seconds=5")
			check(err)
			defer res.Body.Close()
			check(os.WriteFile(prefix+"."+kind, must(io.ReadAll(res.Body)), 0o666))
		})
	}
	drive(c.address, w, connections, 5*time.Second)
	wg.Wait()
}
