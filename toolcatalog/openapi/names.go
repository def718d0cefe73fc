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
	// A path whose name no other such path shares, unless it has a segment "by".
	plainPath = regexp.MustCompile(`^(/[A-Za-z0-9-]+|/\{[A-Za-z0-9_-]+\})+$`)
	byWord    = strings.NewReplacer("{", "by_", "}", "")
)

// names returns a name for each operation, exposed or not, so that what a host
// picks has no bearing on them. A name follows from its own operation alone,
// unless two ask for the same. Then one given in x-mcp keeps it, or else an
// operationId that was legal as it stood, or else the first in the document.
func names(operations []*apidoc.Operation) []string {
	all := make([]string, len(operations))
	taken := map[string]bool{}
	for _, op := range operations {
		if m, _ := parseMark(op.Extension("x-mcp"), Tool{}); m.Name != "" { // a bad one is reported with its operation
			taken[m.Name] = true
		}
	}
	for i, op := range operations {
		if tool.IsName(op.ID) && !taken[op.ID] {
			all[i], taken[op.ID] = op.ID, true
		}
	}
	for i, op := range operations {
		if all[i] != "" {
			continue
		}
		wanted := ownName(op)
		all[i] = wanted
		for salt := op.Method + " " + op.Path; taken[all[i]]; salt += "'" {
			all[i] = hashed(wanted, salt)
		}
		taken[all[i]] = true
	}
	return all
}

func ownName(op *apidoc.Operation) string {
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

// losesLetters reports whether a legal form of text lacks more than its punctuation.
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
		switch name = strings.Trim(notInToolset.ReplaceAllString(tags[0], "-"), "_.-"); {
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
