package recipes

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/portico/portico"
	"github.com/portico/portico/apikey"
	"github.com/portico/portico/caller"
	"github.com/portico/portico/toolcatalog"
)

func TestEcho(t *testing.T) {
	config, notes := settings(), new(shelf)
	config.Keys = &apikey.Config{}
	changePassword := func(c echo.Context) error { return c.NoContent(http.StatusNoContent) }

	e := echo.New()
	e.Use(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if id, ok := caller.FromContext(c.Request().Context()); ok { // the new branch
				c.Set("user", id.User)
			}
			return next(c)
		}
	})
	e.PUT("/password", changePassword, echo.WrapMiddleware(apikey.Deny))

	e.POST("/notes", func(c echo.Context) error {
		var n note
		if err := c.Bind(&n); err != nil {
			return err
		}
		return c.JSON(http.StatusOK, notes.add(c.Get("user").(string), n.Text))
	})
	e.GET("/notes/:id", func(c echo.Context) error {
		n, ok := notes.get(c.Get("user").(string), c.Param("id"))
		if !ok {
			return echo.ErrNotFound
		}
		return c.JSON(http.StatusOK, n)
	})
	cat := toolcatalog.New()
	cat.Toolset("notes").Describe("POST /notes", addTool)
	cat.Toolset("notes").Describe("GET /notes/:id", getTool)

	cat.Router("", e)
	config.Catalog, config.API = cat, e
	srv, err := portico.New(config)
	check(t, err)
	defer srv.Close()
	server := &http.Server{Addr: "127.0.0.1:8080", Handler: srv, ReadHeaderTimeout: 10 * time.Second}

	useNotes(t, server.Handler, "add_note", "get_note")
	login := caller.NewContext(t.Context(), caller.Identity{Kind: caller.Session, User: "owner"})
	key, _, err := srv.Keys().Create(login, apikey.Spec{Name: "CI", Permissions: []string{caller.All}})
	check(t, err)
	for sent, want := range map[string]int{key: http.StatusForbidden, "": http.StatusNoContent} {
		r, w := httptest.NewRequest(http.MethodPut, config.PublicURL+"/password", nil), httptest.NewRecorder()
		if sent != "" {
			r.Header.Set("X-API-Key", sent)
		}
		if server.Handler.ServeHTTP(w, r); w.Code != want {
			t.Errorf("changing the password got %d, want %d", w.Code, want)
		}
	}
}
