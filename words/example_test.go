package words_test

import (
	"fmt"
	"log"
	"net/http"
	"testing/fstest"

	"github.com/portico/portico/words"
)

// A host would embed these files.
var translations = fstest.MapFS{"words/de.json": {Data: []byte(`{"consent.approve": "Erlauben"}`)}}

func languageInProfile(*http.Request) string { return "" }

func Example() {
	languages, err := words.Read(translations, "words") // de.json, pt-BR.json and so on
	if err != nil {
		log.Fatal(err)
	}
	catalog := words.Catalog{Languages: languages, Choose: languageInProfile}

	fmt.Println(words.English()["consent.approve"], catalog.Languages["de"]["consent.approve"])
	// Output: Approve Erlauben
}
