package main

import (
	"fmt"
	"slices"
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

// peers compares a call and a list with the other Go servers, on 200 tools.
func (b bench) peers() {
	names := []string{"Portico", "Traced", "mcp-go", "SDK raw", "SDK type"}
	var children []*child
	for _, name := range append(names, "REST") {
		children = append(children, start(name, 200, 200))
		defer children[len(children)-1].stop()
	}
	b.header(slices.Concat([]string{"CPU µs a request", "Protocol"}, names, []string{"REST", "Throughput against the fastest peer"})...)
	for _, count := range []int{1, 100, 200, 0} {
		for _, version := range []string{oldVersion, newVersion} {
			label, w := records(count), call(version, count)
			if count == 0 {
				label, w = "tools/list", rpc("/mcp", version, "tools/list", "", "", toolName(199))
			}
			var trials []trial
			for _, c := range children[:len(names)] {
				trials = append(trials, trial{c, w})
			}
			if count > 0 {
				trials = append(trials, trial{children[len(names)], rest(count)})
			}
			costs, cells := b.compare(connections, trials...), []string{label, version}
			for _, c := range costs {
				cells = append(cells, whole(c.micros))
			}
			if count == 0 {
				cells = append(cells, "")
			}
			b.row(append(cells, ratio(costs[0].perSecond/max(costs[2].perSecond, costs[3].perSecond, costs[4].perSecond)))...)
		}
	}
}

// large measures what a long reply and a long catalogue add.
func (b bench) large() {
	api, server := start("REST", 20, manyRecords), start("Portico", 20, manyRecords)
	defer api.stop()
	defer server.stop()
	cut := func(more, want string) trial {
		return trial{server, rpc("/mcp", oldVersion, "tools/call", toolName(7), listArgs(manyRecords)+more, want)}
	}
	costs := b.compare(1, trial{api, rest(manyRecords)}, cut("", "nextOffset"), cut(`,"offset":59990`, lastRecord(manyRecords)), cut(`,"fields":["id","title"]`, "nextOffset"))
	b.header("A 10 MB list", "CPU ms", "Added, against REST's own time", "Added allocation, MB")
	for i, label := range []string{"REST", "Cut to the cap", "Its last page", "With fields"} {
		b.row(label, fmt.Sprintf("%.1f", costs[i].micros/1000), ratio(costs[i].micros/costs[0].micros-1), fmt.Sprintf("%.1f", (costs[i].allocated-costs[0].allocated)/1e6))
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
		return tool(many, search, "call_read_tool", `"name":"`+toolName(7)+`","arguments":{`+listArgs(count)+`}`, lastRecord(count))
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
