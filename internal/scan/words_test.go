package scan_test

import (
	"go/ast"
	"strings"
	"testing"

	"github.com/portico/portico/internal/scan"
)

func TestDescription(t *testing.T) {
	for _, c := range [][2]string{
		{"// list lists the\n// issues.\n//\n//portico:tool", "Lists the issues."},
		{"// list handles GET /v1.0/issues/:id.\n// Returns one.", "Returns one."},
		{"// list serves GET /issues.\n//\n//portico:tool", "Serves GET /issues."},
		{"// list handles GET /issues for admins. Slow.", "Handles GET /issues for admins. Slow."},
		{"// listing of issues", "Listing of issues"},
		{"// Lists:\n//   - open\n//   - closed\n//\n// One - two.", "Lists:\n- open\n- closed\n\nOne - two."},
		{"// list godoc\n//\t@Summary\tList issues\n// @Description All.\n// @Router / [get]", "List issues. All."},
		{"// list\n// @Router /issues [get]", ""},
	} {
		comment, want := c[0], c[1]
		doc := new(ast.CommentGroup)
		for line := range strings.SplitSeq(comment, "\n") {
			doc.List = append(doc.List, &ast.Comment{Text: line})
		}
		if got := scan.Description("list", doc); got != want {
			t.Errorf("%q gives %q, want %q", comment, got, want)
		}
	}
}
