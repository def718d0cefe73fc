package page

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/portico/portico/words"
)

func speak(t *testing.T, c words.Catalog, accept string) Language {
	t.Helper()
	languages, err := newLanguages(c)
	if err != nil {
		t.Fatal(err)
	}
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("Accept-Language", accept)
	return languages.of(r)
}

func TestTheHostOrTheBrowserChoosesTheLanguage(t *testing.T) {
	for _, c := range []struct{ chosen, accept, want string }{
		{"", "", "en ltr"}, {"", "ja", "en ltr"}, {"", "*", "en ltr"}, {"", "\x00;;q=x", "en ltr"},
		{"", "de-AT,en;q=0.5", "de ltr"}, {"", "de;q=0.4,en", "en ltr"}, {"", "de;q=0", "en ltr"},
		{"", "ja,FA-ir;q=0.8", "fa rtl"}, {"", "ur-PK", "ur rtl"}, {"", "pt-BR", "pt-BR ltr"},
		{"", "de," + strings.Repeat("ja;q=0.1,", 100_000), "de ltr"},
		{"fa", "de", "fa rtl"}, {"pt_BR", "de", "pt-BR ltr"}, {"ja", "de", "de ltr"}, {"en", "de", "en ltr"},
	} {
		l := speak(t, words.Catalog{
			Languages: map[string]words.Set{"de": {}, "fa": {}, "ur": {}, "pt_br": {}},
			Choose:    func(*http.Request) string { return c.chosen },
		}, c.accept)
		if got := l.Lang + " " + l.Dir; got != c.want {
			t.Errorf("%q and %.30q give %s, want %s", c.chosen, c.accept, got, c.want)
		}
	}
}

func TestAMissingWordFallsBack(t *testing.T) {
	l := speak(t, words.Catalog{Languages: map[string]words.Set{
		"pt-BR": {"consent.approve": "Aprovar", "consent.deny": " "},
		"pt":    {"consent.approve": "Permitir", "consent.deny": "Recusar"},
		"en":    {"consent.read": "Look only"},
	}}, "pt-BR")
	for key, want := range map[string]string{
		"consent.approve": "Aprovar", "consent.deny": "Recusar",
		"consent.read":   `<span lang="en" dir="ltr">Look only</span>`,
		"consent.access": `<span lang="en" dir="ltr">What it may do</span>`,
	} {
		if got, err := l.T(key); string(got) != want || err != nil {
			t.Errorf("%s is %q, %v; want %q", key, got, err, want)
		}
	}
}

func TestWordsAndValuesStayText(t *testing.T) {
	reworded := words.Set{"consent.heading": "<i>**{app}** & {product}"}
	l := speak(t, words.Catalog{Languages: map[string]words.Set{"en": reworded}}, "")
	l.product = "<P>"
	got, err := l.T("consent.heading", "app", "**{product}**<a>")
	if want := "&lt;i&gt;<b><bdi>**{product}**&lt;a&gt;</bdi></b> &amp; &lt;P&gt;"; string(got) != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := l.T("consent.heading"); err == nil {
		t.Error("a missing value is no error")
	}
}

func TestABrokenTranslationIsAFault(t *testing.T) {
	_, err := newLanguages(words.Catalog{Languages: map[string]words.Set{
		"german!": {}, "FR": {}, "fr": {},
		"de": {
			"consent.aprove": "x", "consent.other_site": "{app}", "consent.deny": "{nein}", "consent.read": "**x",
			"consent.write": "{product",
		},
	}})
	for _, want := range []string{`"german!" is not a language tag`, "fr is given twice", "stray brace",
		`did you mean "consent.approve"`, "lacks {destination}", "unknown value {nein}", "** with no partner"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
	// The built-in words pass the same check.
	speak(t, words.Catalog{Languages: map[string]words.Set{"de": words.English()}}, "")
}

func TestTranslationsAreReadAsPeopleSaveThem(t *testing.T) {
	files := fstest.MapFS{
		"w/de.JSON":   {Data: []byte("\ufeff{\r\n\"consent.deny\": \"Nein\"\r\n}\r\n")},
		"w/._de.json": {Data: []byte{0}}, "w/notes.txt": {},
	}
	languages, err := words.Read(files, "w")
	if fmt.Sprint(languages, err) != "map[de:map[consent.deny:Nein]] <nil>" {
		t.Errorf("got %v, %v", languages, err)
	}
	files["w/fr.json"] = &fstest.MapFile{Data: []byte(`{"a": "1", "a": "2"}`)}
	files["w/it.json"] = &fstest.MapFile{Data: []byte(`{"a": 1}`)}
	if _, err := words.Read(files, "w"); !strings.Contains(fmt.Sprint(err), "fr.json") ||
		!strings.Contains(fmt.Sprint(err), "it.json") {
		t.Errorf("broken files give %v", err)
	}
}
