//go:build linux

package agents

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// A conversation is one turn of an agent, in which the test plays the model.
type conversation struct {
	*desktop
	process *process
	// server is the name that the agent's settings give the host.
	server string
	// request is the last thing that the model was sent.
	request gjson.Result
	moves   int
}

// converse starts a turn, and waits until the model is asked for its first move.
func (d *desktop) converse() *conversation {
	d.t.Helper()
	c := &conversation{desktop: d, process: d.start(d.turn), server: "tracker"}
	c.listen()
	return c
}

func (c *conversation) listen() {
	c.t.Helper()
	select {
	case c.request = <-c.model.requests:
	case <-c.process.done:
		c.t.Fatalf("the agent ended before it asked the model: %v", c.process.err)
	case <-time.After(patience):
		c.t.Fatal("the agent did not ask the model")
	}
}

func (c *conversation) send(m move) {
	c.t.Helper()
	c.moves++
	m.id = fmt.Sprint("call_", c.moves)
	select {
	case c.model.moves <- m:
	case <-time.After(patience):
		c.t.Fatal("the agent stopped waiting for the model")
	}
}

// play makes a move, and returns the text that the model is sent as its result.
func (c *conversation) play(m move) string {
	c.t.Helper()
	c.send(m)
	c.listen()
	results := c.request.Get(c.dialect.results).Array()
	if len(results) != c.moves {
		c.t.Fatalf("after %d calls the model was sent %d results", c.moves, len(results))
	}
	return textOf(results[c.moves-1])
}

// textOf returns the text of a result, which is a string, a block with a string in it, or a list of blocks.
func textOf(result gjson.Result) string {
	if result.IsObject() {
		return result.Get("[text,output,error].0").String()
	}
	if !result.IsArray() {
		return result.String()
	}
	var text strings.Builder
	for _, block := range result.Array() {
		text.WriteString(textOf(block))
	}
	return text.String()
}

func (c *conversation) nameOf(tool string) string { return fmt.Sprintf(c.toolName, c.server, tool) }

// call calls one of the host's tools.
func (c *conversation) call(tool string, args object) string {
	c.t.Helper()
	if c.program != codex.program {
		return c.play(move{tool: c.nameOf(tool), args: args})
	}
	return c.script(fmt.Sprintf("for (const block of (await tools.%s(%s)).content) text(block.text)",
		c.nameOf(tool), encode(args)))
}

// script has Codex run JavaScript to its end, and returns what that printed.
func (c *conversation) script(code string) string {
	c.t.Helper()
	const options = `// @exec: {"yield_time_ms": 240000}` + "\n"
	return c.play(move{tool: "exec", script: options + code})
}

// describe returns all that the model is told about a tool. Claude Code and Codex tell it only on request.
func (c *conversation) describe(tool string) string {
	c.t.Helper()
	name := c.nameOf(tool)
	switch c.program {
	case codex.program:
		return c.script(fmt.Sprintf("text(ALL_TOOLS.find(tool => tool.name == %q).description)", name))
	case claude.program:
		c.play(move{tool: "ToolSearch", args: object{"query": "select:" + name}})
	}
	return c.request.Get(fmt.Sprintf(c.dialect.tool, name)).Raw
}

// end ends the turn, and checks that the user got the model's last words.
func (c *conversation) end() {
	c.t.Helper()
	c.send(move{})
	c.process.wait()
	contains(c.t, c.process.output, lastWords)
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in: %.2000s", want, got)
		}
	}
}
