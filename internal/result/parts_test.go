package result

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/tool"
)

// A story is a document whose every string has a name that occurs nowhere else, so that parts can be put together
// with no knowledge of how they were cut.
type story struct {
	texts map[string]string // as they are written in JSON
	form  string            // the document, with each name in place of its text
}

func drawStory(t *rapid.T) story {
	s := story{texts: map[string]string{}}
	letters := rapid.SampledFrom([]string{"x", "é語", "😀", `\"\\`, `\ud83d\ude00\n`, "],"}).Draw(t, "letters")
	var object func(depth int) string
	member := func(depth int) string {
		name := fmt.Sprintf("k%d", len(s.texts))
		s.texts[name] = ""
		switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
		case kind == 0 && depth < 3:
			return fmt.Sprintf(`"%s":%s`, name, object(depth+1))
		case kind == 1 && depth < 3:
			var items []string
			for range rapid.IntRange(0, 4).Draw(t, "items") {
				items = append(items, object(depth+1))
			}
			return fmt.Sprintf(`"%s":[%s]`, name, strings.Join(items, ","))
		}
		for i := range rapid.SampledFrom([]int{1, 1, 5, 40, 200}).Draw(t, "words") {
			s.texts[name] += fmt.Sprint(i, letters)
		}
		return fmt.Sprintf(`"%s":"<%[1]s>"`, name)
	}
	object = func(depth int) string {
		members := []string{fmt.Sprintf(`"id":%d`, len(s.texts))}[:rapid.IntRange(0, 1).Draw(t, "id")]
		for range rapid.IntRange(1, 4).Draw(t, "members") {
			members = append(members, member(depth))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	if s.form = object(0); rapid.Bool().Draw(t, "list") {
		s.form = "[" + s.form + "," + object(1) + "," + object(1) + "]"
	}
	maps.DeleteFunc(s.texts, func(_, text string) bool { return text == "" })
	return s
}

func (s story) reply() *tool.Reply {
	var pairs []string
	for name, text := range s.texts {
		pairs = append(pairs, "<"+name+">", text)
	}
	return ok(strings.NewReplacer(pairs...).Replace(s.form), "Link", "<next>")
}

// eachText passes on every string in value, with its name.
func eachText(name string, value []byte, use func(name, text string)) {
	switch {
	case name == infoKey:
		return
	case value[0] == '"':
		use(name, string(value[1:len(value)-1]))
	case value[0] == '[':
		for item := range jsonscan.Items(value) {
			eachText(name, item, use)
		}
	case value[0] == '{':
		for name, member := range jsonscan.Members(value) {
			eachText(name, member, use)
		}
	}
}

// The parts of each string add up to that string, under a cap that changes from call to call. If the document is
// edited on the way, they add up to one of its versions, or the model is told. The fixture checks the cap.
func TestPartsNeverSkipOrRepeatTextSilently(t *testing.T) {
	seeded(t)
	cut, runs := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		cut += readStory(t, drawStory(t))
	})
	if cut < runs {
		t.Errorf("only %d strings were cut", cut)
	}
}

func readStory(t *rapid.T, s story) (cut int) {
	original, names := maps.Clone(s.texts), slices.Sorted(maps.Keys(s.texts))
	editAt := rapid.IntRange(-2, 4).Draw(t, "edit at")
	read := map[string][]string{}
	var got shaped
	lastRead := ""
	for calls := 0; calls == 0 || got.Info.NextOffset != ""; calls++ {
		if calls == editAt && len(names) > 0 {
			name := rapid.SampledFrom(names).Draw(t, "edited")
			if rapid.Bool().Draw(t, "at the cut") {
				name = cmp.Or(lastRead, name)
			}
			s.texts[name] = rapid.SampledFrom([]string{"new" + s.texts[name], s.texts[name] + "new", "new"}).Draw(t, "edit")
		}
		f := newFixture(t, "GET", "", capped(rapid.IntRange(1000, 1150).Draw(t, "cap")))
		got = f.call(t, s.reply(), got.from())
		edited := editAt > 0 && calls >= editAt
		if edited && (got.IsError || strings.Contains(got.all(), changedNote)) {
			return 0
		}
		got.want(t, OK, "!"+changedNote)
		if (got.Info.NextOffset == "") != (got.Info.Headers["Link"] != "") || calls > 2000 {
			t.Fatalf("call %d: %s", calls, got.all())
		}
		eachText("", got.Structured, func(name, text string) { read[name], lastRead = append(read[name], text), name })
	}
	for _, name := range names {
		// What lies outside the list that is cut comes whole with each result.
		parts := slices.Clone(read[name])
		isWhole := func(text string) bool { return text == original[name] || text == s.texts[name] }
		repeated := len(parts) > 0 && len(slices.DeleteFunc(parts, isWhole)) == 0
		if !repeated && !isWhole(strings.Join(read[name], "")) {
			t.Fatalf("%s is %q, but was read as %q", name, s.texts[name], read[name])
		}
		if !repeated {
			cut++
		}
	}
	return cut
}

