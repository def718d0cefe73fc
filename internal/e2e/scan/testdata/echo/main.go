package main

import (
	"net/http"

	"github.com/labstack/echo/v4"
)

type issue struct {
	ID    int    `param:"id"`
	Full  bool   `query:"full"`
	Title string `json:"title"`
}

type model interface{ load() any }

func (*issue) load() any { return []issue{{}} }

type crud struct{ empty func() model }

func (h *crud) serve(c echo.Context) error {
	m := h.empty()
	if err := c.Bind(m); err != nil {
		return echo.NewHTTPError(http.StatusBadRequest)
	}
	return c.JSON(http.StatusOK, m.load())
}

type userContext struct{ echo.Context }

func (c *userContext) term() string { return c.QueryParam("term") }

func search(c echo.Context) error {
	c.(*userContext).term()
	var limit int
	echo.QueryParamsBinder(c).Int("limit", &limit).BindError()
	return c.NoContent(http.StatusNoContent)
}

func main() {
	e := echo.New()
	issues, h := e.Group("/api").Group("/issue"), &crud{empty: func() model { return &issue{} }}
	issues.GET("/:id", h.serve, func(next echo.HandlerFunc) echo.HandlerFunc { return next })
	issues.Add(http.MethodPut, "/:id", h.serve)
	issues.GET("s", search)
	issues.DELETE("/:id", h.serve)
	e.Router().Add(http.MethodGet, "/direct", search)
	e.Start("127.0.0.1:0")
}
