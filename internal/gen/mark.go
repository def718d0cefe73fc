package gen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/portico/portico/internal/scan"
)

// Mark works out the host's files with a mark added for each route that matches
// and has none, and changes no file. It also returns a line about each new mark.
//
// In the pattern, * stands for any text. It is compared with a route's path, with
// its method and path, and with its handler's name.
func Mark(api *scan.API, pattern string) (files []File, report []string, err error) {
	marks, faults := readMarks(api.Program)
	if len(faults) > 0 {
		return nil, nil, errors.Join(faults...)
	}
	marked, names := map[*scan.Route]bool{}, map[string]bool{}
	for _, m := range marks {
		if t, _ := newTool(api, m); t != nil {
			marked[t.route], names[t.name] = true, true
		}
	}
	glob := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$")
	matched := false
	insertions := map[string]map[int][]string{} // lines to add, by file and by the line that they go above
	for _, r := range api.Routes {
		h := r.Handler()
		if !slices.ContainsFunc([]string{r.Path, r.Pattern(), h.Name, h.ShortName()}, glob.MatchString) {
			continue
		}
		matched = true
		if marked[r] || h.Name == "" || r.Method == http.MethodHead || r.Method == http.MethodOptions {
			continue
		}
		pos, line := newMark(api, r, names)
		at := api.Fset.PositionFor(pos, false)
		if insertions[at.Filename] == nil {
			insertions[at.Filename] = map[int][]string{}
		}
		insertions[at.Filename][at.Line] = append(insertions[at.Filename][at.Line], line)
		report = append(report, fmt.Sprintf("%s: %s for %s", api.Relative(at.Filename), line, r.Pattern()))
	}
	if !matched {
		return nil, nil, fmt.Errorf("no route or handler matches %q; write a pattern such as '/api/*', "+
			"'GET /api/*' or '*.listIssues'", pattern)
	}
	for _, path := range slices.Sorted(maps.Keys(insertions)) {
		source, err := os.ReadFile(path)
		if err != nil {
			return nil, nil, err
		}
		if number := splitsText(source, insertions[path]); number > 0 {
			return nil, nil, fmt.Errorf("%s:%d: a mark above this line would be inside a string or a comment; "+
				"start the handler or its route on a new line", api.Relative(path), number)
		}
		files = append(files, File{path, insert(source, insertions[path])})
	}
	return files, report, nil
}

// newMark returns a mark for r and the place that it goes above. The mark has a
// name, so that renaming the handler does not rename the tool.
func newMark(api *scan.API, r *scan.Route, names map[string]bool) (token.Pos, string) {
	h, shared := r.Handler(), isShared(api, r)
	name := defaultName(r, h, shared)
	if names[name] {
		name = defaultName(r, h, true)
	}
	for stem, n := name, 2; names[name]; n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	names[name] = true
	line := directive + " name=" + name
	crowded := slices.ContainsFunc(api.Routes, func(o *scan.Route) bool {
		return o.Handler().Pos < h.Pos && lineOf(api, o.Handler().Pos) == lineOf(api, h.Pos)
	})
	if !shared && !h.Inline && !crowded {
		return h.Pos, line
	}
	for _, anchor := range anchors(r) {
		sameLine := func(pos token.Pos) bool { return lineOf(api, pos) == lineOf(api, anchor) }
		shares := func(o *scan.Route) bool { return o != r && slices.ContainsFunc(anchors(o), sameLine) }
		if !slices.ContainsFunc(api.Routes, shares) {
			return anchor, line
		}
	}
	return cmp.Or(h.Pos, r.Sites[0]), line + " route=" + strconv.Quote(r.Pattern())
}

// splitsText returns the first of the lines that starts inside a raw string or a comment, or 0.
func splitsText(source []byte, lines map[int][]string) int {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, source, nil, scanner.ScanComments)
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		if kind != token.STRING && kind != token.COMMENT {
			continue
		}
		first := file.PositionFor(pos, false).Line
		for i := range strings.Count(text, "\n") {
			if lines[first+i+1] != nil {
				return first + i + 1
			}
		}
	}
	return 0
}

// insert adds lines to a file, indented and ended as the line below them is.
func insert(source []byte, above map[int][]string) []byte {
	var out bytes.Buffer
	var previous []byte
	number := 0
	for line := range bytes.Lines(source) {
		number++
		indent, end := line[:len(line)-len(bytes.TrimLeft(line, " \t"))], "\n"
		if bytes.HasSuffix(line, []byte("\r\n")) {
			end = "\r\n"
		}
		added := above[number]
		// gofmt puts a blank comment line between a doc comment and its directives.
		afterProse := bytes.HasPrefix(previous, []byte("// ")) || bytes.HasPrefix(previous, []byte("//\t"))
		if len(added) > 0 && len(indent) == 0 && afterProse {
			added = append([]string{"//"}, added...)
		}
		for _, text := range added {
			fmt.Fprintf(&out, "%s%s%s", indent, text, end)
		}
		out.Write(line)
		previous = line
	}
	return out.Bytes()
}

// CheckMarks returns a fault for each directive that is misspelt.
func CheckMarks(p *scan.Program) error {
	_, faults := readMarks(p)
	return errors.Join(faults...)
}
