package result

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/tool"
)

func TestRefusals(t *testing.T) {
	f := newFixture(t, "POST", recordSchema)
	for want, r := range map[string]*tool.Reply{
		"(404 Not Found): No issue 42.":                         reply(404, "application/problem+json", `{"title":"Not Found","detail":"No issue 42."}`),
		"(422 Unprocessable Entity): title: is required.":       reply(422, jsonType, `{"errors":{"title":["is required"]}}`),
		"(403 Forbidden): needs issues:write.":                  reply(403, "text/plain", "needs issues:write\n"),
		"(403 Forbidden).":                                      reply(403, "text/plain", "Forbidden\n"),
		"(400 Bad Request).":                                    reply(400, "image/png", png),
		"(404 Not Found): it answered with an HTML page.":       reply(404, "text/html", "<html>Oops"),
		"(429 Too Many Requests). Retry-After: 30 seconds.":     reply(429, "", "", "Retry-After", "30"),
		"(400 Bad Request): " + strings.Repeat("é", 998) + "….": reply(400, "text/plain", strings.Repeat("é", 1<<20)),
	} {
		got := f.call(t, r, "")
		if got.Outcome != Refused || got.Blocks[0].Text != "The API refused the call "+want || got.Log != nil {
			t.Errorf("got %v %q (log %v), want %q", got.Outcome, got.all(), got.Log, want)
		}
	}
}

func TestAnInner401IsLoggedWithTheFix(t *testing.T) {
	got := newFixture(t, "GET", "").call(t, reply(401, "", ""), "")
	got.want(t, Refused, "401", "!caller.")
	got.wantLog(t, "set-up fault", "caller.FromContext", "caller.Forward", "Config.Delegate")
}

func TestA5xxBodyIsOnlyLogged(t *testing.T) {
	r := reply(503, "text/plain", "pq: secret\n"+strings.Repeat("x", 1<<20), "Retry-After", "9")
	newFixture(t, "GET", "").call(t, r, "").want(t, Failed, "503", "9 seconds", "!secret", "!applied")
	got := newFixture(t, "PUT", "").call(t, r, "")
	got.want(t, Unknown, "503", "!secret", "may have been applied")
	got.wantLog(t, `pq: secret\n`)
	if len(got.Log.Error()) > 2100 {
		t.Errorf("logged %d bytes", len(got.Log.Error()))
	}
}

func TestRedirects(t *testing.T) {
	r := reply(303, "text/html", "secret", "Location", "/login")
	newFixture(t, "GET", "").call(t, r, "").want(t, Failed, "never followed", "/login", "!secret")
	newFixture(t, "POST", "").call(t, r, "").want(t, Unknown, "never followed", "may have been applied")
}

func TestFailures(t *testing.T) {
	read, write := newFixture(t, "GET", recordSchema), newFixture(t, "POST", recordSchema)
	for _, failure := range []Failure{TimedOut, Cancelled, FuncError} {
		read.check(t, read.Failed(failure)).want(t, Failed, "!applied")
		write.check(t, write.Failed(failure)).want(t, Unknown, "may have been applied", "check before repeating")
	}
}

func TestCheckStatus(t *testing.T) {
	err := checkStatus(ok(`{}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range []*tool.Reply{reply(404, "", "no issue"), reply(500, "", "secret"), reply(302, "", "")} {
		err := checkStatus(r)
		want := newFixture(t, "GET", "").call(t, r, "").Blocks[0].Text
		if visible, _ := errors.AsType[*tool.VisibleError](err); visible == nil || visible.Status != r.Status || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFuncFailed(t *testing.T) {
	f := newFixture(t, "POST", "")
	failed := func(err error) shaped { return f.check(t, f.FuncFailed(err)) }
	refusal := checkStatus(reply(404, "", "no issue"))
	crash := checkStatus(reply(500, "", "secret"))

	failed(&tool.VisibleError{Message: "no issue 42"}).want(t, Refused, "no issue 42")
	failed(fmt.Errorf("secret: %w", refusal)).want(t, Refused, "no issue", "!secret")
	for _, err := range []error{errors.New("secret"), crash, &tool.VisibleError{Message: "could not close", Err: crash}} {
		got := failed(err)
		got.want(t, Unknown, "may have been applied", "!secret")
		got.wantLog(t, "secret")
	}
}

func TestATimeOutStatusLeavesAWriteUnknown(t *testing.T) {
	write := newFixture(t, "POST", "")
	for _, status := range []int{408, 499} {
		write.call(t, reply(status, "", "timeout"), "").want(t, Unknown, "may have been applied")
		err := checkStatus(reply(status, "", ""))
		write.check(t, write.FuncFailed(err)).want(t, Unknown, "may have been applied")
	}
}

func TestARefusalDoesNotRepeatWhatARewriteRedacts(t *testing.T) {
	f := newFixture(t, "PUT", "", rewriting(func(json.RawMessage) (json.RawMessage, error) { return []byte(`{}`), nil }))
	for _, body := range []string{
		`{"id":1,"title":"secret","description":"secret"}`,
		`[{"name":"secret","location":"secret"}]`,
		`{"message":"Exists","details":{"existing":{"ssn":"secret"}}}`,
	} {
		f.call(t, reply(409, jsonType, body), "").want(t, Refused, "!secret")
	}
	f.call(t, reply(409, "application/problem+json", `{"title":"Stale","current":"secret"}`), "").want(t, Refused, "Stale", "!secret")
}

func checkStatus(r *tool.Reply) error {
	return (&Shaper{tool: &tool.Tool{}}).CheckStatus(context.Background(), r)
}
