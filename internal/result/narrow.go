package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
)

// Limits on a note about fields that match nothing.
const (
	maxMisses    = 10
	maxKeysBytes = 1000
)

// maxGuesses bounds the longer forms of paths that are tried within an envelope.
const maxGuesses = 2000

// paths returns the call's fields. It takes "id,title" and "items[].id" too.
func (c *call) paths() []string {
	raw := c.args[fieldsArg]
	if !c.hasFields || raw == nil {
		return nil
	}
	var given, paths []string
	_ = json.Unmarshal(raw, &given) // the binder has checked it
	for _, list := range given {
		for path := range strings.SplitSeq(list, ",") {
			path = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(path), "[]", ""), ".")
			if path != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// narrow applies paths to doc. A path may start with the key under which the model saw the reply, and may leave
// out the envelope around the records. It is an error if no path matches.
func (c *call) narrow(doc []byte, paths []string, under string) ([]byte, error) {
	narrowed, misses := selectFields(nil, doc, paths)
	if len(misses) == 0 {
		return narrowed, nil
	}
	meant := map[string]string{}
	var astray []string
	for _, miss := range misses {
		shorter, wrapped := strings.CutPrefix(miss.Path, under+".")
		if miss.Under != "" {
			continue
		}
		switch {
		case under != "" && miss.Path == under:
			return doc, nil
		case under != "" && wrapped:
			meant[miss.Path] = shorter
		default:
			astray = append(astray, miss.Path)
		}
	}
	found := findInEnvelope(narrowed, doc, astray)
	var renamed []string
	for _, path := range astray {
		if len(found[path]) == 1 {
			meant[path], renamed = found[path][0], append(renamed, found[path][0])
		}
	}
	if len(renamed) > 0 {
		c.info.add("fields was read as " + text.Clip(strings.Join(renamed, ", "), maxKeysBytes) + ".")
	}
	for i, path := range paths {
		paths[i] = cmp.Or(meant[path], path)
	}
	narrowed, misses = selectFields(narrowed, doc, paths)
	notes := describeMisses(misses, found)
	if len(misses) == len(paths) {
		return nil, errors.New(strings.Join(notes, " ") + " Correct fields, or leave it out.")
	}
	for _, note := range notes {
		c.info.add(note)
	}
	return narrowed, nil
}

// findInEnvelope returns, for each path, its longer forms that match within the lists and objects of an envelope. It
// overwrites buffer.
func findInEnvelope(buffer, doc []byte, paths []string) map[string][]string {
	if len(paths) == 0 || doc[0] != '{' {
		return nil
	}
	var e envelope
	e.read(doc, "", 0)
	if len(e.filled)*len(paths) > maxGuesses {
		return nil
	}
	var guesses []string
	for _, path := range paths {
		for _, prefix := range e.filled {
			guesses = append(guesses, prefix+path)
		}
	}
	_, misses := selectFields(buffer, doc, guesses)
	missed := map[string]bool{}
	for _, miss := range misses {
		missed[miss.Path] = true
	}
	found := map[string][]string{}
	for i, guess := range guesses {
		if path := paths[i/len(e.filled)]; !missed[guess] && !slices.Contains(found[path], guess) {
			found[path] = append(found[path], guess)
		}
	}
	// A page with no records cannot show that a path is wrong.
	for _, path := range paths {
		if found[path] == nil && len(e.empty) > 0 && !e.hasRecords {
			found[path] = []string{e.empty[0] + path}
		}
	}
	return found
}

// envelope lists the places where a wrapper object may keep its records, each as a path prefix.
type envelope struct {
	filled     []string
	empty      []string // lists with no items
	hasRecords bool     // some list has them
}

func (e *envelope) read(object []byte, prefix string, depth int) {
	if depth > jsonscan.MaxEnvelope || len(prefix) > maxNameBytes || isRecord(object) {
		return
	}
	for name, value := range jsonscan.Members(object) {
		if len(e.filled)+len(e.empty) > maxGuesses {
			return
		}
		switch {
		case value[0] == '{':
			e.filled = append(e.filled, prefix+name+".")
			e.read(value, prefix+name+".", depth+1)
		case bytes.HasPrefix(value, []byte("[{")):
			e.filled, e.hasRecords = append(e.filled, prefix+name+"."), true
		case string(value) == "[]":
			e.empty = append(e.empty, prefix+name+".")
		}
	}
}

// describeMisses words the paths that match nothing. meanings holds what each could stand for.
func describeMisses(misses []fieldMiss, meanings map[string][]string) (notes []string) {
	listed := map[string]bool{}
	for _, miss := range misses[:min(len(misses), maxMisses)] {
		notes = append(notes, fmt.Sprintf("Field %q matches nothing.", text.Clip(miss.Path, maxNameBytes)))
		if choices := meanings[miss.Path]; len(choices) > 1 {
			notes = append(notes, "It could mean "+text.Clip(strings.Join(choices, " or "), maxKeysBytes)+".")
		}
		if !listed[miss.Under] {
			listed[miss.Under] = true
			notes = append(notes, listKeys(miss))
		}
	}
	if len(misses) > maxMisses {
		notes = append(notes, fmt.Sprintf("%d more fields match nothing.", len(misses)-maxMisses))
	}
	return notes
}

func listKeys(miss fieldMiss) string {
	place := "The reply"
	if miss.Under != "" {
		place = strconv.Quote(text.Clip(miss.Under, maxNameBytes))
	}
	if len(miss.Keys) == 0 {
		return place + " has no keys."
	}
	keys := text.Clip(strings.Join(miss.Keys, ", "), maxKeysBytes)
	if miss.MoreKeys {
		keys += " and more"
	}
	return place + " has the keys: " + keys + "."
}
