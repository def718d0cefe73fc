package search

import (
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"
	"github.com/kljensen/snowball/russian"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes keeps hashes and encoded data away from the stemmer.
const maxWordBytes = 64

// split returns the words of prose or of an identifier, in lower case:
// "getHTTPLogs" and "get_http_logs" are both get, http, logs.
func split(text string) []string {
	runes := fold(text)
	words := make([]string, 0, len(runes)/5+1)
	for i := 0; i < len(runes); {
		end := i + 1
		switch r := runes[i]; {
		case isUnspaced(r):
			// Without a dictionary, characters and their pairs stand in for words.
			if unicode.Is(unicode.Han, r) {
				words = append(words, string(r))
			}
			if end < len(runes) && isUnspaced(runes[end]) {
				words = append(words, string(runes[i:end+1]))
			}
		case isWordPart(r):
			for end < len(runes) && isWordPart(runes[end]) && !isUnspaced(runes[end]) && !startsWord(runes, end) {
				end++
			}
			if word := string(runes[i:end]); len(word) <= maxWordBytes {
				words = append(words, strings.ToLower(word))
			}
		}
		i = end
	}
	return words
}

// fold drops accents, which people often do not type, and evens out compatibility forms.
func fold(text string) []rune {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return []rune(text)
	}
	isAccent := func(r rune) bool { return 0x300 <= r && r <= 0x36f }
	return []rune(norm.NFC.String(strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(text))))
}

func isWordPart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r > unicode.MaxASCII && unicode.IsMark(r)
}

// isUnspaced reports whether r is of a script whose spaces, if any, do not mark off words.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao,
		unicode.Khmer, unicode.Myanmar))
}

// startsWord reports whether camel case starts a word at i.
func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	if !unicode.IsUpper(runes[i-1]) {
		return unicode.IsLetter(runes[i-1]) || isLowerAt(runes, i+1)
	}
	pluralAcronym := i+1 < len(runes) && runes[i+1] == 's' && !isLowerAt(runes, i+2) // URLs
	return isLowerAt(runes, i+1) && !pluralAcronym
}

func isLowerAt(runes []rune, i int) bool { return i < len(runes) && unicode.IsLower(runes[i]) }

// stem returns the form that a word shares with its inflections.
func stem(word string) string {
	if regular, ok := irregular[word]; ok {
		word = regular
	}
	if strings.ContainsFunc(word, func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }) {
		return russian.Stem(word, true)
	}
	stemmed := english.Stem(word, true)
	if stemmed == word && isPlural(word) && word != "news" {
		return strings.TrimSuffix(word, "s") // the stemmer leaves acronyms such as "vms" alone
	}
	return stemmed
}

func isPlural(word string) bool {
	switch word {
	case "people", "children", "criteria", "indices":
		return true
	case "alias", "canvas", "analysis", "basis", "this", "dns", "tls", "sms", "aws", "https":
		return false
	}
	return len(word) > 2 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") &&
		!strings.HasSuffix(word, "us")
}

var irregular = map[string]string{
	"people": "person", "children": "child", "criteria": "criterion", "indices": "index",
	"analyses": "analysis", "aliases": "alias",
	"sent": "send", "made": "make", "built": "build", "paid": "pay", "bought": "buy", "sold": "sell",
	"ran": "run", "said": "say",
	"wrote": "write", "written": "write", "given": "give", "gave": "give", "took": "take",
	"taken": "take", "spent": "spend",
	"found": "find", "held": "hold", "hidden": "hide", "chosen": "choose", "frozen": "freeze",
	"broken": "break", "began": "begin",
	"organisation": "organization", "organisations": "organization", "licence": "license", "licences": "license",
	"favourite": "favorite", "favourites": "favorite", "colour": "color", "colours": "color", "catalogue": "catalog",
	"authorise": "authorize", "authorisation": "authorization", "analyse": "analyze",
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// filler is the words that say nothing of which tool is wanted.
var filler = setOf(`
	a an the this that these those it its of for to in on at by from with into onto as about and or but if so than
	then is are was were be been being am do does did done doing has have had having can could should would will
	shall may might must i we us our ours you your he him his she her they them their there here what which when
	where why how whose whom who s t d ll re ve m don doesn didn isn not no please want wants need needs just also
	only still already some any something anything one ones else other another such very too up out off over through
	via let lets given specific specified particular instead right way thing things tool tools endpoint longer ever`)
