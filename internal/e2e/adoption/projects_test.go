package adoption_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/portico/portico/caller"
	"github.com/portico/portico/internal/e2e/adoption/projects"
	"github.com/portico/portico/mcpapi/mcptest"
)

const (
	acme   = "https://acme.projects.example.com"
	globex = "https://globex.projects.example.com"
)

// startProjects has a user ada in both organisations, so that only the tenant tells them apart.
func startProjects(t *testing.T) http.Handler {
	key := []byte("0123456789abcdefghijklmnopqrstuv")
	return start(t, projects.New(key, map[string]map[string]string{"acme": {"ada": "pw"}, "globex": {"ada": "pw"}}).WithSignIn)
}

func TestProjectsTakesEachCredential(t *testing.T) {
	app := startProjects(t)
	ada := visit(t, app, acme).logIn("ada")
	for name, client := range map[string]*mcptest.Client{
		"oauth": mcptest.SignIn(t, app, acme+"/mcp", mcptest.Browser{Cookies: ada.cookies}),
		"key":   mcptest.ConnectWithToken(t, app, acme+"/mcp", ada.createKey("/keys?name=script")),
		"jwt":   mcptest.ConnectWithToken(t, app, acme+"/mcp", ada.cookies[0].Value),
	} {
		client.Call("add_task", map[string]any{"project": name, "requestBody": map[string]string{"title": "Ship"}}, nil)
		var tasks []projects.Task
		client.Call("list_tasks", map[string]string{"project": name}, &tasks)
		if !slices.Equal(tasks, []projects.Task{{Title: "Ship", Author: "ada"}}) {
			t.Errorf("%s: got %v", name, tasks)
		}
	}

	var tasks []projects.Task
	other := mcptest.Browser{Cookies: visit(t, app, globex).logIn("ada").cookies}
	if mcptest.SignIn(t, app, globex+"/mcp", other).Call("list_tasks", `{"project":"oauth"}`, &tasks); len(tasks) != 0 {
		t.Errorf("globex sees %v", tasks)
	}
}

func TestProjectsRefusesAnotherTenant(t *testing.T) {
	app := startProjects(t)
	ada := visit(t, app, acme).logIn("ada")
	// The client does not give out its access token, so it is read on the way in.
	var access string
	mcptest.SignIn(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token := caller.BearerToken(r); token != "" {
			access = token
		}
		app.ServeHTTP(w, r)
	}), acme+"/mcp", mcptest.Browser{Cookies: ada.cookies})

	for _, token := range []string{access, ada.createKey("/keys?name=script"), ada.cookies[0].Value} {
		mcptest.ConnectWithToken(t, app, acme+"/mcp", token).Call("list_tasks", `{"project":"web"}`, nil)
		visit(t, app, globex).bearer(token).expect(http.StatusUnauthorized, "POST /mcp", "{}")
		visit(t, app, "https://unknown.projects.example.com").bearer(token).expect(http.StatusNotFound, "POST /mcp", "{}")
	}
	visit(t, app, acme).bearer(access).expect(http.StatusUnauthorized, "GET /api/projects/web/tasks", "")
}
