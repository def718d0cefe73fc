package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"idioms/web"
)

type envelope struct {
	Data  any
	Error string
}

type builder struct {
	w      http.ResponseWriter
	status int
	body   any
}

func (b *builder) withStatus(status int) *builder { b.status = status; return b }

func (b *builder) write() {
	b.w.WriteHeader(b.status)
	switch body := b.body.(type) {
	case []byte:
		b.w.Write(body)
	case string:
		io.WriteString(b.w, body)
	}
}

func built(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > 1 {
		(&builder{w: w, body: "too long"}).withStatus(413).write()
		return
	}
	data, _ := json.Marshal(web.Item{})
	(&builder{w, 200, data}).write()
}

func load(r *http.Request) (any, error) {
	if err := r.Context().Err(); err != nil {
		return web.Problem{}, err
	}
	return []web.Item{{}}, nil
}

func enveloped(w http.ResponseWriter, r *http.Request) {
	items, err := load(r)
	if err != nil {
		web.Send(w, 200, envelope{Error: err.Error()})
		return
	}
	web.Send(w, 200, envelope{Data: items})
}

func literal(w http.ResponseWriter, r *http.Request) {
	reply := map[string]any{"item": web.Item{}}
	reply["total"] = 1
	web.Send(w, 200, reply)
}

func local(w http.ResponseWriter, r *http.Request) {
	type answer struct{ OK bool }
	var body struct {
		Name string `json:"name"`
	}
	data, _ := io.ReadAll(r.Body)
	json.Unmarshal(data, &body)
	var buffer bytes.Buffer
	json.NewEncoder(&buffer).Encode(answer{})
	buffer.WriteTo(w)
}

func raw(w http.ResponseWriter, r *http.Request) {
	io.Copy(io.Discard, r.Body)
	fmt.Fprintln(w, "stored")
}

func code(err error) int { return len(err.Error()) }

func computedStatus(w http.ResponseWriter, r *http.Request) {
	items, err := load(r)
	if err == nil {
		web.Send(w, 200, items)
		return
	}
	web.Send(w, code(err), web.Problem{})
}

func swapped(w http.ResponseWriter, r *http.Request) {
	status, body := 200, any(web.Item{})
	if r.Context().Err() != nil {
		status, body = 500, web.Problem{}
	}
	web.Send(w, status, body)
}

func withStatus(r *http.Request) (int, any) {
	if r.ContentLength > 0 {
		return 400, web.Problem{}
	}
	return 200, web.Item{}
}

func paired(w http.ResponseWriter, r *http.Request) {
	status, body := withStatus(r)
	web.Send(w, status, body)
}

func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}

func moreKeys(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > 0 {
		w.Write(encode(map[string]int{"a": 1}))
		return
	}
	w.Write(encode(map[string]int{"a": 1, "b": 2}))
}

type refusal struct{ error }

func refuse() *refusal { return refusals[0] }

var refusals = map[int]*refusal{}

func answer(w http.ResponseWriter, err error, data any) {
	if err != nil {
		web.Send(w, code(err), data)
		return
	}
	web.Send(w, 200, data)
}

func typedError(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > 0 {
		answer(w, refuse(), web.Problem{})
		return
	}
	answer(w, nil, web.Item{})
}

func main() {
	http.HandleFunc("GET /typed-error", typedError)
	http.HandleFunc("GET /computed-status", computedStatus)
	http.HandleFunc("GET /swapped", swapped)
	http.HandleFunc("GET /paired", paired)
	http.HandleFunc("GET /more-keys", moreKeys)
	http.HandleFunc("GET /built", built)
	http.HandleFunc("GET /enveloped", enveloped)
	http.HandleFunc("GET /literal", literal)
	http.HandleFunc("POST /local", local)
	http.HandleFunc("PUT /raw", raw)
}
