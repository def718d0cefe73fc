package result

import (
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/jsontree"
)

const png = "\x89PNG\r\n\x1a\nrest"

func TestText(t *testing.T) {
	f := newFixture(t, "GET", "", returning("text/csv", "text/html"), capped(20))
	for _, c := range [][3]string{
		{"text/csv", "\uFEFFa,é\r\n", "a,é\r\n"},
		{"text/csv; charset=windows-1252", "a,\x80\n", "a,€\n"},
		{"text/plain", `{"a": 1}`, `{"a": 1}`},
		{"text/html", "<html>", "<html>"},
		{"application/xml", "<a/>", "<a/>"},
		{"", "[info] hello", "[info] hello"},
	} {
		if got := f.call(t, reply(200, c[0], c[1]), ""); got.all() != "\n"+c[2] {
			t.Errorf("%s: got %q", c[0], got.all())
		}
	}
	f.call(t, reply(200, "text/plain", "a\xffb"), "").want(t, OK, "a\uFFFDb", "U+FFFD")
	for _, log := range []string{"[INFO] started", "[2026-03-01] started", "{name} was here"} {
		newFixture(t, "GET", "").call(t, reply(200, "", log), "").want(t, OK, log)
	}
	f.call(t, reply(200, "text/csv", ""), "").want(t, OK, "no content")

	csv := reply(200, "text/csv", "id,text\n1,\"two\nlines\"\n2,x\n", "Link", "<n>")
	got := f.call(t, csv, "")
	got.want(t, OK, "\nid,text\n\n", "1 of 3 lines", "nextOffset", "!Link")
	f.call(t, csv, got.from()).want(t, OK, "\n1,\"two\nlines\"\n2,x\n", "Link", "!nextOffset")
}

func TestBinaries(t *testing.T) {
	f := newFixture(t, "GET", "")
	for _, c := range []struct {
		contentType, body string
		kind              Kind
		mediaType         string
	}{
		{"image/png", png, Image, "image/png"},
		{"image/jpeg", png, Image, "image/png"},
		{"", png, Image, "image/png"},
		{"image/gif", "GIF89a", Image, "image/gif"},
		{"image/tiff", "II*\x00", Resource, "image/tiff"},
		{"Audio/MPEG; x=y", "ID3", Audio, "audio/mpeg"},
		{"application/pdf", strings.Repeat("x", MaxBinaryBytes), Resource, "application/pdf"},
	} {
		got := f.call(t, reply(200, c.contentType, c.body), "")
		if b := got.Blocks[0]; len(got.Blocks) != 1 || b.Kind != c.kind || b.MediaType != c.mediaType || string(b.Data) != c.body {
			t.Errorf("%s: got kind %d, %s", c.contentType, b.Kind, b.MediaType)
		}
	}
	large := reply(200, "application/pdf", strings.Repeat("x", MaxBinaryBytes+1))
	f.call(t, large, "").want(t, Failed, "5 MiB")
	newFixture(t, "POST", "").call(t, large, "").want(t, OK, "5 MiB", "succeeded")
}

func TestOtherMediaKeepToTheOutputSchema(t *testing.T) {
	f := newFixture(t, "GET", recordSchema, returning("text/csv", "image/png"))
	f.call(t, reply(200, "text/csv", "a,b\n"), "").want(t, OK, `"_reply":"a,b\n"`)
	if got := f.call(t, reply(200, "image/png", png), ""); got.Blocks[0].Kind != Image {
		t.Errorf("got %+v", got.Blocks)
	}

}

func TestHTMLSuggestsALoginPage(t *testing.T) {
	const html = "<!DOCTYPE html><title>Sign in</title>"
	for _, contentType := range []string{"text/html; charset=utf-8", "", jsonType} {
		newFixture(t, "GET", listSchema, returning("*/*")).call(t, reply(200, contentType, html), "").want(t, Failed, "login page", "Sign in")
		// A catch-all page answers 200 without applying anything.
		newFixture(t, "POST", "").call(t, reply(200, contentType, html), "").want(t, Unknown, "catch-all", "check before repeating")
	}
}

func TestEmptyReplies(t *testing.T) {
	newFixture(t, "GET", recordSchema, noContent).call(t, reply(204, "", ""), "").want(t, OK, "succeeded (204 No Content)")
	newFixture(t, "HEAD", "").call(t, ok("", "ETag", "7"), "").want(t, OK, `"ETag":"7"`)
	newFixture(t, "GET", recordSchema).call(t, reply(304, "", ""), "").want(t, OK, "Not modified")
	for _, status := range []int{200, 204} {
		empty := reply(status, jsonType, "", "Location", "/issues/7")
		newFixture(t, "GET", recordSchema).call(t, empty, "").want(t, Failed, "no content")
		newFixture(t, "POST", recordSchema).call(t, empty, "").want(t, OK, "succeeded", "/issues/7")
	}
}

func TestAnUnusableBodyFailsOnlyARead(t *testing.T) {
	read, write := newFixture(t, "GET", recordSchema), newFixture(t, "POST", recordSchema)
	for _, c := range []struct{ contentType, body, want string }{
		{jsonType, `{"id":`, "not valid JSON"},
		{"text/plain", `{"id":1,}`, "not valid JSON"},
		{"", `[1,`, "not valid JSON"},
		{jsonType, strings.Repeat("[", 1<<20), "levels deep"},
	} {
		r := reply(200, c.contentType, c.body)
		read.call(t, r, "").want(t, Failed, c.want)
		write.call(t, r, "").want(t, OK, c.want, "succeeded", "do not repeat")
	}
}

// FuzzShape relies on the fixture's checks, and on a 2xx failing a write only with a body of another kind.
func FuzzShape(f *testing.F) {
	for i, body := range []string{
		``, `null`, `{}`, `{"_info":1}`, records(40, "é"), "a,\"b\n\xff", png, "\xff\xfe[\x00]\x00", `{"id":1.5,"title":["x"]}`,
		`{"items":` + records(30, "x") + `, "others":` + records(20, "y") + `,"items":[1]}`,
	} {
		f.Add([]byte(body), uint8(i), uint8(i), "id")
		f.Add([]byte(body), uint8(0), uint8(0), "")
	}
	var fixtures []fixture
	for _, output := range []string{"", recordSchema, listSchema, pageSchema, `{"anyOf":[` + recordSchema + `,` + listSchema + `]}`} {
		fixtures = append(fixtures, newFixture(f, "GET", output, capped(300)), newFixture(f, "POST", output, capped(30)))
	}
	types := []string{jsonType, "", "text/plain", "text/csv", "image/png", jsonType + ";charset=shift_jis"}
	f.Fuzz(func(t *testing.T, body []byte, kind, offset uint8, path string) {
		from := cursor{args: fixtures[0].markArguments(nil), spread: spread(offset % 3), list: int(offset % 2)}
		from.index, from.shown, from.part = int(offset/8), markOf(0), int(offset/64)
		token := from.token()
		if offset == 0 {
			token = ""
		}
		args := fmt.Sprintf(`{"offset":%q,"fields":[%s]}`, token, jsontree.AppendString(nil, path))
		for _, fixture := range fixtures {
			r := reply(200, types[int(kind)%len(types)], string(body))
			if got := fixture.call(t, r, args); !fixture.read && got.IsError && !strings.Contains(got.all(), "catch-all") {
				t.Fatalf("a write failed: %s", got.all())
			}
			r.Status = 400
			fixture.call(t, r, args).want(t, Refused, "400")
		}
	})
}
