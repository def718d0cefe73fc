package jsonscan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/portico/portico/internal/schema"
)

// BenchmarkScan sets a scan beside its budget, which is the time that encoding
// took, and beside jsontext, whose tokens a type check would need.
func BenchmarkScan(b *testing.B) {
	type record struct {
		ID      int      `json:"id"`
		Title   string   `json:"title"`
		State   string   `json:"state"`
		Author  string   `json:"author"`
		Labels  []string `json:"labels"`
		Votes   int      `json:"votes"`
		Created string   `json:"created"`
	}
	records := make([]record, 100)
	for i := range records {
		records[i] = record{i, fmt.Sprintf("The export of report %d stops half way", i), "open", "user-17", []string{"bug", "export"}, i * 7, "2026-03-01T10:00:00Z"}
	}
	text, integer := &schema.Schema{Types: schema.String}, &schema.Schema{Types: schema.Integer}
	list := &schema.Schema{Types: schema.Array, Items: &schema.Schema{Types: schema.Object, Properties: []schema.Property{
		{Name: "id", Schema: integer}, {Name: "title", Schema: text}, {Name: "state", Schema: text}, {Name: "author", Schema: text},
		{Name: "labels", Schema: &schema.Schema{Types: schema.Array, Items: text}}, {Name: "votes", Schema: integer}, {Name: "created", Schema: text},
	}}}
	data, _ := json.Marshal(records)
	indented, _ := json.MarshalIndent(records, "", "  ")

	run := func(name string, f func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if err := f(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("encoding", func() error { return json.NewEncoder(io.Discard).Encode(records) })
	run("scan", func() error { _, err := Scan(data, list, ""); return err })
	run("scan indented", func() error { _, err := Scan(indented, list, ""); return err })
	run("jsontext tokens", func() error {
		dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
		for {
			if _, err := dec.ReadToken(); err != nil || dec.StackDepth() == 0 {
				return err
			}
		}
	})
}
