package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	mcpgoserver "github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The peers have the same tools as Portico and make the same requests of the
// API. Their schemas lack what Portico adds, such as fields and offset. The raw
// ones validate nothing, and neither parse nor cap a body or a reply.

const (
	projectSchema = `"project":{"type":"string","description":"The project's key."}`
	recordsSchema = `{"type":"array","items":{"type":"object","properties":{"id":{"type":"integer"},` +
		`"title":{"type":"string"},"state":{"type":"string","enum":["open","closed"]},"assignee":{"type":"string"},` +
		`"labels":{"type":"array","items":{"type":"string"}},"score":{"type":"number"},"created":{"type":"string"}}}}`
)

// A peerTool is a route of the API, described as a peer's user would.
type peerTool struct {
	api                      api
	name, description, route string
	input, output            json.RawMessage
	readOnly                 bool
}

func peerTools(a api) (write peerTool, reads []peerTool) {
	object := func(properties, required string) json.RawMessage {
		return json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":[` + required + `]}`)
	}
	listIn := object(projectSchema+
		`,"count":{"type":"integer","minimum":1,"description":"How many records to return."},`+
		`"state":{"type":"string","enum":["open","closed"],"description":"Only records in this state."}`,
		`"project","count"`)
	listOut := object(`"result":`+recordsSchema, `"result"`)
	for i := 1; i < a.tools; i++ {
		reads = append(reads, peerTool{a, toolName(i), listDescription, toolRoute(i), listIn, listOut, true})
	}
	importIn := object(projectSchema+`,"requestBody":{"type":"object","properties":{"note":{"type":"string"},`+
		`"records":`+recordsSchema+`}}`, `"project","requestBody"`)
	importOut := object(`"stored":{"type":"integer"}`, `"stored"`)
	return peerTool{a, importTool, importDescription, toolRoute(0), importIn, importOut, false}, reads
}

type replyBuffer struct {
	bytes.Buffer
	header http.Header
}

func (b *replyBuffer) Header() http.Header { return b.header }
func (*replyBuffer) WriteHeader(int)       {}

// request returns prefix followed by the API's reply.
func (t peerTool) request(ctx context.Context, method, project, query string, body io.Reader, prefix string) []byte {
	target := strings.Replace(t.route, "{project}", url.PathEscape(project), 1) + query
	reply := &replyBuffer{header: http.Header{}}
	reply.WriteString(prefix)
	t.api.ServeHTTP(reply, must(http.NewRequestWithContext(ctx, method, target, body)))
	return bytes.TrimSpace(reply.Bytes())
}

// list returns the API's list as {"result":[...]}, since a result is an object.
func (t peerTool) list(ctx context.Context, in listInput) []byte {
	query := url.Values{"count": {strconv.Itoa(in.Count)}, "state": {in.State}}
	return append(t.request(ctx, http.MethodGet, in.Project, "?"+query.Encode(), nil, `{"result":`), '}')
}

type importArguments[Body any] struct {
	Project string `json:"project"`
	Body    Body   `json:"requestBody"`
}

func (t peerTool) post(ctx context.Context, in importArguments[json.RawMessage]) []byte {
	return t.request(ctx, http.MethodPost, in.Project, "", bytes.NewReader(in.Body), "")
}

func markThreeLabs(a api, g guard) http.Handler {
	server := mcpgoserver.NewMCPServer("bench", "0")
	add := func(t peerTool, call func(context.Context, mcpgo.CallToolRequest) []byte) {
		tool := mcpgo.NewToolWithRawSchema(t.name, t.description, t.input)
		tool.RawOutputSchema = t.output
		tool.Annotations = mcpgo.ToolAnnotation{
			ReadOnlyHint: &t.readOnly, DestructiveHint: new(!t.readOnly), IdempotentHint: &t.readOnly,
			OpenWorldHint: new(false),
		}
		server.AddTool(tool, func(ctx context.Context, req mcpgo.CallToolRequest) (*mcpgo.CallToolResult, error) {
			reply := call(ctx, req)
			return mcpgo.NewToolResultStructured(json.RawMessage(reply), string(reply)), nil
		})
	}
	write, reads := peerTools(a)
	add(write, func(ctx context.Context, req mcpgo.CallToolRequest) []byte {
		var in importArguments[json.RawMessage]
		check(req.BindArguments(&in))
		return write.post(ctx, in)
	})
	for _, t := range reads {
		add(t, func(ctx context.Context, req mcpgo.CallToolRequest) []byte {
			in := listInput{req.GetString("project", ""), req.GetInt("count", 0), req.GetString("state", "")}
			return t.list(ctx, in)
		})
	}
	return g.require(mcpgoserver.NewStreamableHTTPServer(server,
		mcpgoserver.WithStateLess(true), mcpgoserver.WithDisableStreaming(true)))
}

func (t peerTool) forSDK() *mcp.Tool {
	return &mcp.Tool{
		Name: t.name, Description: t.description, InputSchema: t.input, OutputSchema: t.output,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: t.readOnly, DestructiveHint: new(!t.readOnly), IdempotentHint: t.readOnly,
			OpenWorldHint: new(false),
		},
	}
}

func newSDK(g guard) (*mcp.Server, http.Handler) {
	server := mcp.NewServer(&mcp.Implementation{Name: "bench", Version: "0"}, nil)
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	return server, g.require(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
}

func rawSDK(a api, g guard) http.Handler {
	server, handler := newSDK(g)
	write, reads := peerTools(a)
	server.AddTool(write.forSDK(), rawHandler(write.post))
	for _, t := range reads {
		server.AddTool(t.forSDK(), rawHandler(t.list))
	}
	return handler
}

func rawHandler[In any](call func(context.Context, In) []byte) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var in In
		if err := json.Unmarshal(req.Params.Arguments, &in); err != nil {
			return nil, err
		}
		reply := call(ctx, in)
		text := &mcp.TextContent{Text: string(reply)}
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(reply), Content: []mcp.Content{text}}, nil
	}
}

func typedSDK(a api, g guard) http.Handler {
	type page struct {
		Result []record `json:"result"`
	}
	server, handler := newSDK(g)
	write, reads := peerTools(a)
	post := func(ctx context.Context, in importArguments[upload]) []byte {
		return write.post(ctx, importArguments[json.RawMessage]{in.Project, must(json.Marshal(in.Body))})
	}
	mcp.AddTool(server, write.forSDK(), typedHandler[receipt](post))
	for _, t := range reads {
		mcp.AddTool(server, t.forSDK(), typedHandler[page](t.list))
	}
	return handler
}

func typedHandler[Out, In any](call func(context.Context, In) []byte) mcp.ToolHandlerFor[In, Out] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, out Out, err error) {
		err = json.Unmarshal(call(ctx, in), &out)
		return nil, out, err
	}
}
