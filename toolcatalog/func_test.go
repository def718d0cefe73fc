package toolcatalog_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
	"github.com/portico/portico/toolcatalog"
)

func funcTool[In, Out any](t *testing.T, fn func(context.Context, In) (Out, error)) *tool.Tool {
	t.Helper()
	cat := toolcatalog.New()
	toolcatalog.AddFunc(cat.Toolset("s"), fn, named(toolcatalog.Tool{}))
	return resolve(t, cat).Tools[0]
}

func answer[Out any](t *testing.T, out Out) string {
	t.Helper()
	reply, err := funcTool(t, func(context.Context, struct{}) (Out, error) { return out, nil }).Func(t.Context(), []byte("{}"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(fmt.Sprintf("%d %s %s", reply.Status, reply.Header.Get("Content-Type"), reply.Body))
}

func TestFuncResults(t *testing.T) {
	for _, c := range [][2]string{
		{answer(t, Issue{ID: 9007199254740993, Title: "a<b"}), `200 application/json {"id":9007199254740993,"title":"a<b","status":""}`},
		{answer(t, []Issue(nil)), `200 application/json []`},
		{answer(t, map[string]int(nil)), `200 application/json {}`},
		{answer[any](t, 1), `200 application/json 1`},
		{answer(t, `{"a":1}`), `200 text/plain; charset=utf-8 {"a":1}`},
		{answer(t, toolcatalog.File{Data: []byte("GIF89a")}), `200 image/gif GIF89a`},
		{answer(t, &toolcatalog.File{Data: []byte("x"), MediaType: "audio/wav"}), `200 audio/wav x`},
		{answer(t, toolcatalog.NoContent{}), `204`},
		{answer(t, (*Issue)(nil)), `204`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestFuncArguments(t *testing.T) {
	type input struct {
		Small int32     `json:"small,omitempty"`
		ID    uuid.UUID `json:"id,omitzero"`
		Limit int       `json:"limit" default:"20"`
		Owner *string   `json:"owner"`
	}
	made := funcTool(t, func(_ context.Context, in input) (string, error) { return fmt.Sprint(in.Limit), nil })
	if made.Hints != (tool.Hints{Destructive: true}) {
		t.Errorf("hints: %+v", made.Hints)
	}
	if limit, owner := made.Params[2], made.Params[3]; !limit.PageSize || owner.Required || owner.Schema.Types != schema.String {
		t.Errorf("limit %+v, owner %+v", limit, owner)
	}
	for _, c := range [][2]string{{`{}`, "20"}, {`{"limit":0}`, "0"}, {`{"limit":7}`, "7"}, {`{}`, "20"}} {
		if reply, err := made.Func(t.Context(), []byte(c[0])); err != nil || string(reply.Body) != c[1] {
			t.Errorf("%s: got %v, %v, want %s", c[0], reply, err, c[1])
		}
	}
	_, err := made.Func(t.Context(), []byte(`{"small":5000000000,"id":"7"}`))
	visible, ok := errors.AsType[*tool.VisibleError](err)
	if !ok || !strings.Contains(visible.Message, "small: ") || !strings.Contains(visible.Message, "id: ") {
		t.Errorf("got %v, want both arguments named", err)
	}
}

func TestPrompt(t *testing.T) {
	type input struct {
		Project string `json:"project" enum:"WEB,OPS"`
		Days    int    `json:"days" default:"7" minimum:"1"`
	}
	cat := toolcatalog.New()
	toolcatalog.AddPrompt(cat, func(_ context.Context, in input) (string, error) { return fmt.Sprint(in), nil }, toolcatalog.Prompt{Name: "p", Description: "P."})
	p := resolve(t, cat).Prompts[0]
	if !p.Args[0].Required || p.Args[1].Required {
		t.Errorf("arguments: %+v", p.Args)
	}
	for days, want := range map[string]string{"": "{WEB 7}", "3": "{WEB 3}"} {
		if got, err := p.Render(t.Context(), map[string]string{"project": "WEB", "days": days}); got != want {
			t.Errorf("days %q: got %q, %v", days, got, err)
		}
	}
	_, err := p.Render(t.Context(), map[string]string{"project": "X", "days": "0"})
	if err == nil || !strings.Contains(err.Error(), "project: ") || !strings.Contains(err.Error(), "days: ") {
		t.Errorf("got %v, want both arguments named", err)
	}
}

// echo returns a context whose API answers with the request that it was sent.
func echo(t *testing.T, sent *int) context.Context {
	return withAPI(t, func(_ context.Context, made *tool.Tool, args json.RawMessage) (*tool.Reply, error) {
		routes, _ := route.Sources{Listed: []tool.Route{{Path: "/a"}, {Path: "/a/{id}"}, {Path: "/a/all"}}}.Table("")
		builder, err := request.New(made, routes)
		if err != nil {
			return nil, err
		}
		var values map[string]json.RawMessage
		if err := json.Unmarshal(args, &values); err != nil {
			return nil, err
		}
		r, err := builder.Build(values, "")
		if err != nil {
			return nil, err
		}
		*sent++
		return &tool.Reply{Status: http.StatusOK, Body: fmt.Appendf(nil, "%s %s %s", r.Method, r.URL, r.Body)}, nil
	})
}

func TestCallSendsOnlyWhatIsSet(t *testing.T) {
	type input struct {
		ID    int64    `path:"id"`
		Q     string   `query:"q"`
		Limit int      `query:"limit,omitempty"`
		Done  *bool    `query:"done"`
		N     int      `query:"n" required:"true"`
		Tags  []string `query:"tag"`
		Body  issuePatch
	}
	var got string
	in := input{ID: 9007199254740993, Q: "a&b=c", Done: new(false), Tags: []string{"x", "y"}, Body: issuePatch{Title: new("")}}
	err := toolcatalog.Call(echo(t, new(0)), "PATCH /a/{id}", in, &got)
	if want := `PATCH /a/9007199254740993?q=a%26b%3Dc&done=false&n=0&tag=x&tag=y {"title":""}`; got != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestCallKeepsTheZeroValuesOfAWrite(t *testing.T) {
	type filter struct {
		Label string `query:"label"`
		Done  bool   `query:"done"`
		Owner *int   `query:"owner"`
		IDs   []int  `query:"id,comma,omitempty"`
		Page  int    `query:"page,omitempty"`
	}
	var write, read string
	ctx := echo(t, new(0))
	err := errors.Join(toolcatalog.Call(ctx, "DELETE /a", filter{}, &write), toolcatalog.Call(ctx, "GET /a", filter{}, &read))
	if err != nil || write != "DELETE /a?label=&done=false " || read != "GET /a " {
		t.Errorf("got %q and %q, %v", write, read, err)
	}
}

func TestCallRefusesBeforeSending(t *testing.T) {
	type filter struct {
		IDs []int `query:"id"`
	}
	sent := 0
	ctx := echo(t, &sent)
	errs := map[string]error{
		"empty filter":   toolcatalog.Call(ctx, "DELETE /a", filter{IDs: []int{}}, nil),
		"nil filter":     toolcatalog.Call(ctx, "DELETE /a", filter{}, nil),
		"no route":       toolcatalog.Call(ctx, "DELETE /b", nil, nil),
		"no field":       toolcatalog.Call(ctx, "DELETE /a/{id}", nil, nil),
		"nil input":      toolcatalog.Call(ctx, "DELETE /a/{id}", (*byID)(nil), nil),
		"out by value":   toolcatalog.Call(ctx, "DELETE /a/{id}", byID{"1"}, Issue{}),
		"outside a tool": toolcatalog.Call(t.Context(), "GET /a", nil, nil),
	}
	for _, id := range []string{"", "..", "7/members", "all"} {
		errs["id "+id] = toolcatalog.Call(ctx, "DELETE /a/{id}", byID{id}, nil)
	}
	for name, err := range errs {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	if sent != 0 {
		t.Errorf("%d requests were sent", sent)
	}
}

func TestCallDecodesTheReply(t *testing.T) {
	var tools []*tool.Tool
	ctx := withAPI(t, func(_ context.Context, made *tool.Tool, _ json.RawMessage) (*tool.Reply, error) {
		tools = append(tools, made)
		header := http.Header{"Content-Type": {"application/json"}, "Content-Disposition": {`attachment; filename="a.json"`}}
		return &tool.Reply{Status: http.StatusOK, Header: header, Body: []byte(`{"id":7}`)}, nil
	})
	var issue Issue
	var file toolcatalog.File
	err := errors.Join(toolcatalog.Call(ctx, "GET /a", nil, &issue), toolcatalog.Call(ctx, "GET /a", nil, &file))
	if err != nil || issue.ID != 7 || file.Name != "a.json" || string(file.Data) != `{"id":7}` || tools[0] != tools[1] {
		t.Errorf("got %v, %+v, %+v, %v", err, issue, file, tools)
	}
	if err := toolcatalog.Call(ctx, "GET /a", nil, new([]Issue)); err == nil {
		t.Error("an object was decoded as a list")
	}
}

func TestStatus(t *testing.T) {
	refusal := &tool.VisibleError{Message: "gone", Status: http.StatusGone}
	for err, want := range map[error]int{
		nil: 0, errors.New("x"): 0, toolcatalog.Errorf("x"): 0, refusal: http.StatusGone,
		fmt.Errorf("a: %w", toolcatalog.Errorf("b: %w", refusal)): http.StatusGone,
	} {
		if got := toolcatalog.Status(err); got != want {
			t.Errorf("%v: got %d, want %d", err, got, want)
		}
	}
}

// withAPI returns the context of a function tool whose requests go to api.
func withAPI(t *testing.T, api func(context.Context, *tool.Tool, json.RawMessage) (*tool.Reply, error)) context.Context {
	return tool.WithInvoker(t.Context(), func(ctx context.Context, made *tool.Tool, args json.RawMessage, use func(*tool.Reply) error) error {
		reply, err := api(ctx, made, args)
		if err != nil {
			return err
		}
		return use(reply)
	})
}
