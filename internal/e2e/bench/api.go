package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	"github.com/portico/portico/toolcatalog"
)

// record encodes to about 162 bytes.
type record struct {
	ID       int      `json:"id"`
	Title    string   `json:"title"`
	State    string   `json:"state" enum:"open,closed"`
	Assignee string   `json:"assignee"`
	Labels   []string `json:"labels"`
	Score    float64  `json:"score"`
	Created  string   `json:"created"`
}

type listInput struct {
	Project string `path:"project" json:"project" doc:"The project's key."`
	Count   int    `query:"count" json:"count" minimum:"1" doc:"How many records to return."`
	State   string `query:"state" json:"state,omitempty" enum:"open,closed" doc:"Only records in this state."`
}

// An upload is the body of the one write.
type upload struct {
	Note    string   `json:"note,omitempty"`
	Records []record `json:"records,omitempty"`
}

type importInput struct {
	Project string `path:"project" doc:"The project's key."`
	Body    upload
}

type receipt struct {
	Stored int `json:"stored"`
}

const (
	listDescription   = "Lists a project's records, oldest first. Filter by state to get fewer."
	importTool        = "import_records"
	importDescription = "Adds records, or a note, to a project."
)

// The 10 MB workload has this many records.
const manyRecords = 60_000

func makeRecords(n int) []record {
	records := make([]record, n)
	for i := range records {
		records[i] = record{
			ID: 1000 + i, Title: fmt.Sprintf("Export fails for report %05d", i), State: "open",
			Assignee: "user-" + strconv.Itoa(i%90+10),
			Labels:   []string{"bug", "backend"}, Score: float64(i%90+10) / 4, Created: "2027-01-02T15:04:05Z",
		}
	}
	return records
}

func toolName(i int) string { return "list_records_" + strconv.Itoa(i) }

func toolRoute(i int) string { return "/api/projects/{project}/records" + strconv.Itoa(i) }

// api has a route for each tool. The first is the write. Each of the others
// encodes as many records as it is asked for.
type api struct {
	*http.ServeMux
	catalog *toolcatalog.Catalog
	tools   int
}

func newAPI(tools, records int) api {
	all := makeRecords(records)
	list := func(w http.ResponseWriter, r *http.Request) {
		count, _ := strconv.Atoi(r.URL.Query().Get("count"))
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(all[:count])
	}
	a := api{http.NewServeMux(), toolcatalog.New(), tools}
	a.HandleFunc(a.catalog.Toolset("set0").HandleFunc("POST "+toolRoute(0), importRecords, toolcatalog.Tool{
		Name: importTool, Description: importDescription, Input: importInput{}, Output: receipt{},
	}))
	for i := 1; i < tools; i++ {
		a.HandleFunc(a.catalog.Toolset("set"+strconv.Itoa(i%10)).HandleFunc("GET "+toolRoute(i), list, toolcatalog.Tool{
			Name: toolName(i), Description: listDescription, Input: listInput{}, Output: []record{},
		}))
	}
	return a
}

func importRecords(w http.ResponseWriter, r *http.Request) {
	var body upload
	check(json.NewDecoder(r.Body).Decode(&body))
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(receipt{len(body.Note) + len(body.Records)})
}

func restPath(tool int, in listInput) string {
	return fmt.Sprintf("/api/projects/%s/records%d?count=%d&state=%s", in.Project, tool, in.Count, in.State)
}
