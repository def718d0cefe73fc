package app

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
)

// A refusal is an error that the caller may see. Each says what to do instead,
// which helps a model as much as a person.
type refusal struct {
	Status int    `json:"status"`
	Detail string `json:"detail"`
}

func (e *refusal) Error() string { return e.Detail }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return refuse(http.StatusBadRequest, format, args...) }

// orNotFound turns a missing row into a 404.
func orNotFound(err error, format string, args ...any) error {
	if errors.Is(err, sql.ErrNoRows) {
		return refuse(http.StatusNotFound, format, args...)
	}
	return err
}

// explain returns what the caller may know of err, and logs the rest.
func (a *App) explain(r *http.Request, err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return &refusal{refused.Status, strings.ReplaceAll(err.Error(), "\n", "; ")} // all of a joined error
	}
	a.log.ErrorContext(r.Context(), "the request failed", "path", r.URL.Path, "error", err)
	return &refusal{http.StatusInternalServerError, "something went wrong on our side"}
}

func (a *App) writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	problem := a.explain(r, err)
	writeJSON(w, problem.Status, "application/problem+json", problem)
}

func writeJSON(w http.ResponseWriter, status int, mediaType string, body any) {
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}

// serveJSON makes a handler of a function that returns its reply.
func serveJSON[T any](a *App, handle func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, err := handle(r)
		switch {
		case err != nil:
			a.writeProblem(w, r, err)
		case r.Method == http.MethodDelete:
			w.WriteHeader(http.StatusNoContent)
		case r.Method == http.MethodPost:
			writeJSON(w, http.StatusCreated, "application/json", reply)
		default:
			writeJSON(w, http.StatusOK, "application/json", reply)
		}
	})
}

func decodeBody(r *http.Request, into any) error {
	if mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType != "application/json" {
		return refuse(http.StatusUnsupportedMediaType, "send the body with Content-Type: application/json")
	}
	if err := jsonv2.UnmarshalRead(r.Body, into, jsonv2.RejectUnknownMembers(true)); err != nil {
		return invalid("the body cannot be read: %v", err)
	}
	return nil
}

// queryInt returns a query parameter, or fallback if it is absent.
func queryInt(r *http.Request, name string, fallback, least, most int) (int, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, invalid("%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

// The checks accept nil, which stands for a member that a patch leaves alone.

func checkText(name string, value *string, least, most int) error {
	if value != nil &&
		(len(strings.TrimSpace(*value)) < least || utf8.RuneCountInString(*value) > most || !isText(*value)) {
		return invalid("%s must be text of %d to %d characters", name, least, most)
	}
	return nil
}

func checkOneOf(name string, value *string, valid []string) error {
	if value != nil && !slices.Contains(valid, *value) {
		return invalid("%s must be one of %s", name, strings.Join(valid, ", "))
	}
	return nil
}
