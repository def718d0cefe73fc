// Package swaggohost is a small API annotated for swaggo.
//
//	@title						Notes
//	@version					1.0
//	@BasePath					/api/v1
//	@securityDefinitions.apikey	Key
//	@in							query
//	@name						key
package swaggohost

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Note is a note.
type Note struct {
	ID    int      `json:"id" readonly:"true"`
	Text  string   `json:"text" validate:"required" minLength:"1"`
	Color string   `json:"color,omitempty" enums:"red,blue"`
	Tags  []string `json:"tags,omitempty"`
}

// Handler returns the API.
func Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/notes/{id}", getNote)
	mux.HandleFunc("GET /api/v1/notes/export", export)
	mux.HandleFunc("POST /api/v1/notes", addNote)
	mux.HandleFunc("PUT /api/v1/notes/{id}/file", attach)
	return mux
}

func reply(w http.ResponseWriter, n Note) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(n)
}

// @Summary	Get a note
// @Tags		notes
// @Param		id		path		string		true	"The note's id"
// @Param		tags	query		[]string	false	"Tags"	collectionFormat(csv)
// @Param		key		query		string		false	"The API key"
// @Success	200		{object}	Note
// @Router		/notes/{id} [get]
func getNote(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	reply(w, Note{ID: id, Text: "hello", Tags: strings.Split(r.FormValue("tags"), ",")})
}

// @Summary	Export every note
// @Tags		admin
// @Router		/notes/export [get]
func export(w http.ResponseWriter, _ *http.Request) { reply(w, Note{Text: "everything"}) }

// @Summary	Add a note
// @Param		note	body		Note	true	"The note"
// @Success	201		{object}	Note
// @x-mcp		{"name": "add_note", "toolset": "notes", "destructive": false}
// @Router		/notes [post]
func addNote(w http.ResponseWriter, r *http.Request) {
	n := Note{ID: 8}
	if err := json.NewDecoder(r.Body).Decode(&n); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply(w, n)
}

// @Summary	Attach a file
// @ID			attach
// @Tags		notes
// @Accept		mpfd
// @Param		id		path		int		true	"The note's id"
// @Param		file	formData	file	true	"The file"
// @Param		label	formData	string	false	"A label"
// @Success	200		{object}	Note
// @Router		/notes/{id}/file [put]
func attach(w http.ResponseWriter, r *http.Request) {
	file, header, err := r.FormFile("file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	defer file.Close()
	content, _ := io.ReadAll(file)
	reply(w, Note{Text: string(content), Tags: []string{header.Filename, r.FormValue("label")}})
}
