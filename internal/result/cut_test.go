package result

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/portico/portico/internal/tool"
)

func TestALongListIsCut(t *testing.T) {
	f := newFixture(t, "GET", listSchema)
	r := ok(records(1000, strings.Repeat("x", 100)), "Link", `</next>; rel="next"`, "X-Total-Count", "5000")

	got := f.call(t, r, "")
	kept := len(got.ids(t, "result"))
	got.want(t, OK, fmt.Sprintf("%d of 1000 items", kept), "offset set to nextOffset", "!Link", "5000")
	if size := len(got.Structured); len(got.Info.NextOffset) > 36 || size > DefaultMaxChars || size < DefaultMaxChars-150 {
		t.Errorf("%d characters, %d items, nextOffset %s", size, kept, got.Info.NextOffset)
	}
	f.call(t, r, got.from()).want(t, OK, fmt.Sprintf(`[{"id":%d,`, kept), "!changed")
	f.last(t, r).want(t, OK, " to 1000)", "without offset", "Link", "!nextOffset")
	f.call(t, ok(`[]`), got.from()).want(t, Failed, "Start again without offset")
}

func TestTheCapCountsCharacters(t *testing.T) {
	body := records(10, strings.Repeat("語", 100))
	chars := utf8.RuneCountInString(`{"result":` + body + `}`)
	newFixture(t, "GET", listSchema, capped(chars)).call(t, ok(body), "").want(t, OK, "!_info")
	newFixture(t, "GET", listSchema, capped(chars-1)).call(t, ok(body), "").want(t, OK, "8 of 10 items")
}

func TestASummarySurvives(t *testing.T) {
	f := newFixture(t, "GET", pageSchema, capped(4000))
	summary := `"others":` + records(3, "s") + `,"next":"c"`
	r := ok(`{"items":` + records(500, "x") + `,` + summary + `}`)
	f.call(t, r, "").want(t, OK, summary, `of 500 items in "items"`)
	f.last(t, r).want(t, OK, summary, `{"id":499,`)
}

func TestTheLargestListIsCutFirst(t *testing.T) {
	f := newFixture(t, "GET", pageSchema, capped(4000))
	r := ok(`{"others":` + records(80, "s") + `,"items":` + records(500, "x") + `}`)
	f.call(t, r, "").want(t, OK, records(80, "s"), `of 500 items in "items"`)
	f.last(t, r).want(t, OK, `"others":[]`, `0 of 80 items in "others" (they come before this part)`)

	r = ok(`{"others":` + records(400, "s") + `,"items":` + records(500, "x") + `}`)
	f.call(t, r, "").want(t, OK, `of 500 items in "items"`, `0 of 400 items in "others"`)
	f.last(t, r).want(t, OK, `"items":[]`, `{"id":399,"title":"s"}`, "!changed")
}

func TestASingleRecordOverTheCap(t *testing.T) {
	huge := strings.Repeat("x", 5000)
	one, r := newFixture(t, "GET", recordSchema, capped(1000)), ok(`{"title":"`+huge+`","id":1,"tags":[1,2,3]}`)
	one.call(t, r, "").want(t, OK, `},"id":1,"tags":[1,2,3],"title":"xxx`, `"title" is cut after`, "of its 5000 characters")
	one.last(t, r).want(t, OK, `},"title":"xxx`, `of "title" to its end`, "That is the end")
	one.call(t, r, `{"fields":["id"]}`).want(t, OK, `{"id":1}`)

	list, r := newFixture(t, "GET", listSchema, capped(1000)), ok(records(3, huge), "Link", "<n>")
	first := list.call(t, r, "")
	first.want(t, OK, "part of item 1 of 3", "nextOffset", "fields can leave out", "!Link")
	list.last(t, r).want(t, OK, "part of item 3 of 3", "Link")
	short := list.call(t, r, fmt.Sprintf(`{"offset":%q,"fields":["id"]}`, first.Info.NextOffset))
	short.want(t, OK, `[{"id":0}]`, "from its start")
	list.call(t, r, fmt.Sprintf(`{"offset":%q,"fields":["id"]}`, short.Info.NextOffset)).want(t, OK, `[{"id":1},{"id":2}]`)

	write := newFixture(t, "POST", listSchema, capped(1000))
	write.call(t, ok(records(1, huge)), "").want(t, OK, "succeeded", "do not repeat", "is cut after", "!fields")
	write.call(t, ok(records(500, "x")), "").want(t, OK, "of 500 items", "do not repeat", "!ffset")
}

func TestAListThatTheSchemaLacksIsStillCut(t *testing.T) {
	got := newFixture(t, "GET", `{"type":"object","properties":{"id":{"type":"integer"}}}`, capped(1000)).call(t, ok(`{"new":`+records(500, "x")+`}`, "Link", "<n>"), "")
	got.want(t, OK, "of 500 items", "With fields", "!ffset", "!Link")
}

func seeded(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
}

func drawItems(t *rapid.T, firstID, limit int) (items []string, ids []int) {
	letter := rapid.SampledFrom([]string{"x", "é", "😀", `],\"`}).Draw(t, "letter")
	longest := rapid.SampledFrom([]int{2, 20, limit / 16}).Draw(t, "longest")
	for i := range rapid.IntRange(0, 60).Draw(t, "items") {
		title := strings.Repeat(letter, rapid.IntRange(0, longest).Draw(t, "length"))
		items, ids = append(items, fmt.Sprintf(`{"id":%d,"title":"%s"}`, firstID+i, title)), append(ids, firstID+i)
	}
	return items, ids
}

