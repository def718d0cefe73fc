package contract_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/portico/portico/internal/contract"
)

func holding(s string) []byte { return []byte(`{"type":"object","properties":{"a":` + s + `}}`) }

func breaks(changes []contract.Change) bool {
	return slices.ContainsFunc(changes, func(c contract.Change) bool { return c.Breaking })
}

const record = `{"type":"object","properties":{"x":{"type":"string"}}}`

func TestBreaking(t *testing.T) {
	nested := func(s string) string {
		for i := range 10 {
			s = fmt.Sprintf(`{"type":"string","anyOf":[{"minLength":%d},%s]}`, 100+i, s)
		}
		return s
	}
	for name, changes := range map[string][]contract.Change{
		"an argument's last member is removed": contract.DiffInput(holding(record), holding(`{"type":"object"}`)),
		"a result's last member is removed":    contract.DiffOutput(holding(record), holding(`{"type":"object"}`)),
		"a result gains a type as a choice":    contract.DiffOutput(holding(`{"type":"string"}`), holding(`{"anyOf":[{"type":"string"},`+record+`]}`)),
		"a deep choice is narrowed":            contract.DiffInput(holding(nested(`{"maxLength":9}`)), holding(nested(`{"maxLength":1}`))),
	} {
		if !breaks(changes) {
			t.Errorf("%s: %v", name, changes)
		}
	}
}

func TestAFormThatOccursTwiceIsNotNew(t *testing.T) {
	with := func(words string) []byte {
		return holding(`{"description":"` + words + `","type":["object","null"],"anyOf":[{"required":["x"]},{"required":["y"]}],` +
			`"properties":{"x":{"type":"string"},"y":{"type":"string"}}}`)
	}
	for _, diff := range []func(_, _ []byte) []contract.Change{contract.DiffInput, contract.DiffOutput} {
		if changes := diff(with("Old."), with("New.")); strings.Contains(fmt.Sprint(changes), "new form") {
			t.Error(changes)
		}
	}
}

func TestMembersCrowdedOutAreNotRemoved(t *testing.T) {
	filler := `,"b":{"description":"` + strings.Repeat("x", 3800) + `"}`
	if changes := contract.DiffOutput(holding(record), holding(`{"type":"object"}`+filler)); breaks(changes) {
		t.Error(changes)
	}
}

func TestWorkIsBounded(t *testing.T) {
	series := func(n int, format string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, ",")
	}
	for name, shape := range map[string]func(mark string) string{
		"choices that share a long enum": func(mark string) string {
			return `{"type":"string","enum":[` + series(200, `"%d"`) + `],"anyOf":[` + series(200, `{"pattern":"`+mark+`%d"}`) + `]}`
		},
		"changes at a great depth": func(mark string) string {
			return strings.Repeat(`{"items":`, 3000) + `{"properties":{` + series(150, `"%d":{"pattern":"`+mark+`"}`) + `}}` + strings.Repeat(`}`, 3000)
		},
		"huge exponents": func(mark string) string { return `{"enum":["` + mark + `",` + series(20, `1%de999990`) + `]}` },
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		changes := contract.DiffInput(holding(shape("a")), holding(shape("b")))
		runtime.ReadMemStats(&after)
		if mib := (after.TotalAlloc - before.TotalAlloc) >> 20; mib > 500 || !breaks(changes) {
			t.Errorf("%s: %d MiB for %.200v", name, mib, changes)
		}
	}
}
