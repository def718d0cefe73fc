package clients

import (
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/portico/portico/examples/tracker/app"
)

func TestClientsConfirmInTheClient(t *testing.T) {
	for _, sdk := range []string{"Go", "TypeScript 2"} {
		t.Run(sdk, func(t *testing.T) {
			p := newPerson(t, app.Config{})
			p.user = "admin"
			s, agrees := p.settings(""), false
			var asked []string
			s.Elicits, s.ask = "form", func(q mcp.ElicitParams) bool {
				asked = append(asked, q.Message)
				return agrees
			}
			c := sdks[sdk](t, s)
			expect(t, c, "delete_issue", `{"id":1}`, true, "The user declined")
			expect(t, c, "get_issue", `{"id":1}`, false, `"id":1`)
			agrees = true
			expect(t, c, "delete_issue", `{"id":1}`, false, "")
			expect(t, c, "get_issue", `{"id":1}`, true, "there is no issue 1")
			if len(asked) != 2 || !strings.HasPrefix(asked[0], "Delete issue 1, ") {
				t.Errorf("the person was asked %q", asked)
			}
		})
	}
}

func TestClientsConfirmInTheBrowser(t *testing.T) {
	for _, run := range [][2]string{
		{"Go", ""}, {"Go", "url"}, {"TypeScript 1", ""}, {"TypeScript 2", ""}, {"TypeScript 2", "url"},
	} {
		t.Run(strings.TrimSpace(run[0]+" "+run[1]), func(t *testing.T) {
			p := newPerson(t, app.Config{})
			p.user = "admin"
			s := p.settings("")
			var button chromedp.CSS
			press := func(link string) {
				if page := p.visit(link); !strings.Contains(page, "Delete issue") || !strings.Contains(page, clientName) {
					t.Fatalf("this is not the approval page: %s", page)
				}
				p.do(chromedp.WaitEnabled(chromedp.CSS("#approve")))
				p.screenshot("approval")
				p.submit(button)
				p.screenshot(string(button[1:]))
			}
			s.Elicits, s.ask = run[1], func(q mcp.ElicitParams) bool { press(q.URL); return true }
			c := sdks[run[0]](t, s)
			// deleteIssue acts as a model does, unless the client opens the page itself.
			deleteIssue := func(arguments string, isError bool, want string) {
				if s.Elicits == "" {
					res, err := c.call("delete_issue", arguments)
					if err != nil || !res.IsError {
						t.Fatalf("the first call got %v, %v", res, err)
					}
					press(regexp.MustCompile(`http://\S+`).FindString(res.Content[0].(*mcp.TextContent).Text))
				}
				expect(t, c, "delete_issue", arguments, isError, want)
			}
			button = "#decline"
			deleteIssue(`{"id":1}`, true, "The user declined")
			button = "#approve"
			deleteIssue(`{"id":2}`, false, "")
			expect(t, c, "get_issue", `{"id":1}`, false, `"id":1`)
			expect(t, c, "get_issue", `{"id":2}`, true, "there is no issue 2")
		})
	}
}
