//go:build linux

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

func encode(v any) string {
	text, _ := json.Marshal(v) // the tests encode only what can be
	return string(text)
}

// A move is what the model does next: it calls a tool, or with no tool it ends the turn.
type move struct {
	id, tool string
	args     object
	// script takes the place of args for Codex, whose model calls tools from JavaScript.
	script string
}

const lastWords = "That is all."

// A dialect is one maker's API for models.
type dialect struct {
	// path is a part of the path to which the conversation is sent.
	path string
	// tool finds the definition of a tool in a request, given its name.
	tool string
	// results finds the results of tool calls in a request, oldest first.
	results string
	// events returns the stream that makes a move.
	events func(move) []object
}

var anthropicMessages = dialect{
	path:    "/v1/messages",
	tool:    `tools.#(name==%q)`,
	results: `messages.#.content.#(type=="tool_result")#.content|@flatten`,
	events: func(m move) []object {
		block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWords}
		stop, usage := "end_turn", object{"input_tokens": 1, "output_tokens": 1}
		if m.tool != "" {
			block = object{"type": "tool_use", "id": m.id, "name": m.tool, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": encode(m.args)}, "tool_use"
		}
		return []object{
			{"type": "message_start", "message": object{
				"id": "msg_" + m.id, "type": "message", "role": "assistant", "model": "scripted",
				"content": []object{}, "usage": usage,
			}},
			{"type": "content_block_start", "index": 0, "content_block": block},
			{"type": "content_block_delta", "index": 0, "delta": delta},
			{"type": "content_block_stop", "index": 0},
			{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
			{"type": "message_stop"},
		}
	},
}

var openAIResponses = dialect{
	path:    "/responses",
	results: `input.#(type%"*_call_output")#.output`,
	events: func(m move) []object {
		item := object{"type": "message", "role": "assistant", "id": "msg_" + m.id,
			"content": []object{{"type": "output_text", "text": lastWords}}}
		if m.tool != "" {
			item = object{"type": "custom_tool_call", "call_id": m.id, "name": m.tool, "input": m.script}
		}
		return []object{
			{"type": "response.created", "response": object{"id": "resp_" + m.id}},
			{"type": "response.output_item.done", "item": item},
			{"type": "response.completed", "response": object{"id": "resp_" + m.id}},
		}
	},
}

var openAIChat = dialect{
	path:    "/chat/completions",
	tool:    `tools.#(function.name==%q)`,
	results: `messages.#(role=="tool")#.content`,
	events: func(m move) []object {
		delta, stop := object{"role": "assistant", "content": lastWords}, "stop"
		if m.tool != "" {
			delta, stop = object{"role": "assistant", "tool_calls": []object{{
				"index": 0, "id": m.id, "type": "function",
				"function": object{"name": m.tool, "arguments": encode(m.args)},
			}}}, "tool_calls"
		}
		chunk := func(choice object) object {
			return object{"id": m.id, "object": "chat.completion.chunk", "choices": []object{choice}}
		}
		return []object{
			chunk(object{"index": 0, "delta": delta}),
			chunk(object{"index": 0, "delta": object{}, "finish_reason": stop}),
		}
	},
}

var geminiContent = dialect{
	path:    ":streamGenerateContent",
	tool:    `tools.0.functionDeclarations.#(name==%q)`,
	results: `contents.#.parts.#.functionResponse.response|@flatten`,
	events: func(m move) []object {
		part := object{"text": lastWords}
		if m.tool != "" {
			part = object{"functionCall": object{"id": m.id, "name": m.tool, "args": m.args}}
		}
		return []object{{"candidates": []object{{
			"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP",
		}}}}
	},
}

// A model is a server that an agent takes for its maker's. It hands each request to the test, and waits to
// be told its move.
type model struct {
	dialect
	requests chan gjson.Result
	moves    chan move
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !strings.Contains(r.URL.Path, m.path) || strings.Contains(r.URL.Path, "count_tokens") {
		http.NotFound(w, r)
		return
	}
	request := gjson.ParseBytes(body)
	next := move{id: "aside"}
	// A request with no tools is no part of the conversation. It asks for a title, for example.
	// Codex lists its tools among the messages.
	if request.Get("tools.#").Int() > 0 || strings.Contains(request.Raw, "additional_tools") {
		select {
		case m.requests <- request:
		case <-r.Context().Done():
			return
		}
		select {
		case next = <-m.moves:
		case <-r.Context().Done():
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range m.events(next) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}
