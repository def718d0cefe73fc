package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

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

// The 10 MB workload has this many records.
const manyRecords = 60_000

func makeRecords(n int) []record {
	records := make([]record, n)
	for i := range records {
		records[i] = record{
			ID: 1000 + i, Title: fmt.Sprintf("Export fails for report %05d", i), State: "open", Assignee: "user-" + strconv.Itoa(i%90+10),
			Labels: []string{"bug", "backend"}, Score: float64(i%90+10) / 4, Created: "2027-01-02T15:04:05Z",
		}
	}
	return records
}

func toolName(i int) string { return "list_records_" + strconv.Itoa(i) }

// newAPI returns an API with a route for each tool, and its catalogue. Every
// route encodes as many records as it is asked for.
func newAPI(tools, records int) (*http.ServeMux, *toolcatalog.Catalog) {
	all := makeRecords(records)
	list := func(w http.ResponseWriter, r *http.Request) {
		count, _ := strconv.Atoi(r.URL.Query().Get("count"))
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(all[:count])
	}
	mux, catalog := http.NewServeMux(), toolcatalog.New()
	for i := range tools {
		mux.HandleFunc(catalog.Toolset("set"+strconv.Itoa(i%10)).HandleFunc(fmt.Sprintf("GET /api/projects/{project}/records%d", i), list, toolcatalog.Tool{
			Name: toolName(i), Description: "Lists a project's records, oldest first. Filter by state to get fewer.", Input: listInput{}, Output: []record{},
		}))
	}
	return mux, catalog
}

func restPath(tool int, in listInput) string {
	return fmt.Sprintf("/api/projects/%s/records%d?count=%d&state=%s", in.Project, tool, in.Count, in.State)
}

const token = "0123456789abcdef0123456789abcdef"

// users is the token check that every side makes.
var users = map[string]string{token: "user-1"}

func requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if users[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")] == "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}
