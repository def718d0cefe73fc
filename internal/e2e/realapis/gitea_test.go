//go:build linux

package realapis

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/portico/portico/internal/e2e/daemon"
)

// repo starts the arguments of a call about the one repository.
const repo = `{"owner": "` + daemon.GiteaUser + `", "repo": "demo"`

func TestGitea(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts Gitea")
	}
	t.Parallel()
	s := serve(t, daemon.NewGitea(t), "/swagger.v1.json", "/api/v1")
	created := s.call("createCurrentUserRepo",
		`{"requestBody": {"name": "demo", "auto_init": true, "default_branch": "main"}}`)
	known := map[string]any{
		"owner": at(created.data, "owner.login"), "repo": at(created.data, "name"),
		"repositories/{id}": at(created.data, "id"),
	}
	writeFiles(s, known)
	mergePullRequest(s, known)
	pageThroughIssues(s)
	uploadAttachment(s, known)
	readByPost(s)
	furnishGitea(s, known)

	(&survey{
		served: s, known: known, atLeast: 190,
		listOf: func(prefix string) string { return prefix },
		extra:  func(string) object { return nil },
	}).run()
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func writeFiles(s *served, known map[string]any) {
	const onMain, onBranch = "# Café\n\nIn a folder.\n", "On a branch.\n"
	file := s.call("repoCreateFile", repo+`, "filepath": "docs/a.md", "requestBody": {"content": %q}}`, encoded(onMain))
	expect(s.t, "the file's path", at(file.data, "content.path"), "docs/a.md")
	s.call("repoCreateBranch", repo+`, "requestBody": {"new_branch_name": "feature/x"}}`)
	s.call("repoCreateFile", repo+`, "filepath": "docs/b c.md", "requestBody": {"content": %q, "branch": "feature/x"}}`,
		encoded(onBranch))
	branch := s.call("repoGetBranch", repo+`, "branch": "feature/x"}`)
	expect(s.t, "the branch", at(branch.data, "name"), "feature/x")

	expect(s.t, "the raw file", s.call("repoGetRawFile", repo+`, "filepath": "docs/a.md"}`).texts[0], onMain)
	expect(s.t, "the raw file on the branch",
		s.call("repoGetRawFile", repo+`, "filepath": "docs/b c.md", "ref": "feature/x"}`).texts[0], onBranch)
	expect(s.t, "the raw file under its branch",
		s.call("repoGetRawFile", repo+`, "filepath": "feature/x/docs/b c.md"}`).texts[0], onBranch)

	known["filepath"], known["sha"] = at(file.data, "content.path"), at(file.data, "commit.sha")
	known["blobs/{sha}"] = at(file.data, "content.sha")
	known["branch"], known["ref"] = at(branch.data, "name"), at(branch.data, "name")
	known["refs/{ref}"] = "heads/" + written(known["branch"])
	known["archive"] = written(known["sha"]) + ".zip"
}

func mergePullRequest(s *served, known map[string]any) {
	pull := s.call("repoCreatePullRequest",
		repo+`, "requestBody": {"title": "Add b", "head": "feature/x", "base": "main"}}`)
	number := at(pull.data, "number")
	s.call("repoCreatePullReview", repo+`, "index": %v, "requestBody": {"event": "COMMENT", "body": "Fine."}}`, number)
	// Gitea refuses a merge until it has looked for conflicts.
	daemon.Eventually(s.t, "the pull request is merged", func() bool {
		merge := s.try("repoMergePullRequest", s.arguments(repo+`, "index": %v, "requestBody": {"Do": "merge"}}`,
			number))
		if merge.failed && !strings.Contains(merge.text(), "try again later") {
			s.t.Fatal(merge.text())
		}
		return !merge.failed
	})
	merged := s.call("repoGetPullRequest", repo+`, "index": %v}`, number)
	expect(s.t, "merged", at(merged.data, "merged"), true)
	expect(s.t, "the file on main", at(s.get("/api/v1/repos/tester/demo/contents/docs/b%20c.md"), "name"), "b c.md")

	known["pulls/{index}"], known["base"], known["head"] = number, at(pull.data, "base.ref"), at(pull.data, "head.ref")
	known["basehead"] = written(known["sha"]) + "..." + written(known["head"])
	known["commits/{sha}"] = at(merged.data, "merge_commit_sha")
}

var nextLink = regexp.MustCompile(`<([^>]*)>; rel="next"`)

// pageThroughIssues goes by what the results say alone: nextOffset within a page, and then the Link header.
func pageThroughIssues(s *served) {
	const issues = 300
	// In a repository with no commits, Gitea runs no git for a new issue.
	const backlog = `{"owner": "` + daemon.GiteaUser + `", "repo": "backlog"`
	s.call("createCurrentUserRepo", `{"requestBody": {"name": "backlog"}}`)
	for i := range issues {
		s.call("issueCreateIssue", backlog+`, "requestBody": {"title": "Issue %d"}}`, i)
	}
	seen, cuts := map[any]int{}, 0
	arguments := s.arguments(backlog + `, "limit": 50}`)
	for {
		page := s.try("issueListIssues", arguments)
		if page.failed {
			s.t.Fatal(page.text())
		}
		for _, issue := range page.data.([]any) {
			seen[at(issue, "title")]++
		}
		if offset := at(page.info, "nextOffset"); offset != nil {
			arguments["offset"] = offset
			cuts++
			continue
		}
		link := nextLink.FindStringSubmatch(written(at(page.info, "headers.Link")))
		if link == nil {
			break
		}
		next, err := url.Parse(link[1])
		check(s.t, err)
		arguments["page"] = next.Query().Get("page")
		delete(arguments, "offset")
	}
	expect(s.t, "issues seen", len(seen), issues)
	expect(s.t, "some page was cut", cuts > 0, true)
	for title, times := range seen {
		expect(s.t, written(title), times, 1)
	}
}

