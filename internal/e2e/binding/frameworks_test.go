package binding

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/labstack/echo/v4"

	"github.com/portico/portico/toolcatalog"
)

func expect(t *testing.T, server http.Handler, name string, wants map[string]string) {
	t.Helper()
	for args, want := range wants {
		if got := call(t, server, name, args); !strings.Contains(got, want) {
			t.Errorf("%s %s: got %s, want %s", name, args, got, want)
		}
	}
}

func TestGin(t *testing.T) {
	type byProject struct {
		Project int `uri:"project" binding:"required,min=1"`
	}
	type filter struct {
		Query  string        `form:"q" binding:"required"`
		Status string        `form:"status" binding:"omitempty,oneof=open closed"`
		Limit  int           `form:"limit,default=20" binding:"required,max=100"`
		IDs    []int         `form:"ids,default=1;2" collection_format:"csv"`
		Day    time.Time     `form:"day" time_format:"2006-01-02" time_utc:"1"`
		Since  *time.Time    `form:"since" time_format:"unix"`
		Within time.Duration `form:"within" binding:"max=2h"`
		User   int           `form:"-"`
	}
	type listInput struct {
		byProject
		filter
	}
	type issue struct {
		Title string    `json:"title" binding:"required,max=5"`
		Due   time.Time `json:"due"`
	}
	gin.SetMode(gin.TestMode)
	engine, cat := gin.New(), toolcatalog.New()
	engine.GET("/p/:project", func(c *gin.Context) {
		var in listInput
		if err := cmp.Or(c.ShouldBindUri(&in.byProject), c.ShouldBindQuery(&in.filter)); err != nil {
			c.String(http.StatusBadRequest, "%v", err)
			return
		}
		c.String(http.StatusOK, "%d %s %q %d %v %s %d %v", in.Project, in.Query, in.Status, in.Limit, in.IDs,
			in.Day.Format("Jan 2"), cmp.Or(in.Since, new(time.Unix(0, 0))).Unix(), in.Within)
	})
	engine.POST("/p/:project", func(c *gin.Context) {
		var in issue
		if err := c.ShouldBindJSON(&in); err != nil {
			c.JSON(http.StatusBadRequest, gin.H{"error": err.Error()})
			return
		}
		c.String(http.StatusOK, "made %s", in.Title)
	})
	cat.Router("", engine)
	ts := cat.Toolset("t")
	ts.Describe("GET /p/:project", toolcatalog.Tool{Name: "list", Description: "Lists.", Input: listInput{}, Output: ""})
	ts.Describe("POST /p/:project",
		toolcatalog.Tool{Name: "add", Description: "Adds.", Input: byProject{}, Body: issue{}, Flat: true, Output: ""})
	toolcatalog.AddFunc(ts, func(ctx context.Context, _ struct{}) (text string, err error) {
		day := time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)
		in := listInput{byProject{1}, filter{Query: "a", Day: day, Since: new(time.Unix(9, 0)), Within: time.Hour}}
		err = toolcatalog.Call(ctx, "GET /p/:project", in, &text)
		return text, err
	}, toolcatalog.Tool{Name: "call", Description: "Calls."})

	server := serve(t, cat, engine)
	expect(t, server, "list", map[string]string{
		`{"project":1,"q":"a"}`: `1 a "" 20 [1 2] Jan 1 0 0s`,
		`{"project":1,"q":"a","status":"","limit":500,"ids":[3,4],"day":"2025-03-04","since":9,"within":"1h"}`: `1 a "" 100 [3 4] Mar 4 9 1h0m0s`,
		`{"project":1}`:                        `q is required`,
		`{"project":0,"q":"a"}`:                `project must be an integer (at least 1)`,
		`{"project":1,"q":"a","status":"new"}`: `status must be one of "open", "closed", but`,
		`{"project":1,"q":"a","User":1}`:       `User is not an argument`,
	})
	expect(t, server, "add", map[string]string{
		`{"project":1,"title":"a"}`:      `made a`,
		`{"project":1}`:                  `title is required`,
		`{"project":1,"title":"abcdef"}`: `at most 5`,
	})
	expect(t, server, "call", map[string]string{`{}`: `1 a "" 20 [1 2] Mar 4 9 1h0m0s`})

	cat = toolcatalog.New()
	cat.Toolset("t").Describe("POST /p", toolcatalog.Tool{Name: "add", Description: "Adds.", Input: filter{}})
	if err := cat.Check(); !strings.Contains(fmt.Sprint(err), "could mean the query or the body") {
		t.Error(err)
	}
}

func TestFormBody(t *testing.T) {
	type signUp struct {
		Name  string `form:"user_name" binding:"required"`
		Role  string `form:"user_role" hidden:"true"`
		Admin bool   `form:"-"`
	}
	type input struct {
		Body signUp `contentType:"application/x-www-form-urlencoded"`
	}
	gin.SetMode(gin.TestMode)
	engine, cat := gin.New(), toolcatalog.New()
	engine.POST("/u", func(c *gin.Context) {
		var in signUp
		err := c.ShouldBind(&in)
		c.String(http.StatusOK, "%v %v", in, err)
	})
	ts := cat.Toolset("t")
	ts.Describe("POST /u", toolcatalog.Tool{Name: "add", Description: "Adds.", Input: input{}, Output: ""})
	toolcatalog.AddFunc(ts, func(ctx context.Context, _ struct{}) (text string, err error) {
		err = toolcatalog.Call(ctx, "POST /u", input{signUp{Name: "b"}}, &text)
		return text, err
	}, toolcatalog.Tool{Name: "call", Description: "Calls."})
	server := serve(t, cat, engine)
	expect(t, server, "add", map[string]string{
		`{"user_name":"a"}`:  `{a  false} <nil>`,
		`{"requestBody":{}}`: `user_name is required`,
		`{"requestBody":{"user_name":"a","user_role":"x"}}`: `user_role is not`,
		`{"requestBody":{"user_name":"a","Admin":true}}`:    `Admin is not`,
	})
	expect(t, server, "call", map[string]string{`{}`: `{b  false} <nil>`})
}

func TestEcho(t *testing.T) {
	type update struct {
		ID     int    `param:"id"`
		Org    int    `param:"org" json:"org"`
		Name   string `json:"name" form:"name" query:"name" validate:"required"`
		Body   string `json:"body"`
		Secret string `json:"-"`
	}
	e, cat := echo.New(), toolcatalog.New()
	e.PUT("/o/:org/u/:id", func(c echo.Context) error {
		var in update
		if err := c.Bind(&in); err != nil {
			return err
		}
		return c.String(http.StatusOK, fmt.Sprintf("%+v", in))
	})
	cat.Router("", e)
	cat.Toolset("t").Describe("PUT /o/:org/u/:id",
		toolcatalog.Tool{Name: "update", Description: "Updates.", Input: update{}, Body: update{}, Output: ""})
	expect(t, serve(t, cat, e), "update", map[string]string{
		`{"org":1,"id":2,"name":"n","body":"b"}`:              `{ID:2 Org:1 Name:n Body:b Secret:}`,
		`{"org":1,"id":2,"body":"b"}`:                         `name is required`,
		`{"org":1,"id":2,"requestBody":{"name":"n","ID":3}}`:  `requestBody.ID is not`,
		`{"org":1,"id":2,"requestBody":{"name":"n","org":3}}`: `requestBody.org is not`,
	})
}
