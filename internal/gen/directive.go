package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/portico/portico/internal/scan"
)

const directive = "//portico:tool"

// A mark is one directive in the host's source.
type mark struct {
	pkg     *scan.Package
	file    *ast.File
	pos     token.Pos
	comment *ast.CommentGroup
	// options holds "true" for one that is written without a value.
	options map[string]string
}

// flags are the options that are true or false, with the fields of toolcatalog.Tool that they set.
var flags = map[string]string{
	"readonly": "ReadOnly", "destructive": "Destructive", "idempotent": "Idempotent", "openworld": "OpenWorld",
	"flat": "Flat",
}

// settings are the options that need a value.
var settings = []string{
	"name", "toolset", "title", "permissions", "skill", "hide", "header", "route", "query", "body", "reply",
}

var (
	likeDirective = regexp.MustCompile(`^/[/*](\s*)(\w+ ?: ?\w+)`)
	option        = regexp.MustCompile(`^([^\s="]+)(=("(?:[^"\\]|\\.)*"|[^\s"]*))?(?:\s+|$)`)
	toolName      = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)
)

// readMarks returns the program's marks, and a fault for each that is misspelt.
func readMarks(p *scan.Program) (marks []*mark, faults []error) {
	for _, pkg := range p.Packages {
		for _, file := range pkg.Files {
			for _, group := range file.Comments {
				marked := slices.ContainsFunc(group.List, func(c *ast.Comment) bool {
					return strings.HasPrefix(c.Text, directive)
				})
				for _, line := range group.List {
					options, err := parseDirective(line.Text)
					if marked && options == nil && err == nil {
						err = checkRemark(line.Text)
					}
					if err != nil {
						faults = append(faults, fmt.Errorf("%s: %w", p.Position(line.Pos()), err))
					} else if options != nil {
						marks = append(marks, &mark{pkg, file, line.Pos(), group, options})
					}
				}
			}
		}
	}
	return marks, faults
}

// parseDirective returns nil for a comment that is not meant as a directive.
func parseDirective(comment string) (map[string]string, error) {
	head := likeDirective.FindStringSubmatch(comment)
	if head == nil {
		return nil, nil
	}
	if head[0] != directive {
		word := strings.ToLower(head[2])
		near := levenshtein.ComputeDistance(word, directive[2:]) <= 2
		if near || strings.HasPrefix(word, "portico:") && (head[1] == "" || !strings.Contains(word, " ")) {
			return nil, fmt.Errorf("%q is not a directive; write %s", head[0], directive)
		}
		return nil, nil
	}
	options := map[string]string{}
	rest := strings.TrimSpace(comment[len(directive):])
	for rest != "" && !strings.HasPrefix(rest, "//") {
		found := option.FindStringSubmatch(rest)
		if found == nil {
			return nil, fmt.Errorf(`cannot read %q; write options as key=value or key="two words"`, rest)
		}
		key, value, err := parseOption(strings.ToLower(found[1]), found[3], found[2] != "")
		if err != nil {
			return nil, err
		}
		if _, twice := options[key]; twice {
			return nil, fmt.Errorf("the option %s is given twice; keep one", key)
		}
		options[key], rest = value, rest[len(found[0]):]
	}
	if name, ok := options["name"]; ok && !toolName.MatchString(name) {
		return nil, fmt.Errorf("%q is not a tool's name; use a letter and up to 63 letters, digits, _ and -", name)
	}
	return options, checkRemark(rest)
}

// checkRemark refuses a comment beside a mark that reads as options, which would have no effect there.
func checkRemark(comment string) error {
	words := strings.Fields(strings.TrimLeft(comment, "/"))
	for _, word := range words {
		key, _, hasValue := strings.Cut(word, "=")
		if key == "permissions" && hasValue {
			break
		}
		if key != "confirm" && flags[key] == "" && (!hasValue || !slices.Contains(settings, key)) {
			return nil
		}
	}
	if len(words) == 0 {
		return nil
	}
	return fmt.Errorf("%q is a comment and has no effect; put every option on the mark's line, before any //",
		strings.Join(words, " "))
}

func parseOption(key, value string, hasValue bool) (string, string, error) {
	if strings.HasPrefix(value, `"`) {
		var err error
		if value, err = strconv.Unquote(value); err != nil {
			return "", "", fmt.Errorf("the value of %s is not a Go string; double each backslash", key)
		}
	}
	if !hasValue && !slices.Contains(settings, key) {
		value = "true"
	}
	switch {
	case key == "confirm" && value != "true" && value != "browser":
		return "", "", errors.New("write confirm, or confirm=browser")
	case flags[key] != "" && value != "true" && value != "false":
		return "", "", fmt.Errorf("write %s, or %[1]s=false", key)
	case slices.Contains(settings, key) && strings.Trim(value, ", \t") == "":
		return "", "", fmt.Errorf("the option %s needs a value, as in %[1]s=VALUE", key)
	case key != "confirm" && flags[key] == "" && !slices.Contains(settings, key):
		known := slices.Concat(settings, slices.Sorted(maps.Keys(flags)), []string{"confirm"})
		advice := cmp.Or(scan.Suggest(key, known), "; write name=NAME, or one of "+strings.Join(known[1:], ", "))
		return "", "", fmt.Errorf("unknown option %q%s", key, advice)
	}
	return key, value, nil
}

// list returns the values of an option that has commas between them.
func (m *mark) list(key string) []string {
	return strings.FieldsFunc(m.options[key], func(r rune) bool { return r == ',' || r == ' ' })
}
