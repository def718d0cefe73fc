package mcpapi

import (
	"fmt"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// There is a dispatcher for each class of tool, so that a client's approval
// prompts, which follow the hints, keep their meaning.
const (
	readDispatcher        = "call_read_tool"
	additiveDispatcher    = "call_additive_tool"
	destructiveDispatcher = "call_destructive_tool"
)

func dispatcherOf(h tool.Hints) string {
	switch {
	case h.ReadOnly:
		return readDispatcher
	case h.Destructive:
		return destructiveDispatcher
	}
	return additiveDispatcher
}

func (t *toolTable) dispatchers() []*entry {
	var entries []*entry
	for _, d := range []*tool.Tool{
		{Title: "Read", Description: "Runs a tool that only reads.", Hints: lookUp},
		{Title: "Add", Description: "Runs a tool that only adds a record."},
		{Title: "Change or delete", Description: "Runs a tool that may change or delete data.",
			Hints: tool.Hints{Destructive: true}},
	} {
		d.Name = dispatcherOf(d.Hints)
		d.Params = []tool.Param{toolNameParam(), {Arg: "arguments", Schema: &schema.Schema{
			Types: schema.Object, Description: "As the tool's input schema describes them.",
			AdditionalProperties: &schema.Schema{},
		}}}
		for _, e := range t.catalog {
			if dispatcherOf(e.Hints) == d.Name {
				d.Hints.OpenWorld = d.Hints.OpenWorld || e.Hints.OpenWorld
				d.Hints.Idempotent = d.Hints.Idempotent && e.Hints.Idempotent
			}
		}
		e := builtIn(d)
		e.dispatches = true
		entries = append(entries, e)
	}
	return entries
}

// unwrap turns a dispatcher's call into a call of the tool that it names, which then
// runs as if it had been made directly. If it names no tool, the call is recorded
// against the dispatcher.
func (t *toolTable) unwrap(c *call) {
	dispatcher := c.entry
	values, _, err := dispatcher.binder.Bind(c.arguments)
	if err != nil {
		c.misdirected = err.Error()
		return
	}
	name := stringArg(values, "name")
	e := t.byName[name]
	if e == nil {
		c.misdirected = t.noSuchTool(c.connection, name)
		return
	}
	c.entry, c.arguments = e, values["arguments"]
	if right := dispatcherOf(e.Hints); right != dispatcher.Name {
		c.misdirected = fmt.Sprintf("%s cannot run %s. Nothing was done; call it with %s.",
			dispatcher.Name, e.Name, right)
	}
}
