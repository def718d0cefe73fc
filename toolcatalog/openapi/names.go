package openapi

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"

	"github.com/portico/portico/internal/apidoc"
	"github.com/portico/portico/internal/tool"
)

const maxName = 64

var (
	notInName    = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	notInToolset = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
	// plainPath matches the paths whose generated names cannot collide with each other, unless a
	// path has a segment "by".
	plainPath = regexp.MustCompile(`^(/[A-Za-z0-9-]+|/\{[A-Za-z0-9_-]+\})+$`)
	byWord    = strings.NewReplacer("{", "by_", "}", "")
)

// names returns a name for each operation. A name depends only on its own
// operation, unless two operations would get the same one. Then the operation
// whose id is exactly that name keeps it. If neither has a better claim, each gets
// a digest of its place in the document added. Giving the plain name to one of
// them would be unsafe: adding an operation could take the name from an existing
// one, and callers would run the wrong operation.
func names(operations []*apidoc.Operation) []string {
	const contested = -1
	all := make([]string, len(operations))
	holders := map[string]int{}
	var claim func(i int, name string)
	claim = func(i int, name string) {
		rival, taken := holders[name]
		if !taken {
			all[i], holders[name] = name, i
			return
		}
		losers := []int{i}
		if rival != contested && (operations[rival].ID == name) == (operations[i].ID == name) {
			losers, holders[name] = append(losers, rival), contested
		}
		for _, j := range losers {
			claim(j, hashed(ownName(operations[j]), name+operations[j].Pointer))
		}
	}
	for _, verbatim := range []bool{true, false} {
		for i, op := range operations {
			if tool.IsName(op.ID) == verbatim {
				claim(i, ownName(op))
			}
		}
	}
	return all
}

func ownName(op *apidoc.Operation) string {
	if tool.IsName(op.ID) {
		return op.ID
	}
	if id := strings.Trim(notInName.ReplaceAllString(op.ID, "_"), "_-"); id != "" {
		if !unicode.IsLetter(rune(id[0])) {
			id = "op_" + id
		}
		if len(id) > maxName || losesLetters(op.ID) {
			return hashed(id, op.ID)
		}
		return id
	}
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(op.Method)+"/"+byWord.Replace(op.Path), "_"), "_-")
	if len(name) > maxName || op.Path != "/" && !plainPath.MatchString(op.Path) || strings.Contains(op.Path, "/by/") {
		return hashed(name, op.Method+" "+op.Path)
	}
	return name
}

// losesLetters reports whether making text a legal name would drop more than its punctuation.
func losesLetters(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}

// hashed ends name with a digest of what sets it apart, within the longest name.
func hashed(name, identity string) string {
	sum := sha256.Sum256([]byte(identity))
	suffix := "_" + hex.EncodeToString(sum[:3])
	return name[:min(len(name), maxName-len(suffix))] + suffix
}

// toolsetOf returns the toolset for an operation with these tags.
func toolsetOf(tags []string) string {
	name := "default"
	if len(tags) > 0 {
		name = strings.Trim(notInToolset.ReplaceAllString(tags[0], "-"), "_.-")
		switch {
		case name == "":
			name = hashed("tag", tags[0])
		case len(name) > maxName || losesLetters(tags[0]):
			name = hashed(name, tags[0])
		case strings.EqualFold(name, "all"): // the word by which a connection asks for every toolset
			name += "-tag"
		}
	}
	return name
}

// toolsets holds the first spelling of each toolset, since a connection ignores case.
type toolsets map[string]string

func (seen toolsets) spell(name string) string {
	key := strings.ToLower(name)
	if seen[key] == "" {
		seen[key] = name
	}
	return seen[key]
}
