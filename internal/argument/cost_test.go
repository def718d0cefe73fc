package argument_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/portico/portico/internal/argument"
	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/request"
	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
)

// joined repeats a format n times with commas between, and puts the count in place of each #.
func joined(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, ",")
}

func list(n int, item string) string { return "[" + joined(n, item) + "]" }
func asText(json string) string      { return string(jsontree.AppendString(nil, json)) }
func listOf(items string) string     { return `{"type":"array","items":` + items + `}` }
func choice(n int, of string) string { return `{"oneOf":[` + joined(n, of) + `]}` }

// peakHeap returns the most live memory that a collection found while run ran, above what was live before.
func peakHeap(run func()) int64 {
	live := func() int64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	runtime.GC() // the second empties the pools
	before := live()
	defer debug.SetGCPercent(debug.SetGCPercent(20))
	var done atomic.Bool
	peak := make(chan int64)
	go func() {
		most := before
		for !done.Load() {
			most = max(most, live())
			runtime.Gosched()
		}
		peak <- max(most, live())
	}()
	run()
	done.Store(true)
	return <-peak - before
}

func TestCostBoundsMemory(t *testing.T) {
	// A concurrent collection counts garbage as live, so the test runs again in a process without one.
	const exact = "gcstoptheworld=2"
	if os.Getenv("GODEBUG") != exact {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env = append(os.Environ(), "GODEBUG="+exact, "GOMAXPROCS=1")
		out, err := again.CombinedOutput()
		if t.Logf("%s", out); err != nil {
			t.Fatal(err)
		}
		return
	}
	if size := unsafe.Sizeof(jsontree.Node{}); size > 64 {
		t.Errorf("a node takes %d bytes, which is more than Cost counts", size)
	}

	const many, big = 99_000, 4<<20 - 100
	tagged := choice(30, `{"type":"object","required":["kind"],"properties":{"kind":{"const":"k#"},"n":`+integer+`}}`)
	untagged := choice(30, `{"type":"object","additionalProperties":false,"required":["m#"],"properties":{"m#":{}}}`)
	rivals, plain := integers, integers
	for range 8 {
		plain = listOf(plain)
		rivals = `{"oneOf":[` + plain + `,` + listOf(rivals) + `]}`
	}
	form := body(t, `{"type":"object"}`)
	form.MediaType = "application/x-www-form-urlencoded"
	for _, c := range []struct {
		name  string
		param tool.Param
		value string
		want  string // in the error, if there is one
	}{
		{"wrong items", body(t, listOf(tagged)), list(many, `{}`), "at least 12 more"},
		{"wrong items as text", body(t, listOf(tagged)), asText(list(many, `{}`)), "at least 12 more"},
		{"escaped commas", body(t, integers), `"[` + strings.Repeat(`0\u002c`, many) + `0]"`, ""},
		{"unknown members", body(t, untagged), "{" + joined(many, `"x#":0`) + "}", "requestBody"},
		{"unknown arguments", body(t, `{}`), "0," + joined(many, `"x#":0`), "x1 is not an argument"},
		{"nested choices", body(t, listOf(choice(5, `{"maxItems":999#,"type":"array","items":`+choice(9,
			`{"type":"object","required":["m#"]}`)+`}`))), list(300, list(300, `{}`)), "requestBody[0]"},
		{"every item repaired", body(t, listOf(tagged)), list(many/3, `{"n":"1","kind":"K29"}`), ""},
		{"every item repaired in text", body(t, integers), asText(list(many, `"1e39"`)), ""},
		{"every branch repairs", body(t, choice(6, `{"type":"array","minItems":#,"items":`+integer+`}`)),
			list(many, `"1"`), ""},
		{"rivals at every level", body(t, rivals),
			strings.Repeat("[", 8) + list(many, `"1"`) + strings.Repeat("]", 8), "too large to repair"},
		{"many texts", body(t, listOf(integers)), list(20, asText(list(many, `0`))), "100000 values"},
		{"broken text beside a full list", body(t, listOf(integers)),
			"[" + list(many, `"1"`) + "," + asText(list(many, `0`)+"]") + "]", "100000 values"},
		{"unique items", body(t, `{"type":"array","uniqueItems":true}`),
			list(many, `"#, with some more words to fill it"`), ""},
		{"one long string", body(t, text), asText(strings.Repeat("a, b\n", big/6)), ""},
		{"a long string in text", body(t, record), asText(`{"n":"1","s":"\n` + strings.Repeat("a", big) + `"}`), ""},
		{"a long query", query(t, tool.BodyArg, text), asText(strings.Repeat(" ", big)), ""},
		{"a long form", form, `{"a":` + list(900, asText(strings.Repeat(" ", big/1000))) + `}`, "10 MiB"},
		{"long field names", form, `{"` + strings.Repeat(" ", 250) + `":` + list(many, `0`) + `}`, "1,000 fields"},
		{"a full form of long names", form, `{"` + strings.Repeat(" ", 250) + `":` + list(999, `0`) + `}`, ""},
	} {
		source := &tool.Tool{Name: "t", Method: "POST", Path: "/", Params: []tool.Param{c.param}}
		binder := argument.New(source, cleaned(source))
		builder, err := request.New(source, new(route.Table))
		if err != nil {
			t.Fatal(err)
		}
		raw := []byte(`{"requestBody":` + c.value + `}`)
		peak := peakHeap(func() {
			var values argument.Values
			if values, _, err = binder.Bind(raw); err == nil {
				_, err = builder.Build(values, "")
			}
		})
		cost := argument.Cost(raw)
		t.Logf("%-32s %5d KiB sent, %6d KiB live, %6d KiB charged", c.name, len(raw)>>10, peak>>10, cost>>10)
		if peak > cost || cost > 56<<20 {
			t.Errorf("%s took %d bytes, and its cost is %d", c.name, peak, cost)
		}
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: %.300v\nwant %q", c.name, err, c.want)
		}
	}
}