func uploadAttachment(s *served, known map[string]any) {
	const content = "\x00\xff\r\n--not a boundary\r\n"
	issue := s.call("issueCreateIssue", repo+`, "requestBody": {"title": "With a file"}}`)
	known["index"] = at(issue.data, "number")
	attached := s.call("issueCreateIssueAttachment",
		repo+`, "index": %v, "requestBody": {"attachment": {"name": "dump.zip", "base64": %q}}}`,
		known["index"], encoded(content))
	expect(s.t, "the attachment's name", at(attached.data, "name"), "dump.zip")
	stored, err := s.direct("GET", "/attachments/"+written(at(attached.data, "uuid")))
	check(s.t, err)
	expect(s.t, "the attachment", string(stored.body), content)
}

// readByPost makes the reads that lint found among the POSTs.
func readByPost(s *served) {
	const rendered = `<p dir="auto"><em>a</em></p>` + "\n"
	expect(s.t, "Markdown in JSON", s.call("renderMarkdown", `{"requestBody": {"Text": "*a*"}}`).texts[0], rendered)
	expect(s.t, "Markdown as text", s.call("renderMarkdownRaw", `{"requestBody": "*a*"}`).texts[0], rendered)
	expect(s.t, "markup", s.call("renderMarkup", `{"requestBody": {"Text": "*a*", "Mode": "markdown"}}`).texts[0],
		rendered)
	files := s.call("repoGetFileContentsPost", repo+`, "requestBody": {"files": ["docs/a.md"]}}`)
	expect(s.t, "the file", at(files.data, "0.path"), "docs/a.md")
}

// furnishGitea adds one record of many kinds, so that more reads have something to find.
func furnishGitea(s *served, known map[string]any) {
	known["org"] = at(s.call("orgCreate", `{"requestBody": {"username": "acme"}}`).data, "name")
	team := s.call("orgCreateTeam",
		`{"org": "acme", "requestBody": {"name": "crew", "permission": "read", "units": ["repo.code"]}}`)
	known["teams/{id}"], known["team"] = at(team.data, "id"), at(team.data, "name")
	s.call("orgAddTeamMember", `{"id": %v, "username": %q}`, known["teams/{id}"], known["owner"])
	for _, name := range []string{"username", "user", "collaborator", "target"} {
		known[name] = known["owner"]
	}
	s.call("orgCreateLabel", `{"org": "acme", "requestBody": {"name": "bug", "color": "#aa0000"}}`)
	s.call("issueCreateLabel", repo+`, "requestBody": {"name": "bug", "color": "#aa0000"}}`)
	s.call("issueCreateMilestone", repo+`, "requestBody": {"title": "First"}}`)
	comment := s.call("issueCreateComment", repo+`, "index": %v, "requestBody": {"body": "A comment."}}`,
		known["index"])
	known["comments/{id}"] = at(comment.data, "id")
	tag := s.call("repoCreateTag", repo+`, "requestBody": {"tag_name": "release/v1.2.0", "message": "First"}}`)
	known["tag"], known["tags/{sha}"] = at(tag.data, "name"), at(tag.data, "id")
	release := s.call("repoCreateRelease", repo+`, "requestBody": {"tag_name": %q, "name": "First"}}`, known["tag"])
	const file = `"requestBody": {"attachment": {"name": "a.txt", "base64": "YQ=="}}}`
	s.call("repoCreateReleaseAttachment", repo+`, "id": %v, `+file, at(release.data, "id"))
	s.call("issueCreateIssueCommentAttachment", repo+`, "id": %v, `+file, known["comments/{id}"])
	s.call("repoCreateTagProtection", repo+`, "requestBody": {"name_pattern": "v*", "whitelist_usernames": [%q]}}`,
		known["owner"])
	rule := s.call("repoCreateBranchProtection", repo+`, "requestBody": {"rule_name": "stable/*"}}`)
	known["branch_protections/{name}"] = at(rule.data, "rule_name")
	page := s.call("repoCreateWikiPage", repo+`, "requestBody": {"title": "Home", "content_base64": %q}}`,
		encoded("Hello"))
	known["pageName"] = at(page.data, "sub_url")
	s.call("createRepoVariable", repo+`, "variablename": "COLOUR", "requestBody": {"value": "red"}}`)
	s.call("createOrgVariable", `{"org": "acme", "variablename": "COLOUR", "requestBody": {"value": "red"}}`)
	s.call("createUserVariable", `{"variablename": "COLOUR", "requestBody": {"value": "red"}}`)
	known["q"], known["body"] = known["repo"], `{"files": ["`+written(known["filepath"])+`"]}`
	known["user-id"] = at(comment.data, "user.id")
}
