package main

import (
	"context"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"
)

type issue struct {
	Title string `json:"title" binding:"required"`
}

type paging struct {
	Page int `form:"page,default=1"`
}

type filter struct {
	paging
	IsAdmin bool
	Labels  []string `form:"label"`
}

type result struct {
	Code int
	Data any
}

func ok(c *gin.Context, data any) { c.JSON(http.StatusOK, result{Data: data}) }

func fail(c *gin.Context, err error) { c.JSON(http.StatusOK, gin.H{"error": err.Error()}) }

type store interface {
	find(context.Context) ([]issue, error)
}

type controller struct{ store store }

func (h *controller) list(c *gin.Context) {
	var f filter
	if err := c.ShouldBind(&f); err != nil {
		fail(c, err)
		return
	}
	strconv.Atoi(c.DefaultQuery("size", "30"))
	found, _ := h.store.find(c)
	ok(c, found)
}

func create(c *gin.Context) {
	var body issue
	if c.ShouldBind(&body) != nil {
		c.AbortWithStatusJSON(http.StatusBadRequest, gin.H{"error": "bad"})
		return
	}
	c.JSON(http.StatusCreated, gin.H{"issue": body})
}

func upload(c *gin.Context) {
	c.FormFile("file")
	c.String(http.StatusOK, "stored %s", c.PostForm("name"))
}

func authenticate(c *gin.Context) {
	if c.GetHeader("Authorization") == "" && c.Query("token") == "" {
		c.AbortWithStatus(http.StatusUnauthorized)
	}
}

func (h *controller) mount(g gin.IRouter) {
	g.GET("", authenticate, h.list)
	g.Handle(http.MethodPost, "/", create)
	g.DELETE("", create)
	g.Match([]string{"PUT", "PATCH"}, ":id/file", upload)
}

func main() {
	engine := gin.Default()
	api := engine.Group("api", authenticate)
	new(controller).mount(api.Group("/v1/").Group("/issues"))
	api.GET("/plain", gin.WrapF(func(w http.ResponseWriter, r *http.Request) { r.URL.Query().Get("q") }))
	engine.Run()
}
