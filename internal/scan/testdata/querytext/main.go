package main

import (
	"fmt"
	"log"
	"net/http"
	"net/url"
	"strings"
)

func linked(w http.ResponseWriter, r *http.Request) {
	build := func(page string) string {
		q := r.URL.Query()
		q.Set("page", page)
		u := url.URL{Path: r.URL.Path, RawQuery: q.Encode()}
		return strings.TrimRight(r.Host, "/") + u.RequestURI()
	}
	var links []string
	if r.FormValue("page") != "" {
		links = append(links, fmt.Sprintf(`<%s>; rel="first"`, build("1")))
	}
	links = append(links, fmt.Sprintf(`<%s>; rel="next"`, build("2")))
	w.Header().Set("Link", strings.Join(links, ", "))
}

func copiedURL(w http.ResponseWriter, r *http.Request) {
	u := *r.URL
	u.RawQuery = u.Query().Encode()
	w.Header().Add("Link", angled(u.String()))
}

func angled(s string) string { return "<" + s + ">" }

func linkedAndSent(w http.ResponseWriter, r *http.Request) {
	next := "/search?" + r.URL.Query().Encode()
	w.Header().Set("Link", next)
	http.Get(next)
}

func sentInHeader(_ http.ResponseWriter, r *http.Request) {
	http.Header{}.Set("X-Query", r.URL.RawQuery)
}

func moved(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Location", "/new?"+r.URL.RawQuery)
}

func parsedURI(_ http.ResponseWriter, r *http.Request) {
	u, _ := url.ParseRequestURI(r.RequestURI)
	println(u.Query().Get("q"))
}

func cutURI(_ http.ResponseWriter, r *http.Request) {
	_, query, _ := strings.Cut(r.RequestURI, "?")
	url.ParseQuery(query)
}

func loggedURI(_ http.ResponseWriter, r *http.Request) { log.Print("got " + r.RequestURI) }

func main() {
	http.HandleFunc("GET /linked", linked)
	http.HandleFunc("GET /copied-url", copiedURL)
	http.HandleFunc("GET /linked-and-sent", linkedAndSent)
	http.HandleFunc("GET /sent-in-header", sentInHeader)
	http.HandleFunc("GET /moved", moved)
	http.HandleFunc("GET /parsed-uri", parsedURI)
	http.HandleFunc("GET /cut-uri", cutURI)
	http.HandleFunc("GET /logged-uri", loggedURI)
}
