package adoption_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/portico/portico/internal/e2e/adoption/projects"
	"github.com/portico/portico/mcpapi/mcptest"
)

const (
	acme   = "https://acme.projects.example.com"
	globex = "https://globex.projects.example.com"
)

// startProjects has a user owner in both organisations, so that only the tenant tells them apart.
func startProjects(t *testing.T) http.Handler {
	key := []byte("0123456789abcdefghijklmnopqrstuv")
	return start(t, projects.New(key, map[string]map[string]string{"acme": {"owner": "pw"}, "globex": {"owner": "pw"}}).WithSignIn)
}

func TestProjectsTakesEachCredential(t *testing.T) {
	app := startProjects(t)
	owner := visit(t, app, acme).logIn("owner")
	for name, client := range map[string]*mcptest.Client{
		"oauth": mcptest.SignIn(t, app, acme+"/mcp", mcptest.Browser{Cookies: owner.cookies}),
		"key":   mcptest.ConnectWithToken(t, app, acme+"/mcp", owner.createKey("/keys", false)),
		"jwt":   mcptest.ConnectWithToken(t, app, acme+"/mcp", owner.cookies[0].Value),
	} {
		client.Call("add_task", map[string]any{"project": name, "requestBody": map[string]string{"title": "Ship"}}, nil)
		var tasks []projects.Task
		client.Call("list_tasks", map[string]string{"project": name}, &tasks)
		if !slices.Equal(tasks, []projects.Task{{Title: "Ship", Author: "owner"}}) {
			t.Errorf("%s: got %v", name, tasks)
		}
	}

	var tasks []projects.Task
	other := mcptest.Browser{Cookies: visit(t, app, globex).logIn("owner").cookies}
	if mcptest.SignIn(t, app, globex+"/mcp", other).Call("list_tasks", `{"project":"oauth"}`, &tasks); len(tasks) != 0 {
		t.Errorf("globex sees %v", tasks)
	}
}

func TestProjectsRefusesAnotherTenant(t *testing.T) {
	app := startProjects(t)
	owner := visit(t, app, acme).logIn("owner")
	access := mcptest.SignIn(t, app, acme+"/mcp", mcptest.Browser{Cookies: owner.cookies}).AccessToken()

	for _, token := range []string{access, owner.createKey("/keys", false), owner.cookies[0].Value} {
		mcptest.ConnectWithToken(t, app, acme+"/mcp", token).Call("list_tasks", `{"project":"web"}`, nil)
		visit(t, app, globex).bearer(token).expect(http.StatusUnauthorized, "POST /mcp", "{}")
		visit(t, app, "https://unknown.projects.example.com").bearer(token).expect(http.StatusNotFound, "POST /mcp", "{}")
	}
	visit(t, app, acme).bearer(access).expect(http.StatusUnauthorized, "GET /api/projects/web/tasks", "")
}
