package result

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const envelopeSchema = `{"type":"object","properties":{"data":` + pageSchema + `}}`

func TestAListInAnEnvelopeGivesEveryItemOnce(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(800, 3000).Draw(t, "limit")
		items, want := drawItems(t, 0, limit)
		beside := rapid.SampledFrom([]string{`"ok":true`, `"warnings":["slow"]`, `"meta":{"tags":[1,2]}`}).Draw(t, "beside")
		r := ok(`{` + beside + `,"data":{"items":[` + strings.Join(items, ",") + `],"next":"c"}}`)
		f := newFixture(t, "GET", envelopeSchema, capped(limit))
		var seen []int
		for offset := ""; len(seen) <= len(want); {
			got := f.call(t, r, fmt.Sprintf(`{"offset":%q}`, offset))
			got.want(t, OK, beside, `"next":"c"`)
			var data struct{ Items []record }
			if err := json.Unmarshal(got.Members["data"], &data); err != nil {
				t.Fatal(err)
			}
			for _, item := range data.Items {
				seen = append(seen, item.ID)
			}
			offset = got.Info.NextOffset
			if offset == "" {
				break
			}
		}
		if !slices.Equal(seen, want) {
			t.Fatalf("saw %v, want %v", seen, want)
		}
	})
}

func TestEnvelopes(t *testing.T) {
	f := newFixture(t, "GET", "", capped(1000))
	few, many := records(20, strings.Repeat("x", 100)), records(500, "x")
	f.call(t, ok(`{"data":{"repo":{"issues":{"nodes":`+many+`}}}}`, "Link", "<n>"), "").want(t, OK, `of 500 items in "data.repo.issues.nodes"`, "nextOffset", "!Link")
	r := ok(`{"data":{"items":` + few + `}}`)
	narrowed := fmt.Sprintf(`{"offset":%q,"fields":["data.items.id"]}`, f.call(t, r, "").Info.NextOffset)
	f.call(t, r, narrowed).want(t, OK, `{"id":18},{"id":19}]`, `!{"id":0}`, "That is the end")

	// A record comes in parts. What lies beside a list that can meet the cap is whole.
	f.call(t, ok(`{"id":7,"thread":{"posts":`+many+`}}`), "").want(t, OK, `up to but not including "thread.posts[`)
	f.last(t, ok(`{"facets":{"a":`+records(12, "s")+`},"items":`+many+`}`)).want(t, OK, records(12, "s"))

	write := newFixture(t, "POST", "", capped(1000))
	write.call(t, ok(`{"data":{"items":`+many+`}}`), "").want(t, OK, "of 500 items", "do not repeat")
}
