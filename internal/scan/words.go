package scan

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// FieldDoc returns the comment of a struct's field, on one line.
func (x *index) FieldDoc(field *types.Var) string {
	declared := x.fieldDocs[field.Pos()]
	if declared == nil {
		return ""
	}
	return strings.Join(strings.Fields(cmp.Or(declared.Doc, declared.Comment).Text()), " ")
}

// Enum returns the values of one of the host's string types: its constants, if
// it has at least two.
func (x *index) Enum(t types.Type) []string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || !isBasic(t, types.IsString) || !x.ownPackages[named.Obj().Pkg()] ||
		methodOf(t, "UnmarshalJSON") != nil || methodOf(t, "UnmarshalText") != nil {
		return nil
	}
	var constants []*types.Const
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), t) {
			constants = append(constants, c)
		}
	}
	slices.SortFunc(constants, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
	var words []string
	for _, c := range constants {
		if word := constant.StringVal(c.Val()); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	if len(words) < 2 {
		return nil
	}
	return words
}

// routeSentence is an opening such as "handles GET /notes/{id}.", if more follows.
var routeSentence = regexp.MustCompile(`^(?:[Hh]andles|[Ss]erves) [A-Z]+ /\S*\.\s+`)

// Description turns the doc comment of the named function into words for a model.
// It drops the name that the comment starts with, and a first sentence that only
// names the route. Of swag's annotations it keeps the summary and the description.
func Description(name string, doc *ast.CommentGroup) string {
	var prose, summary []string
	for line := range strings.Lines(doc.Text()) {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(strings.ReplaceAll(line, "\t", " "), " ")
		if rest = strings.TrimSpace(rest); !strings.HasPrefix(word, "@") {
			prose = append(prose, line)
		} else if word = strings.ToLower(word); rest != "" && (word == "@summary" || word == "@description") {
			summary = append(summary, rest)
		}
	}
	text := strings.TrimSpace(strings.Join(prose, "\n"))
	if rest, ok := strings.CutPrefix(text+" ", name+" "); ok && name != "" {
		text = strings.TrimSpace(strings.TrimPrefix(strings.TrimLeft(rest, " -:"), "godoc"))
	}
	text = routeSentence.ReplaceAllLiteralString(text, "")
	if len(summary) > 0 {
		if !strings.HasSuffix(summary[0], ".") {
			summary[0] += "."
		}
		text = strings.Join(summary, " ")
	}
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = strings.NewReplacer("\n- ", "\n- ", "\n", " ").Replace(paragraph) // a list keeps its lines
	}
	letters := []rune(strings.Join(paragraphs, "\n\n"))
	if len(letters) > 0 {
		letters[0] = unicode.ToUpper(letters[0])
	}
	return string(letters)
}

// GoName returns an exported Go name for a key such as feed_id.
func GoName(key string) string {
	var words []string
	parts := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(key, parts) {
		letters := []rune(word)
		if slices.Contains([]string{"api", "id", "url", "uuid"}, word) {
			letters = []rune(strings.ToUpper(word))
		}
		words = append(words, string(unicode.ToUpper(letters[0]))+string(letters[1:]))
	}
	name := strings.Join(words, "")
	if !ast.IsExported(name) {
		return "X" + name
	}
	return name
}