// A model follows nextOffset while there is one, and then the API's own paging.
func TestFollowingTheNotesGivesEveryItemOnce(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(600, 3000).Draw(t, "limit")
		items, want := drawItems(t, 0, limit)
		kind := rapid.SampledFrom([]string{"plain", "paged", "cursor"}).Draw(t, "kind")
		fields := rapid.SampledFrom([]string{`[]`, `["id","items.id","next"]`}).Draw(t, "fields")
		size, output, key := len(items), listSchema, "result"
		if kind != "plain" {
			size = rapid.IntRange(1, 40).Draw(t, "size")
		}
		if kind == "cursor" {
			output, key = pageSchema, "items"
		}
		api := func(from int) *tool.Reply {
			to, next := min(from+size, len(items)), ""
			if to < len(items) {
				next = fmt.Sprint(to)
			}
			list := "[" + strings.Join(items[from:to], ",") + "]"
			if kind == "cursor" {
				return ok(`{"items":` + list + `,"next":"` + next + `"}`)
			}
			return ok(list, "Link", next)
		}

		f := newFixture(t, "GET", output, capped(limit))
		var seen []int
		for from, offset := 0, ""; len(seen) <= len(want); {
			got := f.call(t, api(from), fmt.Sprintf(`{"offset":%q,"fields":%s}`, offset, fields))
			ids := got.ids(t, key)
			seen = append(seen, ids...)
			next := got.Info.Headers["Link"]
			offset = got.Info.NextOffset
			if offset != "" {
				if next != "" || len(ids) == 0 {
					t.Fatalf("a link, or no item, with items to come: %s", got.Structured)
				}
				continue
			}
			if kind == "cursor" {
				_ = json.Unmarshal(got.Members["next"], &next)
			}
			if _, err := fmt.Sscan(next, &from); err != nil {
				break
			}
		}
		if !slices.Equal(seen, want) {
			t.Fatalf("saw %v, want %v", seen, want)
		}
	})
}

func TestSeveralListsGiveEveryItemOnce(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1000, 6000).Draw(t, "limit")
		var members []string
		var sizes []int
		want, seen := map[string][]int{}, map[string][]int{}
		for i := range rapid.IntRange(2, 5).Draw(t, "lists") {
			items, ids := drawItems(t, i*1000, limit)
			list := strings.Join(items, ",")
			want[fmt.Sprint(i)], sizes = ids, append(sizes, utf8.RuneCountInString(list))
			members = append(members, fmt.Sprintf(`"%d":[%s]`, i, list))
		}
		largest, others := slices.Index(sizes, slices.Max(sizes)), -slices.Max(sizes)
		for _, size := range sizes {
			others += size
		}

		f, r := newFixture(t, "GET", "", capped(limit)), ok("{"+strings.Join(members, ",")+"}")
		for offset, calls := "", 0; calls < 400; calls++ {
			got := f.call(t, r, fmt.Sprintf(`{"offset":%q}`, offset))
			for key := range want {
				ids := got.ids(t, key)
				if summary := others <= limit/10 && key != fmt.Sprint(largest); summary {
					if !slices.Equal(ids, want[key]) {
						t.Fatalf("the summary %s was cut: %s", key, got.Structured)
					}
					seen[key] = ids
					continue
				}
				seen[key] = append(seen[key], ids...)
			}
			offset = got.Info.NextOffset
			if offset == "" {
				break
			}
		}
		for key := range want {
			if !slices.Equal(seen[key], want[key]) {
				t.Fatalf("list %s: saw %v, want %v", key, seen[key], want[key])
			}
		}
	})
}

func TestTheNoteOnAMapOfListsIsShort(t *testing.T) {
	lists := map[int][]record{}
	for i := range 1000 {
		lists[i] = make([]record, 20)
	}
	body, _ := json.Marshal(lists)
	got := newFixture(t, "GET", "").call(t, ok(string(body)), "")
	got.want(t, OK, "of 20 items", "more lists", "nextOffset")
	if len(got.Info.Note) > 1500 || len(got.Structured) > DefaultMaxChars {
		t.Errorf("%d characters, with the note %s", len(got.Structured), got.Info.Note)
	}
}

func TestAHugeLastItemDoesNotHideTheNextPage(t *testing.T) {
	f, r := newFixture(t, "GET", listSchema, capped(1000)), ok(fmt.Sprintf(`[{"id":1%05000d},{"id":2%05000d}]`, 0, 0), "Link", "<n>")
	got := f.call(t, r, "")
	for range 2 {
		got.want(t, Failed, "To skip it")
		_, token, _ := strings.Cut(strings.TrimSuffix(got.all(), "."), "offset=")
		got = f.call(t, r, `{"offset":`+token+`}`)
	}
	got.want(t, OK, `"Link":"<n>"`, "That is the end")
}

func TestFieldsIsBounded(t *testing.T) {
	paths := strings.Repeat("a.b,", 5000)
	newFixture(t, "GET", listSchema).call(t, ok(`[]`), `{"fields":["`+paths+`"]}`).want(t, Invalid, "past the limit")
}
