package result

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

const changedNote = "has changed since it was shown"

// row is a record of a changing API. Only the test knows it by serial: the shaper may have no id to go by.
type row struct{ serial, edits int }

// rowForms write a row. In "same id" the id is useless, and in "twins" some rows are the same throughout.
var rowForms = map[string]func(row) string{
	"id":    func(r row) string { return fmt.Sprintf(`{"id":%d,"v":"#%[1]d#","pad":"%030d"}`, r.serial, r.edits) },
	"no id": func(r row) string { return fmt.Sprintf(`{"v":"#%d#","pad":"%030d"}`, r.serial, r.edits) },
	"same id": func(r row) string {
		return fmt.Sprintf(`{"id":%d,"v":"#%d#","pad":"%030d"}`, r.serial%2, r.serial, r.edits)
	},
	"text": func(r row) string { return fmt.Sprintf("#%d# %040d\n", r.serial, r.edits) },
	"twins": func(r row) string {
		if r.serial%3 == 0 {
			return `{"v":"twin"}`
		}
		return fmt.Sprintf(`{"v":"#%d#","pad":"%030d"}`, r.serial, r.edits)
	},
}

var serialPattern = regexp.MustCompile(`#(\d+)#`)

func render(form string, lists [][]row) *tool.Reply {
	var members []string
	for i, list := range lists {
		var items []string
		for _, r := range list {
			items = append(items, rowForms[form](r))
		}
		if form == "text" {
			return reply(200, "text/plain", "\n"+strings.Join(items, ""))
		}
		members = append(members, fmt.Sprintf(`"l%d":[%s]`, i, strings.Join(items, ",")))
	}
	return ok("{" + strings.Join(members, ",") + "}")
}

// Whatever happens between results, a row that is there at the end has been shown, or the model has been told that
// it may not have been. While no row moves, every row that was there throughout is shown, or the walk ends in an
// error. While nothing changes but fields, there is no warning and no error.
func TestAChangingReplyNeverLosesARowSilently(t *testing.T) {
	seeded(t)
	walks, finished := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for _, form := range []string{"id", "no id", "same id", "text", "twins"} {
			walks++
			if walkWhileChanging(t, form) {
				finished++
			}
		}
	})
	if finished < walks*9/10 {
		t.Errorf("only %d of %d walks reached the end", finished, walks)
	}
}

func walkWhileChanging(t *rapid.T, form string) (finished bool) {
	serial := 0
	fresh := func() row { serial++; return row{serial: serial} }
	lists := make([][]row, rapid.IntRange(1, 3).Draw(t, "lists"))
	if form == "text" {
		lists = lists[:1]
	}
	for i := range lists {
		for range rapid.SampledFrom([]int{1, 6, 40, 45}).Draw(t, "rows") {
			lists[i] = append(lists[i], fresh())
		}
	}
	original := serial
	kinds := rapid.SampledFrom([][]string{
		{"none"}, {"insert", "delete", "edit"}, {"insert", "delete", "edit", "move"},
	}).Draw(t, "kinds")

	seen, lastShown := map[int]int{}, 0
	var got shaped
	for calls := 0; calls == 0 || got.Info.NextOffset != ""; calls++ {
		// A new shaper stands for another replica.
		f := newFixture(t, "GET", "", capped(rapid.IntRange(900, 1200).Draw(t, "cap")))
		fields := rapid.SampledFrom([]string{`[]`, `["l0.v","l1.v","l2.v"]`}).Draw(t, "fields")
		got = f.call(t, render(form, lists), fmt.Sprintf(`{"offset":%q,"fields":%s}`, got.Info.NextOffset, fields))
		if kinds[0] == "none" {
			got.want(t, OK, "!"+changedNote)
		}
		if got.IsError {
			got.want(t, Failed, "Start again")
			return false
		}
		for _, match := range serialPattern.FindAllStringSubmatch(got.all(), -1) {
			lastShown, _ = strconv.Atoi(match[1])
			seen[lastShown]++
		}
		if got.Info.NextOffset == "" {
			break
		}
		for range rapid.IntRange(0, 2).Draw(t, "changes") {
			change(t, lists, rapid.SampledFrom(kinds).Draw(t, "kind"), lastShown, fresh)
		}
	}

	for _, r := range slices.Concat(lists...) {
		if form == "twins" && r.serial%3 == 0 {
			continue
		}
		if seen[r.serial] == 0 && !strings.Contains(got.all(), changedNote) {
			t.Fatalf("%s: row %d was skipped silently: %s", form, r.serial, got.all())
		}
		if seen[r.serial] == 0 && r.serial <= original && !slices.Contains(kinds, "move") {
			t.Fatalf("%s: row %d was there throughout, and was skipped", form, r.serial)
		}
		if seen[r.serial] > 1 && len(lists) == 1 && !slices.Contains(kinds, "move") {
			t.Fatalf("%s: row %d was shown %d times", form, r.serial, seen[r.serial])
		}
	}
	return true
}