func TestAnyValueCanBeReadInParts(t *testing.T) {
	numbers := map[int]int{}
	for i := range 2000 {
		numbers[i] = i
	}
	wide, _ := json.Marshal(numbers)
	for _, body := range []string{
		string(wide), `"` + strings.Repeat("1", 9000) + `"`, `{` + strings.Repeat(`"a":1,`, 2000) + `"a":1}`,
		`[[[` + strings.Repeat(`1,[],{},`, 2000) + `1]]]`,
	} {
		f, ones := newFixture(t, "GET", "", capped(1000)), 0
		for got, calls := (shaped{}), 0; calls == 0 || got.Info.NextOffset != ""; calls++ {
			got = f.call(t, ok(body), got.from())
			got.want(t, OK, "!"+changedNote)
			ones += strings.Count(string(got.Structured), "1") - strings.Count(string(got.Members[infoKey]), "1")
		}
		if want := strings.Count(body, "1"); ones != want {
			t.Errorf("%.20s: %d of %d digits were read", body, ones, want)
		}
	}
}

func TestALongStringThatChanges(t *testing.T) {
	f, text := newFixture(t, "GET", "", capped(1000)), strings.Repeat("word ", 1000)
	article := func(views int, text string) *tool.Reply {
		return ok(fmt.Sprintf(`{"views":%d,"content":%q}`, views, text))
	}
	next := f.call(t, article(9, text), "").from()
	f.call(t, article(9, text+"more"), next).want(t, OK, "from character", "!"+changedNote)
	f.call(t, article(10, text), next).want(t, OK, "from character", changedNote)
	f.call(t, article(9, "A "+text), next).want(t, Failed, "Start again")
}

func TestNotesHeadersAndEscapesStayWithinTheCap(t *testing.T) {
	link := "<" + strings.Repeat("n", 3000) + ">"
	f := newFixture(t, "GET", recordSchema, returning("text/plain"), capped(1000))
	f.call(t, ok(`{"id":1}`, "Link", link), "").want(t, OK, `"id":1`, "too long to show")
	f.call(t, reply(404, "", strings.Repeat("why ", 900), "Link", link), "").want(t, Refused, "why why")

	log, read := strings.Repeat("\"\x01\"\n", 1000), ""
	f = newFixture(t, "GET", `{"type":"string"}`, returning("text/plain"), capped(1000))
	for got, calls := (shaped{}), 0; calls == 0 || got.Info.NextOffset != ""; calls++ {
		got = f.call(t, reply(200, "text/plain", log), got.from())
		read += unquote(got.Members["_reply"])
	}
	if read != log {
		t.Errorf("read %d of %d bytes", len(read), len(log))
	}
}

func TestFieldsThatMatchNothing(t *testing.T) {
	f, page := newFixture(t, "GET", ""), `{"total":2,"entries":[{"id":1,"t":"a"},{"id":2,"t":"b"}]}`
	for _, c := range []struct {
		body, fields string
		outcome      Outcome
		want         string
	}{
		{page, `"id"`, OK, `{"_info":{"note":"fields was read as entries.id."},"entries":[{"id":1},{"id":2}]}`},
		{page, `"id","total"`, OK, `},"total":2,"entries":[{"id":1},{"id":2}]}`},
		{page, `"nope","entries.nope"`, Invalid, `The reply has the keys: total, entries.`},
		{`{"total":0,"entries":[]}`, `"id"`, OK, `"entries":[]`},
		{`{"data":{"items":[{"id":1,"t":2}]},"meta":{"n":1}}`, `"id"`, OK, `},"data":{"items":[{"id":1}]}}`},
		{`{"users":[{"id":1}],"teams":[{"id":2}]}`, `"id"`, Invalid, "It could mean users.id or teams.id."},
		{`{"id":1,"owner":{"name":"a"}}`, `"name"`, Invalid, "keys: id, owner"},
		{`[{"id":1}]`, `"name"`, Invalid, "keys: id"},
		{`[]`, `"name"`, OK, `{"result":[]}`},
	} {
		f.call(t, ok(c.body), `{"fields":[`+c.fields+`]}`).want(t, c.outcome, c.want)
	}
}
