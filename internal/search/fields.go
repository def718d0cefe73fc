package search

import (
	"regexp"
	"slices"
	"strings"
)

// The fields of a tool.
const (
	inName = iota
	inTitle
	inPath
	inToolset
	inLead // the description's first sentence
	inDescription
	inArgs
	inNotes
	inOutput
	inExamples
	fieldCount
)

// fields holds the words of one tool, fillers left out.
type fields [fieldCount][]string

// maxDescription is how much of a description is read, in bytes.
const maxDescription = 2048

var address = regexp.MustCompile(`https?://[^\s)]+`)

// A reader holds the words of each short text that it has read, because tools
// share most of their arguments and of their replies' members.
type reader map[string][]string

func (r reader) fieldsOf(d Doc) fields {
	lead, rest := cutSentence(strings.TrimLeft(strings.TrimPrefix(prose(d.Description), d.Title), ". \n"))
	f := fields{
		inName:        content(d.Name),
		inTitle:       content(d.Title),
		inPath:        content(wildcard.ReplaceAllString(d.Path, "/")),
		inToolset:     content(d.Toolset),
		inLead:        content(lead),
		inDescription: content(rest),
		inArgs:        r.leads(d.Args),
		inNotes:       r.leads(d.Notes),
		inOutput:      r.leads(d.Output),
		inExamples:    content(prose(strings.Join(d.Examples, "\n"))),
	}
	if len(f[inTitle]) == 0 || slices.Equal(f[inTitle], f[inName]) && len(f[inLead]) > 0 {
		f[inTitle], f[inLead] = f[inLead], nil
	}
	return f
}

// leads returns the words of each text's first sentence.
func (r reader) leads(texts []string) []string {
	all := make([]string, 0, 2*len(texts))
	for _, text := range texts {
		words, ok := r[text]
		if !ok {
			lead, _ := cutSentence(prose(text))
			words = content(lead)
			r[text] = words
		}
		all = append(all, words...)
	}
	return all
}

func prose(description string) string {
	return address.ReplaceAllString(description[:min(len(description), maxDescription)], "")
}

func cutSentence(text string) (first, rest string) {
	first = text
	for _, end := range []string{". ", ".\n", ".\r", "! ", "? ", "\n\n", "\n\r\n", "。"} {
		first, _, _ = strings.Cut(first, end)
	}
	return first, text[len(first):]
}

func content(text string) []string {
	return slices.DeleteFunc(split(text), isFiller)
}
