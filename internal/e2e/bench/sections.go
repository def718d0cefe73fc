package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	oldVersion  = "2025-11-25"
	newVersion  = "2026-07-28"
	connections = 4
)

func records(count int) string {
	if count == 1 {
		return "1 record"
	}
	return fmt.Sprint(count, " records")
}

// A match is Portico, its peers and the API alone, each with 200 tools.
type match struct {
	bench
	servers []*child // Portico, then Traced if it plays, then the peers
	api     *child
}

var peerNames = []string{"mcp-go", "SDK raw", "SDK typed"}

// newMatch starts the sides, and prints the table's header.
func (b bench) newMatch(ours []string, env ...string) match {
	m, names := match{bench: b, api: start("REST", 200, 200, env...)}, slices.Concat(ours, peerNames)
	for _, name := range names {
		m.servers = append(m.servers, start(name, 200, 200, env...))
	}
	b.header(slices.Concat([]string{"CPU µs a request", "Protocol"}, names,
		[]string{"REST", "Against the best peer"})...)
	return m
}

func (m match) stop() {
	for _, c := range append(m.servers, m.api) {
		c.stop()
	}
}

// play prints a row for each protocol version. direct is the same request of
// the API itself, or nil if there is none.
func (m match) play(label string, request func(version string) workload, direct *workload) {
	for _, version := range []string{oldVersion, newVersion} {
		row := label + " " + version
		if !m.rows.MatchString(row) {
			continue
		}
		var trials []trial
		for _, c := range m.servers {
			trials = append(trials, trial{c, request(version)})
		}
		if direct != nil {
			trials = append(trials, trial{m.api, *direct})
		}
		var micros []float64
		cells := []string{label, version}
		for _, c := range m.compare(connections, trials...) {
			micros, cells = append(micros, c.micros), append(cells, whole(c.micros))
		}
		if direct == nil {
			cells = append(cells, "")
		}
		best := slices.Min(micros[len(m.servers)-len(peerNames) : len(m.servers)])
		m.row(append(cells, ratio(best/micros[0]))...)
		if m.profiles != "" {
			m.servers[0].profile(request(version),
				filepath.Join(m.profiles, strings.NewReplacer(" ", "-", "/", "-").Replace(row)))
		}
	}
}

// peers compares a read and a list with the other Go servers.
func (b bench) peers() {
	m := b.newMatch([]string{"Portico", "Traced"})
	defer m.stop()
	for _, count := range []int{1, 100, 200} {
		m.play(records(count), func(version string) workload { return call(version, count) }, new(rest(count)))
	}
	m.play("tools/list", func(version string) workload {
		return rpc("/mcp", version, "tools/list", "", "", toolName(199))
	}, nil)
}

// writes compares a write of 100 KB, as many small values and as one text.
func (b bench) writes() {
	m := b.newMatch([]string{"Portico"})
	defer m.stop()
	play := func(label string, u upload) {
		body, want := string(must(json.Marshal(u))), fmt.Sprintf(`"stored":%d}`, len(u.Note)+len(u.Records))
		m.play(label, func(version string) workload {
			return rpc("/mcp", version, "tools/call", importTool, `"project":"web","requestBody":`+body, want)
		}, new(restImport(body, want)))
	}
	play("100 KB of records", upload{Records: makeRecords(620)})
	const line = "The export fails when a report's title has \"quotes\" in it.\n"
	play("100 KB of text", upload{Note: strings.Repeat(line, 1610)})
}

// credentials compares a read of one record whose credential is looked up in PostgreSQL.
func (b bench) credentials() {
	server := os.Getenv("PORTICO_POSTGRES")
	if server == "" {
		fmt.Fprintln(b.out, "\nSet PORTICO_POSTGRES to run this section.")
		return
	}
	db := newDatabase(server)
	defer db.drop()
	m := b.newMatch([]string{"Portico"}, databaseVariable+"="+db.url)
	defer m.stop()
	play := func(label, credential string) {
		m.play(label, func(version string) workload { return call(version, 1).as(credential) },
			new(rest(1).as(credential)))
	}
	play("OAuth token", db.newAccessToken(m.servers[0].address))
	play("API key", db.newKey())
}

// large measures what a long reply and a long catalogue add.
func (b bench) large() {
	api, server := start("REST", 20, manyRecords), start("Portico", 20, manyRecords)
	defer api.stop()
	defer server.stop()
	cut := func(more, want string) trial {
		return trial{server, rpc("/mcp", oldVersion, "tools/call", toolName(7), listArgs(manyRecords)+more, want)}
	}
	costs := b.compare(1, trial{api, rest(manyRecords)}, cut("", "nextOffset"),
		cut(`,"fields":["id","title"]`, "nextOffset"))
	b.header("A 10 MB list", "CPU ms", "Added, against REST's own time", "Added allocation, MB")
	for i, label := range []string{"REST", "Cut to the cap", "With fields"} {
		b.row(label, fmt.Sprintf("%.1f", costs[i].micros/1000), ratio(costs[i].micros/costs[0].micros-1),
			fmt.Sprintf("%.1f", (costs[i].allocated-costs[0].allocated)/1e6))
	}

	few, many := start("Portico", 20, 200), start("Portico", 2000, 200)
	defer few.stop()
	defer many.stop()
	b.header("CPU µs a call", "20 tools", "2,000 tools", "Ratio")
	for _, count := range []int{1, 100} {
		costs := b.compare(connections, trial{few, call(newVersion, count)}, trial{many, call(newVersion, count)})
		b.row(records(count), whole(costs[0].micros), whole(costs[1].micros), ratio(costs[1].micros/costs[0].micros))
	}
}

// features times the rest of what a client calls, on a small and a large input.
func (b bench) features() {
	few, many := start("Skills", 20, 200), start("Skills", 2000, 200)
	defer few.stop()
	defer many.stop()
	const search = "/mcp?discovery=search"
	tool := func(c *child, target, name, args, want string) trial {
		return trial{c, rpc(target, oldVersion, "tools/call", name, args, want)}
	}
	fields := func(count int) trial {
		return tool(few, "/mcp", toolName(7), listArgs(count)+`,"fields":["id","title"]`, lastRecord(count))
	}
	dispatched := func(count int) trial {
		return tool(many, search, "call_read_tool", `"name":"`+toolName(7)+`","arguments":{`+listArgs(count)+`}`,
			lastRecord(count))
	}
	find := func(c *child) trial {
		return tool(c, search, "search_tools", `"query":"show the open records of a project"`, "inputSchema")
	}
	skill := func(name string) trial {
		return tool(few, "/mcp", "get_skill", `"name":"`+name+`"`, "before you change")
	}
	list := func(c *child) trial { return trial{c, rpc("/mcp", oldVersion, "tools/list", "", "", toolName(19))} }

	b.header("CPU µs a request", "Small", "Large")
	for _, f := range []struct {
		label        string
		small, large trial
	}{
		{"`fields`, 1 and 200 records", fields(1), fields(200)},
		{"`call_read_tool`, 1 and 200 records", dispatched(1), dispatched(200)},
		{"`search_tools`, 20 and 2,000 tools that all match", find(few), find(many)},
		{"`get_skill`, 2 KB and 1 MB", skill("small"), skill("large")},
		{"tools/list, 20 and 2,000 tools", list(few), list(many)},
	} {
		costs := b.compare(connections, f.small, f.large)
		b.row(f.label, whole(costs[0].micros), whole(costs[1].micros))
	}
}
