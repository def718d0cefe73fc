// Package words holds everything that Portico's built-in pages say, and lets a
// host translate or reword it. English is built in.
//
// Give a [Catalog] to portico.Config.Words, or the same one to each package that shows a page:
//
//	catalog := words.Catalog{Languages: map[string]words.Set{
//		"de": {"consent.approve": "Erlauben", "consent.deny": "Ablehnen"},
//		"en": {"consent.approve": "Allow"},
//	}}
//
// A word is one message, in plain text. In it, {name} stands for a value, and
// **two stars** on each side make text bold. A translation must keep the values
// of the English word, in any order. Any word may use or leave out {product},
// the product's name.
package words

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/portico/portico/internal/startup"
)

// Catalog holds the languages of the pages. The zero value gives English.
type Catalog struct {
	// Languages holds the words of each language, keyed by a BCP 47 tag like "de"
	// or "pt-BR". A word that "pt-BR" lacks comes from "pt", then from "en", then
	// from [English]. The tag decides whether a page runs right to left. An unknown
	// key or a wrong {value} is a start-up fault. Default: English alone.
	Languages map[string]Set
	// Choose returns the tag of the language for a request, such as the one in the
	// user's profile. If it returns "", or a language that is not in Languages, the
	// browser's Accept-Language header decides. Default: the header decides.
	Choose func(*http.Request) string
}

// Set is the words of one language, by the keys of [English].
type Set map[string]string

//go:embed en.json
var english []byte

// English returns a copy of the built-in words, which are in this package's en.json.
func English() Set {
	set, err := parse(english)
	if err != nil {
		panic("words: en.json: " + err.Error())
	}
	return set
}

// Read returns the languages in a folder of files like de.json and pt-BR.json,
// each in the form of en.json. It reports every file that it cannot read.
func Read(files fs.FS, folder string) (map[string]Set, error) {
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return nil, fmt.Errorf("words: %w", err)
	}
	var faults startup.Faults
	languages := map[string]Set{}
	for _, entry := range entries {
		name, extension := entry.Name(), path.Ext(entry.Name())
		if !strings.EqualFold(extension, ".json") || strings.HasPrefix(name, ".") {
			continue
		}
		data, err := fs.ReadFile(files, path.Join(folder, name))
		if err == nil {
			languages[strings.TrimSuffix(name, extension)], err = parse(data)
		}
		faults.About("words: "+name, err)
	}
	if len(languages) == 0 && len(faults) == 0 {
		return nil, errors.New("words: " + folder + " has no translation: add a file like de.json")
	}
	return languages, faults.Err()
}

func parse(data []byte) (set Set, err error) {
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &set)
	return set, err
}
