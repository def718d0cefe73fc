package page

import (
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/words"
)

const (
	bold = "**"
	// maxAcceptLanguage is how much of the header is read. Browsers send under 100 bytes.
	maxAcceptLanguage = 512
)

var (
	english     = sync.OnceValue(words.English)
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	rightToLeft = []string{"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa", "Yezi"}
)

// Language is the language of one page. The zero value uses the built-in words.
type Language struct {
	// Lang is the language's tag, like "pt-BR", for the lang attribute.
	Lang string
	// Dir is "ltr" or "rtl", for the dir attribute.
	Dir string

	own      words.Set // what the language has, with its parents'
	fallback words.Set // the host's English
	product  string
}

// T returns the word with the key as HTML. Its values follow in pairs of a name and a text.
func (l Language) T(key string, values ...string) (template.HTML, error) {
	word, translated, err := l.lookUp(key)
	if err != nil {
		return "", err
	}
	word = template.HTMLEscapeString(word)
	for strings.Contains(word, bold) {
		word = strings.Replace(strings.Replace(word, bold, "<b>", 1), bold, "</b>", 1)
	}
	// A value is isolated, so that its direction cannot reorder the sentence around it.
	isolate := func(value string) string { return "<bdi>" + template.HTMLEscapeString(value) + "</bdi>" }
	product := template.HTMLEscapeString(l.product)
	if l.Dir == "rtl" {
		product = isolate(l.product)
	}
	word, err = fill(word, product, values, isolate)
	if !translated {
		word = `<span lang="en" dir="ltr">` + word + `</span>`
	}
	return template.HTML(word), err
}

// Text is [Language.T] as plain text, for a title or an attribute.
func (l Language) Text(key string, values ...string) (string, error) {
	word, _, err := l.lookUp(key)
	if err != nil {
		return "", err
	}
	return fill(strings.ReplaceAll(word, bold, ""), l.product, values, func(value string) string { return value })
}

// lookUp returns a word, and whether it is in the page's language.
func (l Language) lookUp(key string) (word string, translated bool, err error) {
	if word, ok := l.own[key]; ok {
		return word, true, nil
	}
	base, _, _ := strings.Cut(l.Lang, "-")
	for _, set := range []words.Set{l.fallback, english()} {
		if word, ok := set[key]; ok {
			return word, base == "en" || base == "", nil
		}
	}
	return "", false, unknownKey(key)
}

// fill replaces a word's placeholders in one pass, so that a value is never read as one.
func fill(word, product string, values []string, write func(string) string) (filled string, err error) {
	filled = placeholder.ReplaceAllStringFunc(word, func(name string) string {
		for i := 0; i+1 < len(values); i += 2 {
			if "{"+values[i]+"}" == name {
				return write(values[i+1])
			}
		}
		if name != "{product}" {
			err = fmt.Errorf("the word %q is given no value for %s", word, name)
		}
		return product
	})
	return filled, err
}

func unknownKey(key string) error {
	if keys, near := text.Nearest(key, slices.Sorted(maps.Keys(english()))); near {
		return fmt.Errorf("%q is not the key of a word: did you mean %q?", key, keys[0])
	}
	return fmt.Errorf("%q is not the key of a word: see words.English for the keys", key)
}

// languages is a checked catalogue.
type languages struct {
	all     []Language // English first, and in the matcher's order
	matcher language.Matcher
	choose  func(*http.Request) string
}

func newLanguages(c words.Catalog) (*languages, error) {
	var faults startup.Faults
	tags, sets := []language.Tag{language.English}, map[language.Tag]words.Set{}
	for _, name := range slices.Sorted(maps.Keys(c.Languages)) {
		tag, err := language.Parse(name)
		if err != nil || tag == language.Und {
			faults.Addf("%q is not a language tag: write it like de or pt-BR", name)
			continue
		}
		_, twice := sets[tag]
		faults.AddIf(twice, "the language %s is given twice: keep one", tag)
		sets[tag] = maps.Clone(c.Languages[name])
		// Translation tools write an empty text for what is not translated yet.
		maps.DeleteFunc(sets[tag], func(_, word string) bool { return strings.TrimSpace(word) == "" })
		for _, key := range slices.Sorted(maps.Keys(sets[tag])) {
			faults.About(name, checkWord(key, sets[tag][key]))
		}
		if tag != language.English {
			tags = append(tags, tag)
		}
	}
	l := &languages{matcher: language.NewMatcher(tags), choose: c.Choose}
	for _, tag := range tags {
		l.all = append(l.all, newLanguage(tag, sets))
	}
	return l, faults.Err()
}

func newLanguage(tag language.Tag, sets map[language.Tag]words.Set) Language {
	l := Language{Lang: tag.String(), Dir: "ltr", own: words.Set{}, fallback: sets[language.English]}
	if script, _ := tag.Script(); slices.Contains(rightToLeft, script.String()) {
		l.Dir = "rtl"
	}
	for ; tag != language.Und; tag = tag.Parent() {
		for key, word := range sets[tag] {
			if _, ok := l.own[key]; !ok {
				l.own[key] = word
			}
		}
	}
	return l
}

// checkWord compares a host's word with the built-in one. A word that lost a value could hide where access goes.
func checkWord(key, word string) error {
	original, ok := english()[key]
	if !ok {
		return unknownKey(key)
	}
	var faults startup.Faults
	has, needs := placeholder.FindAllString(word, -1), placeholder.FindAllString(original, -1)
	for _, name := range has {
		faults.AddIf(name != "{product}" && !slices.Contains(needs, name),
			"%q has the unknown value %s: use those of %q", key, name, original)
	}
	for _, name := range needs {
		faults.AddIf(name != "{product}" && !slices.Contains(has, name), "%q lacks %s: add it", key, name)
	}
	faults.AddIf(strings.ContainsAny(placeholder.ReplaceAllString(word, ""), "{}"),
		"%q has a stray brace: write a value like {product}", key)
	faults.AddIf(strings.Count(word, bold)%2 == 1, "%q has ** with no partner: write bold text like **this**", key)
	return faults.Err()
}

// of returns the language for r: the host's choice, or else the browser's, or else English.
func (l *languages) of(r *http.Request) Language {
	var chosen string
	if l.choose != nil {
		chosen = l.choose(r)
	}
	for _, wanted := range []string{chosen, r.Header.Get("Accept-Language")} {
		if len(wanted) > maxAcceptLanguage {
			wanted = wanted[:max(strings.LastIndexByte(wanted[:maxAcceptLanguage], ','), 0)]
		}
		tags, _, _ := language.ParseAcceptLanguage(wanted) // what cannot be read asks for nothing
		if _, i, confidence := l.matcher.Match(tags...); confidence != language.No {
			return l.all[i]
		}
	}
	return l.all[0]
}
