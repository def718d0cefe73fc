// Package plainclient speaks MCP and OAuth in single HTTP requests. Unlike an
// SDK's client it never retries or signs in again, so a test sees every answer.
package plainclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
)

// The protocol versions with and without a handshake.
const (
	Older  = "2025-11-25"
	Newest = "2026-07-28"
)

// Client is one caller of the endpoint at Origin + "/mcp".
type Client struct {
	HTTP   *http.Client
	Origin string
	// Token is the bearer token or API key. Default: none.
	Token string
	// Version is the protocol version. Default: Newest.
	Version string
	// Query is added to the endpoint's URL, with its "?". Default: none.
	Query string
	// Header is added to each request, and Meta to its _meta. Default: none.
	Header http.Header
	Meta   map[string]any
}

// Reply is an HTTP reply and, if its status is 200, the result in it.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	Result struct {
		IsError           bool
		Content           []struct{ Text string }
		StructuredContent json.RawMessage
		Tools             []struct{ Name string }
	}
}

// OK reports whether the request and its tool succeeded.
func (r Reply) OK() bool { return r.Status == http.StatusOK && !r.Result.IsError }

// Text returns the result's first block, or else the body.
func (r Reply) Text() string {
	if len(r.Result.Content) > 0 {
		return r.Result.Content[0].Text
	}
	return string(r.Body)
}

func (r Reply) String() string {
	return fmt.Sprintf("HTTP %d, isError %t: %.400s", r.Status, r.Result.IsError, r.Text())
}

// Call calls a tool. args is anything that encodes as a JSON object, or nil.
func (c Client) Call(ctx context.Context, tool string, args any) (Reply, error) {
	return c.send(ctx, "tools/call", tool, args)
}

// List lists the tools.
func (c Client) List(ctx context.Context) (Reply, error) { return c.send(ctx, "tools/list", "", nil) }

func (c Client) send(ctx context.Context, method, tool string, args any) (Reply, error) {
	version, id := cmp.Or(c.Version, Newest), rand.Text()
	meta := map[string]any{}
	maps.Copy(meta, c.Meta)
	if version == Newest {
		meta["io.modelcontextprotocol/protocolVersion"] = version
		meta["io.modelcontextprotocol/clientCapabilities"] = struct{}{}
	}
	params := struct {
		Name      string         `json:"name,omitempty"`
		Arguments any            `json:"arguments,omitempty"`
		Meta      map[string]any `json:"_meta"`
	}{tool, args, meta}
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params})
	if err != nil {
		return Reply{}, err
	}
	header := http.Header{"Mcp-Protocol-Version": {version}, "Mcp-Method": {method}}
	if tool != "" {
		header.Set("Mcp-Name", tool)
	}
	maps.Copy(header, c.Header)
	c.Header = header
	reply, err := c.Post(ctx, "/mcp"+c.Query, "application/json", bytes.NewReader(body))
	if err != nil || reply.Status != http.StatusOK {
		return reply, err
	}
	message := struct {
		ID            string
		Result, Error any
	}{Result: &reply.Result}
	if err := json.Unmarshal(reply.Body, &message); err != nil || message.ID != id || message.Error != nil {
		return reply, errors.Join(err, fmt.Errorf("not a result for request %s: %.400s", id, reply.Body))
	}
	return reply, nil
}

// Post sends any body to a path of the origin.
func (c Client) Post(ctx context.Context, path, contentType string, body io.Reader) (Reply, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Origin+path, body)
	if err != nil {
		return Reply{}, err
	}
	r.Header.Set("Content-Type", contentType)
	return c.do(r)
}

// Get reads a path of the origin.
func (c Client) Get(ctx context.Context, path string) (Reply, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Origin+path, nil)
	if err != nil {
		return Reply{}, err
	}
	return c.do(r)
}

func (c Client) do(r *http.Request) (Reply, error) {
	maps.Copy(r.Header, c.Header)
	if c.Token != "" {
		r.Header.Set("Authorization", "Bearer "+c.Token)
	}
	client := *c.HTTP
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	res, err := client.Do(r)
	if err != nil {
		return Reply{}, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	return Reply{Status: res.StatusCode, Header: res.Header, Body: body}, err
}