// change alters one list, often just where the last result ended.
func change(t *rapid.T, lists [][]row, kind string, lastShown int, fresh func() row) {
	list := &lists[rapid.IntRange(0, len(lists)-1).Draw(t, "list")]
	if len(*list) == 0 {
		return
	}
	at := rapid.IntRange(0, len(*list)-1).Draw(t, "at")
	edge := slices.IndexFunc(*list, func(r row) bool { return r.serial == lastShown })
	if edge >= 0 && rapid.Bool().Draw(t, "at the edge") {
		at = min(edge+rapid.IntRange(0, 1).Draw(t, "side"), len(*list)-1)
	}
	switch r := (*list)[at]; kind {
	case "insert":
		*list = slices.Insert(*list, at, fresh())
	case "delete":
		*list = slices.Delete(*list, at, at+1)
	case "edit":
		(*list)[at].edits++
	case "move":
		*list = slices.Delete(*list, at, at+1)
		to := &lists[rapid.IntRange(0, len(lists)-1).Draw(t, "to list")]
		*to = slices.Insert(*to, rapid.IntRange(0, len(*to)).Draw(t, "to"), row{r.serial, r.edits + 1})
	}
}

func TestCarryingOnAfterAChange(t *testing.T) {
	var rows []row
	for serial := range 100 {
		rows = append(rows, row{serial: serial})
	}
	for _, form := range []string{"id", "no id", "text"} {
		f := newFixture(t, "GET", "", capped(1000))
		first := f.call(t, render(form, [][]row{rows}), "")
		n := len(serialPattern.FindAllString(first.all(), -1))
		edited := []row{{n - 1, 1}}
		for name, c := range map[string]struct {
			rows []row
			lost bool
		}{
			"an insert above":              {rows: slices.Concat([]row{{serial: 500}}, rows)},
			"a row seen is deleted":        {rows: rows[1:]},
			"all rows seen are deleted":    {rows: rows[n:]},
			"the last row seen is deleted": {rows: slices.Concat(rows[:n-1], rows[n:])},
			"it is edited":                 {rows: slices.Concat(rows[:n-1], edited, rows[n:])},
			"it is edited and goes first":  {rows: slices.Concat(edited, rows[:n-1], rows[n:])},
			"it goes last":                 {rows: slices.Concat(rows[:n-1], rows[n:], rows[n-1:n]), lost: true},
			"it goes last, the next gone":  {rows: slices.Concat(rows[:n-1], rows[n+1:], rows[n-1:n]), lost: true},
			"both neighbours are deleted":  {rows: slices.Concat(rows[:n-1], rows[n+1:]), lost: true},
		} {
			got := f.call(t, render(form, [][]row{c.rows}), first.from())
			if got.IsError != c.lost || !c.lost && serialPattern.FindString(got.all()) != fmt.Sprintf("#%d#", n) {
				t.Errorf("%s, %s: after %d rows got %.200s", form, name, n, got.all())
			}
		}
	}
}

func TestAnEditToARecordWithAnIDNeedsNoWarning(t *testing.T) {
	f := newFixture(t, "GET", listSchema, capped(1000))
	first := f.call(t, ok(records(100, "open")), "")
	f.call(t, ok(records(100, "closed")), first.from()).want(t, OK, "!"+changedNote)
}

func TestFieldsThatChangeWhichListsThereAre(t *testing.T) {
	f := newFixture(t, "GET", pageSchema, capped(1000))
	r := ok(`{"items":` + records(300, "x") + `,"others":` + records(200, "s") + `}`)
	token := f.call(t, r, "").Info.NextOffset
	f.call(t, r, fmt.Sprintf(`{"offset":%q,"fields":["others"]}`, token)).want(t, Invalid, "fields leaves out the list")
	f.call(t, r, f.call(t, r, `{"fields":["items"]}`).from()).want(t, OK, changedNote, `0 of 200 items in "others"`)
}

