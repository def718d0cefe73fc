package mcptest

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Approve makes a call that must ask for a confirmation, agrees to it, and then goes on
// as [Client.Call] does. It returns the question. Where only the browser can answer,
// the client's Browser does, and the question is the text of the page.
func (c *Client) Approve(name string, args, out any) (question string) {
	c.t.Helper()
	question, res := c.answer(name, args, true)
	c.decode(name, res, out)
	return question
}

// Decline is [Client.Approve] for a person who says no. The call must be refused.
func (c *Client) Decline(name string, args any) (question string) {
	c.t.Helper()
	question, res := c.answer(name, args, false)
	if !res.IsError {
		c.t.Fatalf("%s succeeded: %.500s", name, text(res))
	}
	return question
}

func (c *Client) answer(name string, args any, approve bool) (question string, res *mcp.CallToolResult) {
	c.t.Helper()
	params := c.params(name, args)
	both := &mcp.ElicitationCapabilities{
		Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{},
	}
	params.Meta = mcp.Meta{mcp.MetaKeyClientCapabilities: &mcp.ClientCapabilities{Elicitation: both}}
	res, err := c.Session.CallTool(c.t.Context(), params)
	if err != nil {
		c.t.Fatalf("%s: %v", name, err)
	}
	asked, _ := res.InputRequests["confirm"].(*mcp.ElicitParams)
	link := pageLink.FindString(text(res)) // of a request that was made earlier
	response := &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": approve}}
	switch {
	case asked != nil && asked.URL == "":
		question = asked.Message
	case asked != nil:
		question, err = c.answerPage(asked.URL, approve)
	case res.IsError && link != "":
		question, err = c.answerPage(link, approve)
	default:
		c.t.Fatalf("%s asked for no confirmation: %.500s", name, text(res))
	}
	if err == nil {
		params.RequestState, params.InputResponses = res.RequestState, mcp.InputResponseMap{"confirm": response}
		res, err = c.Session.CallTool(c.t.Context(), params)
	}
	if err != nil {
		c.t.Fatalf("%s: %v", name, err)
	}
	return question, res
}

var (
	pageLink = regexp.MustCompile(`https?://\S+\?request=\w+`)
	// csrfToken finds the token by its form, since a host can replace the page.
	csrfToken = regexp.MustCompile(`[\w-]{24}\.[\w-]{24}`)
)

// answerPage presses a button on the approval page, and returns the page's words.
func (c *Client) answerPage(link string, approve bool) (string, error) {
	at, err := url.Parse(link)
	if err != nil {
		return "", err
	}
	v, err := c.Browser.open(c.web, at)
	if err != nil {
		return "", err
	}
	page, err := v.load(http.MethodGet, link, nil, http.StatusOK)
	if err != nil {
		return "", fmt.Errorf("only the user's browser login can answer, so Client.Browser must have it: %w", err)
	}
	form := url.Values{"csrf_token": {csrfToken.FindString(page)}, "decision": {"decline"}}
	if approve {
		form.Set("decision", "approve")
	}
	_, err = v.load(http.MethodPost, link, form, http.StatusSeeOther)
	return wordsOf(page), err
}

func (v visit) load(method, link string, form url.Values, want int) (string, error) {
	r, err := http.NewRequest(method, link, strings.NewReader(form.Encode()))
	if err != nil {
		return "", err
	}
	maps.Copy(r.Header, v.Header)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	res, err := v.client.Do(r)
	if err != nil {
		return "", err
	}
	defer res.Body.Close()
	page, _ := io.ReadAll(res.Body) // it is in memory
	if res.StatusCode != want {
		return "", fmt.Errorf("%s %s answered %s: %s", method, r.URL.Path, res.Status, wordsOf(string(page)))
	}
	return string(page), nil
}
