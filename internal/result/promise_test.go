package result

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

func promised(t *tool.Tool) { t.OnlyDeclared = true }

func promising(t *testing.T, method, output string, changes ...func(*tool.Tool)) fixture {
	f := newFixture(t, method, output, append(changes, promised)...)
	f.logger = slog.New(slog.DiscardHandler)
	return f
}

func TestUndeclaredMembersAreLeftOutOnEveryPath(t *testing.T) {
	const feed = `{"id":1,"password":"hunter2"}`
	for _, output := range []string{recordSchema, listSchema, pageSchema, `{"type":"object","additionalProperties":` + recordSchema + `}`} {
		for _, r := range []*tool.Reply{
			ok(`[` + feed + `]`), ok(`{"items":[` + feed + `]}`), ok(`{"items":` + feed + `}`), ok(`{"title":` + feed + `}`),
			ok(`{"next":[[` + feed + `]]}`), ok(`{"id":"drift","x":` + feed + `}`),
			ok(`{"x":` + feed + "}\n" + `{"x":` + feed + `,"error":"full"}`),
			reply(200, "application/x-ndjson", `{"x":`+feed+"}\n"+feed[:len(feed)-1]),
			reply(200, "text/event-stream", `data: {"x":`+feed+"}\n\ndata: password=hunter2\n\n"),
			ok(fmt.Sprintf("%q", feed)), reply(200, "text/html", feed[:len(feed)-1]),
			reply(200, "text/csv", "id,password\n1,hunter2"), reply(200, "application/xml", "<password>hunter2</password>"),
			reply(409, jsonType, feed), reply(409, jsonType, `{"error":"exists","feed":`+feed+`}`),
			reply(409, "application/xml", "<password>hunter2</password>"),
		} {
			for _, method := range []string{"GET", "POST"} {
				for _, args := range []string{"", `{"fields":["password","x.password","items.password"]}`} {
					got := promising(t, method, output).call(t, r, args)
					if strings.Contains(got.all(), "hunter2") {
						t.Errorf("%s %.40s, given %s: %s", method, output, r.Body, got.all())
					}
				}
			}
		}
	}
}

func TestWhatAPromiseKeeps(t *testing.T) {
	var wide []string
	for i := range 400 {
		wide = append(wide, fmt.Sprintf(`"member%d":%s`, i, recordSchema))
	}
	object := func(members string) string { return `{"type":"object","properties":{` + members + `}}` }
	for _, c := range []struct{ output, body, want string }{
		{recordSchema, `{"a":1,"\u0069d":1,"b":2,"title":"t","c":3}`, `{"\u0069d":1,"title":"t"}`},
		{listSchema, `{"id":1,"a":2}`, `"_reply":{"id":1}`},
		{object(`"raw":{},"map":{"type":"object"}`), `{"raw":[{"a":1}],"map":{"b":{"c":2}},"x":1}`, `{"raw":[{"a":1}],"map":{"b":{"c":2}}}`},
		{object(`"up":{"$ref":"#"}`), `{"up":{"up":{"up":{"up":null,"x":1}}}}`, `{"up":{"up":{"up":{"up":null}}}}`},
		{object(strings.Join(wide, ",")), `{"member399":{"id":1,"x":1}}`, `{"member399":{"id":1}}`},
		{`{"oneOf":[` + recordSchema + `,` + pageSchema + `]}`, `{"id":1,"next":"n","x":1}`, `{"id":1,"next":"n"}`},
		{recordSchema, `{"error":"no such feed","x":1}`, `reports an error: "no such feed"`},
	} {
		promising(t, "GET", c.output).call(t, ok(c.body), "").want(t, OK, c.want)
	}
	f := promising(t, "POST", recordSchema)
	f.call(t, reply(422, jsonType, `{"title":["is required"],"url":["is taken"]}`), "").want(t, Refused, "is required", "is taken")
	f.call(t, reply(429, jsonType, `{"error":"quota","limit":5}`), "").want(t, Refused, "limit=5")
	f.call(t, reply(200, "text/plain", "Down for maintenance"), "").want(t, Unknown, "Down for maintenance")
}

func TestTheLogNamesWhatWasLeftOutOnce(t *testing.T) {
	var log bytes.Buffer
	output := `{"type":"object","additionalProperties":` + recordSchema + `}`
	s := New(declare(t, "GET", output, promised), schema.NewCleaner(), Settings{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	for range 2 {
		s.Shape(t.Context(), ok(`{"ann":{"id":1,"password":"hunter2"},"bob":{"password":"","url":""}}`), nil, nil)
	}
	if got := log.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, `members="*.password, *.url"`) {
		t.Errorf("the log is %s", got)
	}
}

func TestAPromiseThatIsKeptAllocatesNothing(t *testing.T) {
	r := ok(records(50, "x"))
	allocations := func(f fixture) float64 {
		return testing.AllocsPerRun(20, func() { f.Shape(context.Background(), r, nil, nil) })
	}
	if with, without := allocations(promising(t, "GET", listSchema)), allocations(newFixture(t, "GET", listSchema)); with != without {
		t.Errorf("%v allocations, against %v", with, without)
	}
}

func TestARewriteGetsEachLine(t *testing.T) {
	f := newFixture(t, "GET", "", func(t *tool.Tool) {
		t.Rewrite = func(_ context.Context, line json.RawMessage) (json.RawMessage, error) {
			var r record
			if err := json.Unmarshal(line, &r); err != nil {
				return nil, err
			}
			return json.Marshal(r)
		}
	})
	f.call(t, ok(`{"id":1,"x":1}{"id":2}`), "").want(t, OK, `[{"ID":1},{"ID":2}]`)
	f.call(t, ok(`{"id":1}{"id":"secret"}`), "").want(t, Failed, "!secret")
}