func TestALongLineThatChangesIsNotContinued(t *testing.T) {
	f := newFixture(t, "GET", "", returning("text/plain"), capped(10))
	first := f.call(t, reply(200, "", "0123456789abc"), "")
	f.call(t, reply(200, "", "0123456789abcdef"), first.from()).want(t, OK, "\nabcdef\n")
	f.call(t, reply(200, "", "123456789abcdef"), first.from()).want(t, Failed, "Start again")
}

func TestOffsetsAreCheckedBeforeTheCall(t *testing.T) {
	f := newFixture(t, "GET", listSchema, capped(1000), withArgs("limit", "page", "filter"))
	const others = `"limit":25,"filter":{"a":1,"b":"é"}`
	token := f.call(t, ok(records(100, "x")), `{`+others+`}`).Info.NextOffset
	for args, want := range map[string]string{
		`{"offset":"0"}`: "",
		`{"offset":"` + token + `","fields":["id"],"filter":{ "b":"\u00e9", "a":1 },"limit":25}`: "",
		`{"offset":"25",` + others + `}`:                                "own paging, use limit, page.",
		`{"offset":"` + token[:len(token)-3] + `",` + others + `}`:      "copied exactly",
		`{"offset":"` + token + `","page":2,` + others + `}`:            "other arguments",
		`{"offset":"` + token + `","limit":25,"filter":{"a":2,"b":""}}`: "other arguments",
	} {
		var values map[string]json.RawMessage
		if err := json.Unmarshal([]byte(args), &values); err != nil {
			t.Fatal(err)
		}
		if err := f.AfterBind(values); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestATokenInTheAPIsOwnOffsetIsMoved(t *testing.T) {
	f, r := newFixture(t, "GET", listSchema, capped(1000), withArgs("offset", "q")), ok(records(100, "x"))
	for args, rest := range map[string]string{`{"q":"a"}`: `"q":"a"`, `{"offset":500,"q":"a"}`: `"offset":500,"q":"a"`} {
		token := f.call(t, r, args).Info.NextOffset
		moved := string(f.BeforeBind(fmt.Appendf(nil, `{"q":"a","offset":%q}`, token)))
		if want := fmt.Sprintf(`{"_offset":%q,%s}`, token, rest); moved != want {
			t.Errorf("got %s, want %s", moved, want)
		}
		f.call(t, r, moved).want(t, OK, `!{"id":0,`, "_offset set to nextOffset")
	}
	for _, args := range []string{`{"offset":25}`, `{"offset":"q_theAPIsOwn"}`} {
		if got := string(f.BeforeBind([]byte(args))); got != args {
			t.Errorf("%s became %s", args, got)
		}
	}
}

func TestSkippingARecordThatIsTooLongLosesNoOtherList(t *testing.T) {
	f := newFixture(t, "GET", pageSchema, capped(1000))
	r := ok(fmt.Sprintf(`{"items":[{"id":1,"title":"%06000d"},{"id":2}],"others":%s}`, 0, records(10, "other")))
	tokens := regexp.MustCompile(tokenPrefix + `[\w-]+`)
	var seen string
	for args := ""; args != `{"offset":""}`; {
		got := f.call(t, r, args).all()
		seen, args = seen+got, fmt.Sprintf(`{"offset":%q}`, tokens.FindString(got))
	}
	if n := strings.Count(seen, `"title":"other"`); n != 10 || !strings.Contains(seen, `{"id":2}`) {
		t.Errorf("%d of 10 other records were shown: %s", n, seen)
	}
}

func TestATokenSaysNothingOfAFixedMember(t *testing.T) {
	tokenWith := func(secret, state string) string {
		f := newFixture(t, "GET", listSchema, capped(1000), withArgs("filter"), func(t *tool.Tool) {
			fixed := jsontree.Node{Kind: jsontree.String, Text: secret}
			t.Params[0].Mask, _ = t.Params[0].Mask.With([]string{"scope", "pin"}, &fixed)
		})
		args := fmt.Sprintf(`{"filter":{"scope":{"pin":%q,"state":%q}}}`, secret, state)
		return f.call(t, ok(records(100, "x")), args).Info.NextOffset
	}
	if a, b := tokenWith("1234", "open"), tokenWith("9999", "open"); a != b {
		t.Errorf("guesses at the fixed value can be checked against the token: %s, %s", a, b)
	}
	if tokenWith("1234", "open") == tokenWith("1234", "closed") {
		t.Error("the token does not mark the members that the model sent")
	}
}
