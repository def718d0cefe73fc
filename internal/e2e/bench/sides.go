package main

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing/fstest"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
	mcpgoserver "github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/mcpapi"
	"github.com/portico/portico/skills"
	"github.com/portico/portico/toolcatalog"
)

// A side is one way to serve the API.
type side func(api *http.ServeMux, catalog *toolcatalog.Catalog) http.Handler

var sides = map[string]side{
	"REST": func(api *http.ServeMux, _ *toolcatalog.Catalog) http.Handler { return requireToken(api) },
	"Portico": func(api *http.ServeMux, c *toolcatalog.Catalog) http.Handler {
		return must(mcpapi.New(portico(api, c)))
	},
	"Traced":   tracedPortico,
	"Skills":   porticoWithSkills,
	"mcp-go":   markThreeLabs,
	"SDK raw":  officialSDK(addRaw),
	"SDK type": officialSDK(addTyped),
}

// portico has every default, but for a rate that the load cannot reach.
func portico(api *http.ServeMux, catalog *toolcatalog.Catalog) mcpapi.Config {
	var audited atomic.Int64
	return mcpapi.Config{
		Name: "bench", PublicURL: "http://127.0.0.1", Catalog: catalog, API: api,
		Auth: []caller.Authenticator{caller.Bearer(func(_ context.Context, token string) (caller.Identity, error) {
			if users[token] == "" {
				return caller.Identity{}, caller.Refuse("unknown token")
			}
			return caller.Identity{User: users[token]}, nil
		})},
		Audit:  func(context.Context, mcpapi.Call) { audited.Add(1) },
		Limits: mcpapi.Limits{CallsPerSecond: 1e6},
	}
}

// tracedPortico records every span and duration, and exports none.
func tracedPortico(api *http.ServeMux, catalog *toolcatalog.Catalog) http.Handler {
	c := portico(api, catalog)
	c.TracerProvider, c.MeterProvider = sdktrace.NewTracerProvider(), sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()))
	return must(mcpapi.New(c))
}

func porticoWithSkills(api *http.ServeMux, catalog *toolcatalog.Catalog) http.Handler {
	files := fstest.MapFS{}
	for name, lines := range map[string]int{"small": 40, "large": 20_000} {
		text := "---\nname: " + name + "\ndescription: A skill.\n---\n" + strings.Repeat("Call \"list_records\" before you change a record.\n", lines)
		files[name+"/SKILL.md"] = &fstest.MapFile{Data: []byte(text)}
	}
	c := portico(api, catalog)
	c.Skills = must(skills.Load(files))
	return must(mcpapi.New(c))
}

// The peers advertise the same tools as Portico does and make the same request
// of the API. The raw ones validate nothing, and neither parse nor cap the reply.

func advertised(api *http.ServeMux, catalog *toolcatalog.Catalog) []toolcatalog.ToolInfo {
	return must(mcpapi.New(portico(api, catalog))).Snapshot().Tools
}

type replyBuffer struct {
	bytes.Buffer
	header http.Header
}

func (b *replyBuffer) Header() http.Header { return b.header }
func (*replyBuffer) WriteHeader(int)       {}

// fetch returns the API's list as {"result":[...]}, since a result is an object.
func fetch(ctx context.Context, api http.Handler, info toolcatalog.ToolInfo, in listInput) []byte {
	query := url.Values{"count": {strconv.Itoa(in.Count)}, "state": {in.State}}
	target := strings.Replace(info.Path, "{project}", url.PathEscape(in.Project), 1) + "?" + query.Encode()
	reply := &replyBuffer{header: http.Header{}}
	reply.WriteString(`{"result":`)
	api.ServeHTTP(reply, must(http.NewRequestWithContext(ctx, http.MethodGet, target, nil)))
	return append(bytes.TrimSpace(reply.Bytes()), '}')
}

func markThreeLabs(api *http.ServeMux, catalog *toolcatalog.Catalog) http.Handler {
	server := mcpgoserver.NewMCPServer("bench", "0")
	for _, info := range advertised(api, catalog) {
		tool := mcpgo.NewToolWithRawSchema(info.Name, info.Description, info.InputSchema)
		tool.RawOutputSchema = info.OutputSchema
		tool.Annotations = mcpgo.ToolAnnotation{
			ReadOnlyHint: &info.ReadOnly, DestructiveHint: &info.Destructive, IdempotentHint: &info.Idempotent, OpenWorldHint: &info.OpenWorld,
		}
		server.AddTool(tool, func(ctx context.Context, req mcpgo.CallToolRequest) (*mcpgo.CallToolResult, error) {
			reply := fetch(ctx, api, info, listInput{req.GetString("project", ""), req.GetInt("count", 0), req.GetString("state", "")})
			return mcpgo.NewToolResultStructured(json.RawMessage(reply), string(reply)), nil
		})
	}
	return requireToken(mcpgoserver.NewStreamableHTTPServer(server, mcpgoserver.WithStateLess(true), mcpgoserver.WithDisableStreaming(true)))
}

func officialSDK(add func(*mcp.Server, *mcp.Tool, func(context.Context, listInput) []byte)) side {
	return func(api *http.ServeMux, catalog *toolcatalog.Catalog) http.Handler {
		server := mcp.NewServer(&mcp.Implementation{Name: "bench", Version: "0"}, nil)
		for _, info := range advertised(api, catalog) {
			add(server, &mcp.Tool{
				Name: info.Name, Description: info.Description, InputSchema: info.InputSchema, OutputSchema: info.OutputSchema,
				Annotations: &mcp.ToolAnnotations{
					ReadOnlyHint: info.ReadOnly, DestructiveHint: &info.Destructive, IdempotentHint: info.Idempotent, OpenWorldHint: &info.OpenWorld,
				},
			}, func(ctx context.Context, in listInput) []byte { return fetch(ctx, api, info, in) })
		}
		options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
		return requireToken(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
	}
}

func addRaw(server *mcp.Server, tool *mcp.Tool, call func(context.Context, listInput) []byte) {
	server.AddTool(tool, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var in listInput
		if err := json.Unmarshal(req.Params.Arguments, &in); err != nil {
			return nil, err
		}
		reply := call(ctx, in)
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(reply), Content: []mcp.Content{&mcp.TextContent{Text: string(reply)}}}, nil
	})
}

func addTyped(server *mcp.Server, tool *mcp.Tool, call func(context.Context, listInput) []byte) {
	type output struct {
		Result []record `json:"result"`
	}
	mcp.AddTool(server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in listInput) (_ *mcp.CallToolResult, out output, err error) {
		err = json.Unmarshal(call(ctx, in), &out)
		return nil, out, err
	})
}
