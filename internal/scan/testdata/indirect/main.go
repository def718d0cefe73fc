package main

import (
	"encoding/json"
	"net/http"
	"net/url"

	"example.com/dep/opaque"
	"example.com/dep/paging"
	"example.com/dep/routes"

	"idioms/web"
)

var debug = "off" // the linker can set it

var queue chan *http.Request

func paged(pages *paging.Paginator) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { pages.From(r.URL.Query()) }
}

func raw(_ http.ResponseWriter, r *http.Request) { http.Get("/search?" + r.URL.RawQuery) }

func parsed(_ http.ResponseWriter, r *http.Request) {
	query, _ := url.ParseQuery(r.URL.RawQuery)
	println(query.Get("q"))
}

func encoded(_ http.ResponseWriter, r *http.Request) { http.Get("/search?" + r.URL.Query().Encode()) }

func queued(_ http.ResponseWriter, r *http.Request) { queue <- r }

func pieces(_ http.ResponseWriter, r *http.Request) {
	decoder := json.NewDecoder(r.Body)
	for decoder.Token(); decoder.More(); {
		decoder.Decode(new(web.Item))
	}
}

func sizes(w http.ResponseWriter, _ *http.Request) {
	var _ opaque.Sealed = opaque.Default
	web.Send(w, 200, opaque.Default.Sizes)
}

func main() {
	mux := routes.NewMux()
	mux.HandleFunc("GET /paged", paged(paging.New()))
	mux.HandleFunc("GET /raw", raw)
	mux.HandleFunc("GET /parsed", parsed)
	mux.HandleFunc("GET /encoded", encoded)
	mux.HandleFunc("GET /queued", queued)
	mux.HandleFunc("POST /pieces", pieces)
	mux.HandleFunc("GET /sizes", sizes)
	if debug == "on" {
		mux.HandleFunc("GET /debug", web.Nothing)
	}
}
