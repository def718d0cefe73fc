package openapi_test

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/swaggo/swag"

	"github.com/portico/portico/internal/e2e/openapi/swaggohost"
	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

type step struct {
	tool, arguments string
	fails           bool
	want            string // within the result
}

func run(t *testing.T, document []byte, cfg openapi.Config, api http.Handler, tools []string, steps []step) {
	t.Helper()
	cat := toolcatalog.New()
	if report, err := openapi.Add(cat, document, cfg); err != nil || len(report.Skipped)+len(report.Warnings) > 0 {
		t.Fatal(report, err)
	}
	srv, session := connect(t, cat, api)
	var listed []string
	for tool, err := range session.Tools(t.Context(), nil) {
		listed = append(listed, must(tool, err).Name)
	}
	if slices.Sort(listed); !slices.Equal(listed, tools) {
		t.Errorf("the tools are %q, want %q", listed, tools)
	}
	if faults := toolcatalog.Lint(srv.Snapshot()).Faults(); len(faults) > 0 {
		t.Error(faults)
	}
	for _, s := range steps {
		if text, failed := call(t, session, s.tool, json.RawMessage(s.arguments)); failed != s.fails || !strings.Contains(text, s.want) {
			t.Errorf("%s %s: error %v, %s\nwant error %v, %s", s.tool, s.arguments, failed, text, s.fails, s.want)
		}
	}
}

func TestSwaggo(t *testing.T) {
	parser := swag.New()
	if err := parser.ParseAPI("swaggohost", "host.go", 1); err != nil {
		t.Fatal(err)
	}
	run(t, must(json.Marshal(parser.GetSwagger())), openapi.Config{Tags: []string{"notes"}}, swaggohost.Handler(),
		[]string{"add_note", "attach", "get_notes_by_id"}, []step{
			{"get_notes_by_id", `{"id":"7","tags":["a","b"]}`, false, `{"id":7,"text":"hello","tags":["a","b"]}`},
			{"get_notes_by_id", `{"id":"7","key":"k"}`, true, "key"},
			{"get_notes_by_id", `{"id":"export"}`, true, "id"},
			{"add_note", `{"requestBody":{"text":"hi","color":"red"}}`, false, `{"id":8,"text":"hi","color":"red"}`},
			{"add_note", `{"requestBody":{"text":"hi","color":"green"}}`, true, "blue"},
			{"attach", `{"id":1,"requestBody":{"file":{"base64":"aGk=","name":"a.txt"},"label":"L"}}`, false, `"text":"hi","tags":["a.txt","L"]`},
		})
}

type task struct {
	ID       int64    `json:"id" readOnly:"true"`
	Title    string   `json:"title" minLength:"1"`
	Priority int      `json:"priority,omitempty" enum:"1,2,5"`
	Owner    *string  `json:"owner"`
	Labels   []string `json:"labels,omitempty"`
	Subtasks []task   `json:"subtasks,omitempty"`
}

type taskBody struct{ Body task }

func TestHuma(t *testing.T) {
	mux := http.NewServeMux()
	config := huma.DefaultConfig("Tasks", "1")
	config.Servers = []*huma.Server{{URL: "https://tasks.example.com/api"}}
	api := humago.NewWithPrefix(mux, "/api", config)
	huma.Get(api, "/tasks/{id}", func(_ context.Context, in *struct {
		ID     int64    `path:"id"`
		Labels []string `query:"labels"`
	}) (*taskBody, error) {
		if in.ID == 404 {
			return nil, huma.Error404NotFound("no task 404")
		}
		return &taskBody{task{ID: in.ID, Title: "Write", Labels: in.Labels}}, nil
	})
	huma.Post(api, "/tasks", func(_ context.Context, in *taskBody) (*taskBody, error) { return in, nil })
	huma.Delete(api, "/tasks/{id}", func(context.Context, *struct {
		ID int64 `path:"id"`
	}) (*struct{}, error) {
		return nil, nil
	})

	for name, document := range map[string][]byte{
		"3.1 JSON": must(json.Marshal(api.OpenAPI())), "3.1 YAML": must(api.OpenAPI().YAML()), "3.0 JSON": must(api.OpenAPI().Downgrade()),
	} {
		t.Run(name, func(t *testing.T) {
			run(t, document, openapi.Config{All: true}, mux, []string{"delete-tasks-by-id", "get-tasks-by-id", "post-tasks"}, []step{
				{"get-tasks-by-id", `{"id":9007199254740993,"labels":["a","b"]}`, false, `"id":9007199254740993,"title":"Write","owner":null,"labels":["a","b"]`},
				{"get-tasks-by-id", `{"id":404}`, true, "no task 404"},
				{"post-tasks", `{"requestBody":{"title":"A","owner":null,"priority":5,"subtasks":[{"title":"B","owner":"c","subtasks":[{"title":"D","owner":null}]}]}}`, false, `"title":"D"`},
				{"post-tasks", `{"requestBody":{"title":"A","owner":null,"priority":3}}`, true, "priority"},
				{"delete-tasks-by-id", `{"id":1}`, false, "204"},
			})
		})
	}
}
