package result

import (
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/tool"
)

func TestJSONLinesAreAListWhateverTheirLabel(t *testing.T) {
	for _, label := range []string{"", jsonType, "text/plain", "application/x-ndjson", "application/vnd.acme", "application/octet-stream"} {
		for _, body := range []string{
			"{\"a\":1}\n{\"a\":2}\n", "\uFEFF{\"a\":1}\r\n\r\n{\"a\":2}", `{"a":1}{"a":2}`, "\x1e{\"a\":1}\n\x1e{\n \"a\": 2\n}\n",
		} {
			newFixture(t, "GET", "").call(t, reply(200, label, body), "").want(t, OK, `{"result":[{"a":1},{"a":2}]}`)
		}
	}
	f := newFixture(t, "GET", listSchema)
	f.call(t, reply(200, "application/jsonl", `{"id":1}`), "").want(t, OK, `{"result":[{"id":1}]}`)
	f.call(t, reply(200, "application/jsonl", ""), "").want(t, OK, `{"result":[]}`)
	f.call(t, ok("{\"id\":1}\n{\"id\":2}\nout of memory"), "").want(t, OK, `{"id":2}]`, `not JSON: "out of memory"`)
	newFixture(t, "GET", "").call(t, reply(200, "text/plain", "[1] a\n[2] b"), "").want(t, OK, "\n[1] a\n[2] b")
}

func TestEvents(t *testing.T) {
	body := ": hello\r\nevent: tick\r\nid: 7\r\ndata: {\"a\":\r\ndata: 1}\r\n\r\nretry: 5\n\ndata:two\rdata: lines\r\rdata: 3"
	newFixture(t, "GET", "", returning("text/event-stream")).call(t, reply(200, "text/event-stream", body), "").
		want(t, OK, `{"result":[{"event":"tick","id":"7","data":{"a":1}},{"data":"two\nlines"},{"data":"3"}]}`)
}

func TestAWriteWhoseStreamEndsWithAnErrorIsNoSuccess(t *testing.T) {
	progress := strings.Repeat(`{"status":"fetching"}`+"\r\n", 500)
	for _, r := range []*tool.Reply{
		ok(progress + `{"errorDetail":{"message":"disk is full"},"error":"disk is full"}`),
		ok(progress + `{"type":"ERROR","object":{"kind":"Status","message":"disk is full"}}`),
		ok(progress + `{"error":{"code":13,"message":"disk is full"}}`),
		ok(progress + "disk is full\n"),
		ok("{}\ndisk is full\n"),
		reply(200, "text/event-stream", "data: 1\n\nevent: error\ndata: disk is full\n\ndata: [DONE]\n\n"),
	} {
		newFixture(t, "POST", "", capped(2000)).call(t, r, "").want(t, Unknown, "disk is full", "!succe")
		promising(t, "POST", recordSchema, capped(2000)).call(t, r, "").want(t, Unknown, "disk is full", "!succe")
		newFixture(t, "GET", "", capped(2000)).call(t, r, "").want(t, OK, "disk is full")
	}
	newFixture(t, "POST", recordSchema, capped(2000)).call(t, ok(progress+`{"status":"done","error":null}`), "").
		want(t, OK, `"done"`, "of 501 items are left out", "!succe")
}

func TestDeclaredHeadersAndStatuses(t *testing.T) {
	declares := func(t *tool.Tool) {
		t.Output.Headers = []string{"next-cursor", "X-Job", "Content-Length"}
		t.Output.Statuses = map[int]string{200: "It exists", 201: "Created", 304: "Already running", 409: "Paused", 404: "Not found"}
	}
	headers := []string{"Next-Cursor", "c2", "X-Job", "/jobs/1", "Content-Length", "99", "X-Other", "other"}
	read, long := newFixture(t, "GET", listSchema, declares, capped(1000)), ok(records(100, "x"), headers...)
	read.call(t, long, "").want(t, OK, "/jobs/1", "!c2", "!Content-Length", "!other")
	read.last(t, long).want(t, OK, `"next-cursor":"c2"`)
	read.call(t, reply(206, jsonType, "[]", "Content-Range", "items 0-0/9"), "").want(t, OK, "partial", "0-0/9")
	newFixture(t, "HEAD", "", declares).call(t, ok("", headers...), "").want(t, OK, `"Content-Length":"99"`, "/jobs/1")

	write := newFixture(t, "POST", recordSchema, declares)
	write.call(t, reply(304, "", ""), "").want(t, OK, "Nothing was changed", "Already running", "!may have")
	write.call(t, reply(409, "", ""), "").want(t, Refused, "Paused")
	write.call(t, reply(404, "", ""), "").want(t, Refused, "!describes")
	write.call(t, ok(`{"id":1}`), "").want(t, OK, "It exists")
}

func TestEmptyFilesAndVendorsText(t *testing.T) {
	const vendors = "application/vnd.acme.raw"
	for _, label := range []string{"", "text/plain", jsonType, "image/png"} {
		newFixture(t, "GET", "", returning("application/octet-stream")).call(t, reply(200, label, ""), "").want(t, OK, "empty")
	}
	log := newFixture(t, "GET", `{"type":"string"}`, returning("text/plain"))
	log.call(t, reply(200, "text/plain", ""), "").want(t, OK, "empty")

	f := newFixture(t, "GET", "", returning(vendors))
	f.call(t, reply(200, vendors, "\x1b[1mhéllo\n"), "").want(t, OK, "héllo")
	frames := "\x01\x00\x00\x00\x00\x00\x00\x04out\n\x02\x00\x00\x00\x00\x00\x00\x90err"
	f.call(t, reply(200, "application/vnd.docker.multiplexed-stream", frames), "").want(t, OK, "\nout\nerr")
	for _, data := range []string{"a\x00b", "a\xffb"} {
		if got := f.call(t, reply(200, vendors, data), ""); got.Blocks[0].Kind != Resource {
			t.Errorf("%q: %s", data, fmt.Sprint(got.Blocks))
		}
	}
}

func TestEventsThatSwellAsAListAreRefused(t *testing.T) {
	swelling := strings.Repeat("data: "+strings.Repeat("\x01", 1<<10)+"\n\n", MaxReplyBytes/6>>10+1)
	newFixture(t, "GET", "").call(t, reply(200, "text/event-stream", swelling), "").want(t, Failed, "larger than 32 MiB")
}

func TestQuotedWordsKeepWithinTheCap(t *testing.T) {
	described := func(t *tool.Tool) { t.Output.Statuses = map[int]string{304: strings.Repeat(`"`, 300)} }
	f := newFixture(t, "POST", "", capped(1000), described)
	f.call(t, reply(304, "", ""), "").want(t, OK, "Nothing was changed")
	open := reply(200, "application/x-ndjson", `{"error":"disk is full`+strings.Repeat("!", 3000)+`"}`+"\n")
	open.Ending = tool.StillOpen
	f.call(t, open, "").want(t, Unknown, "disk is full", "still open")
}
