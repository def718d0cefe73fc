package main

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

type Status string

const (
	Open   Status = "open"
	Closed Status = "closed"
)

func number(q url.Values, key string, otherwise int) int {
	text := q.Get(key)
	if text == "" {
		return otherwise
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

func flag(text string) bool { return text == "true" }

func find(...any) {}

func helpers(_ http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	find(number(q, "limit", 20), flag(q.Get("all")), Status(q.Get("status")))
	if q.Has("guarded") {
		find(number(q, "guarded", 5))
	}
}

func defaults(_ http.ResponseWriter, r *http.Request) {
	q, size := r.URL.Query(), 10
	if text := q.Get("size"); text != "" {
		size, _ = strconv.Atoi(text)
	}
	capped, _ := strconv.Atoi(q.Get("capped"))
	if capped > 100 {
		capped = 100
	}
	order := q.Get("order")
	if order == "" {
		order = "name"
	}
	find(size, capped, order, cmp.Or(q.Get("view"), "short"))
}

func lists(_ http.ResponseWriter, r *http.Request) {
	q := r.URL.Query()
	for _, text := range q["id"] {
		strconv.ParseInt(text, 10, 64)
	}
	find(strings.Split(q.Get("tags"), ","), q["first"][0])
	for _, key := range []string{"from", "to"} {
		time.Parse(time.RFC3339, q.Get(key))
	}
}

func numberOrName(_ http.ResponseWriter, r *http.Request) {
	who := r.URL.Query().Get("who")
	if id, err := strconv.Atoi(who); err == nil {
		find(id)
	} else {
		find(who)
	}
}

func form(_ http.ResponseWriter, r *http.Request) { find(r.FormValue("title")) }

type key struct{}

func carried(_ http.ResponseWriter, r *http.Request) {
	ctx := context.WithValue(r.Context(), key{}, r.URL.Query())
	find(ctx.Value(key{}).(url.Values).Get("q"))
}

func outgoing(http.ResponseWriter, *http.Request) {
	sent, _ := http.NewRequest("GET", "/", nil)
	res, _ := http.DefaultClient.Do(sent)
	find(sent.URL.Query().Get("theirs"), res.Request.URL.Query().Get("theirs"))
}

func main() {
	http.HandleFunc("GET /carried", carried)
	http.HandleFunc("GET /outgoing", outgoing)
	http.HandleFunc("GET /helpers", helpers)
	http.HandleFunc("GET /defaults", defaults)
	http.HandleFunc("GET /lists", lists)
	http.HandleFunc("GET /number-or-name", numberOrName)
	http.HandleFunc("GET /form", form)
	http.HandleFunc("POST /form", form)
}
