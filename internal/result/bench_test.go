package result

import (
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/portico/portico/internal/schema"
)

// BenchmarkShape sets shaping beside its budget, the time that encoding took.
func BenchmarkShape(b *testing.B) {
	type issue struct {
		ID      int      `json:"id"`
		Title   string   `json:"title"`
		State   string   `json:"state"`
		Author  string   `json:"author"`
		Labels  []string `json:"labels"`
		Votes   int      `json:"votes"`
		Created string   `json:"created"`
	}
	declared := declare(b, "GET", `{"type":"array","items":{"type":"object","properties":{
		"id":{"type":"integer"},"title":{"type":"string"},"state":{"type":"string"},"author":{"type":"string"},
		"labels":{"type":"array","items":{"type":"string"}},"votes":{"type":"integer"},"created":{"type":"string"}}}}`)
	s := New(declared, schema.NewCleaner(), Settings{})
	for _, count := range []int{1, 100, 60_000} {
		issues := make([]issue, count)
		for i := range issues {
			issues[i] = issue{i, fmt.Sprintf("The export of report %d stops half way", i), "open", "user-17", []string{"bug", "export"}, i * 7, "2026-03-01T10:00:00Z"}
		}
		body, _ := json.Marshal(issues)
		indented, _ := json.MarshalIndent(issues, "", "  ")
		b.Run(fmt.Sprint(count, "/encoding"), func(b *testing.B) {
			for b.Loop() {
				_ = json.NewEncoder(io.Discard).Encode(issues)
			}
		})
		run := func(name string, body []byte, args map[string]json.RawMessage) {
			r := ok(string(body))
			b.Run(fmt.Sprint(count, "/", name), func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					if got := s.Shape(b.Context(), r, args, nil); got.IsError || got.Log != nil {
						b.Fatalf("%+v", got)
					}
				}
			})
		}
		run("shape", body, nil)
		run("indented", indented, nil)
		if token := newFixture(b, "GET", "").call(b, ok(string(body)), "").Info.NextOffset; token != "" {
			run("second result", body, map[string]json.RawMessage{"offset": fmt.Appendf(nil, "%q", token)})
		}
		run("fields", body, map[string]json.RawMessage{"fields": []byte(`["id","title"]`)})
	}
}
