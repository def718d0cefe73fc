package contract

import (
	"strings"
	"testing"
)

func TestDoubt(t *testing.T) {
	for _, c := range []struct{ route, name, description, want string }{
		{"GET /logout", "updateLogoutFlow", "Log out", ProbablyWrites},
		{"GET /user/sign-out", "getSignOut", "Gets the page", ProbablyWrites},
		{"GET /pods/{name}/exec", "getPodExec", "", ProbablyWrites},
		{"GET /jobs/{id}/cancel", "get_jobs_by_id_cancel", "GET /jobs/{id}/cancel", ProbablyWrites},
		{"GET /mail", "op", "Sends the weekly digest.", ProbablyWrites},
		{"HEAD /a", "cacheFlush", "The old way", ProbablyWrites},
		{"GET /jobs/{id}/start", "jobStart", "Returns when the job started", ""},
		{"GET /updates", "listUpdates", "Updates that are pending", ""},
		{"GET /files/{delete}", "file", "A file", ""},
		{"GET /settings", "settings", "Settings of the account", ""},
		{"POST /search", "op", "Search pages", ProbablyReads},
		{"POST /pages:search", "post_pages_search", "POST /pages:search", ProbablyReads},
		{"POST /lookup", "lookupUsers", "Many users at once", ProbablyReads},
		{"POST /users", "getOrCreateUser", "Get a user", ""},
		{"POST /mail/{id}/read", "markRead", "Mark as read", ""},
		{"POST /things", "newList", "A new list", ""},
		{"POST /token", "op", "Get an access token", ""},
		{"POST /graphql", "query", "Query anything", ""},
		{"POST /rooms/{id}", "op", "Check in", ""},
		{"POST /connections/{id}/init", "op", "Validate a connection", ""},
		{"PUT /search", "search", "Search pages", ""},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		w := Wording{c.name, c.description, method, path, method == "GET" || method == "HEAD"}
		if rule, reason := w.Doubt(); rule != c.want {
			t.Errorf("%+v: got %q, %s", c, rule, reason)
		}
		w.ReadOnly = !w.ReadOnly
		if rule, _ := w.Doubt(); rule != "" {
			t.Errorf("%+v with the other hint: got %q", c, rule)
		}
	}
}

func TestSlashClue(t *testing.T) {
	for _, c := range []struct {
		path, name, description string
		want                    bool
	}{
		{"/a", "file_path", "", true},
		{"/a", "branchName", "", true},
		{"/a", "source.repoURL", "", true},
		{"/a", "repo", "Repo URL for query", true},
		{"/a", "name", "Image name or id", true},
		{"/a", "repository_name", "The name of the repository. If it contains slash, encode it twice.", true},
		{"/a", "id", "The ID or URL-encoded path of the project", true},
		{"/repos/{repo}/tags/{tag}", "tag", "", true},
		{"/posts/tags/{tag}", "tag", "", false},
		{"/a", "branch_id", "", false},
		{"/a", "folder", "It cannot contain a slash.", false},
		{"/a", "slug", "The URL slug of the team", false},
		{"/a", "name", "The URL-friendly name", false},
	} {
		if got := SlashClue(c.path, c.name, c.description); (got != "") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
