package account_test

import (
	"bytes"
	"encoding/json"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/portico/portico/account"
)

// compact returns settings without the spacing that JSON ignores.
func compact(settings string) string {
	var b bytes.Buffer
	if json.Compact(&b, []byte(settings)) != nil {
		return strings.TrimSpace(settings)
	}
	return b.String()
}

// The tests with real agents follow the manual, so this holds the page to what they ran.
func TestThePageAndTheManualGiveTheSameSettings(t *testing.T) {
	manual := strings.NewReplacer("\r\n", "\n", "https://tracker.example.com", origin).
		Replace(string(must(os.ReadFile("../docs/clients.md"))))
	_, manual, _ = strings.Cut(manual, "\n## Settings\n")
	manual, _, _ = strings.Cut(manual, "\n## ")
	sections := strings.Split(manual, "\n### ")[1:]

	b := newHost(t, func(c *account.Config) { c.Name = "Tracker" }).browser("user-1")
	setups := map[string]account.Setup{}
	for _, setup := range b.overview().Setups {
		setups[setup.Client] = setup
	}
	check(t, "clients on the page", len(setups), len(sections))

	page := b.create(b.open(), "name=CI&scope=all&days=7")
	withKey := map[string]bool{}
	pre := regexp.MustCompile(`(?s)<pre[^>]*>(.*?)</pre>`)
	for _, block := range pre.FindAllStringSubmatch(page.Body.String(), -1) {
		text := html.UnescapeString(markup.ReplaceAllString(block[1], ""))
		withKey[compact(strings.ReplaceAll(text, page.newKey(), "YOUR_KEY"))] = true
	}

	for _, section := range sections {
		client, _, _ := strings.Cut(section, "\n")
		blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(section, -1)
		check(t, client+" by OAuth", compact(blocks[0][1]), compact(setups[client].Text))
		check(t, client+" names the file", strings.Contains(section, setups[client].File), true)
		for _, block := range blocks[1:] {
			check(t, "the page has "+block[1], withKey[compact(block[1])], true)
		}
	}
}
