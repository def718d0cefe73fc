package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/portico/portico/internal/contract"
	"github.com/portico/portico/internal/schema"
)

// advertise returns an input schema with these properties, without its notes and with them.
func advertise(t *testing.T, properties string) (bare, noted []byte) {
	t.Helper()
	parsed, err := schema.Parse([]byte(`{"type":"object","properties":{` + properties + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	input := schema.NewCleaner().Input(parsed, 0)
	noted = input.AppendAdvertised(nil)
	return input.AppendJSON(nil), noted
}

func TestLimitsAreSaidInDescriptions(t *testing.T) {
	for member, want := range map[string]string{
		`{"type":"integer","minimum":1,"maximum":100,"default":25,"format":"int32"}`: `"(1 to 100, default 25)"`,
		`{"type":"string","description":"When.","format":"date-time"}`:               `"When. (date-time)"`,
		`{"type":"number","exclusiveMinimum":0,"multipleOf":0.5}`:                    `"(above 0, multiple of 0.5)"`,
		`{"type":"array","maxItems":3,"items":{"type":"string","pattern":"^\\d$"}}`:  `"(max 3 items, each /^\\d$/)"`,
		`{"type":"object","properties":{"a":{"type":"string","minLength":1}}}`:       `"(not empty)"`,
		`{"anyOf":[{"type":"string","maxLength":5},{"type":"integer"}],"default":7}`: `"(max 5 chars)"`,
		`{"type":"integer","enum":[1,2,5]}`:                                          `(1 to 2)"`,
	} {
		bare, noted := advertise(t, `"v":`+member)
		if !strings.Contains(string(noted), want) || strings.Contains(string(bare), want) {
			t.Errorf("want %s only in the second of:\n%s\n%s", want, bare, noted)
		}
		if changes := contract.DiffInput(bare, noted); changes != nil {
			t.Errorf("%s: the notes count as %v", member, changes)
		}
	}
	_, before := advertise(t, `"v":{"type":"integer","maximum":5}`)
	_, after := advertise(t, `"v":{"type":"integer","maximum":6}`)
	if changes := contract.DiffInput(before, after); len(changes) != 1 {
		t.Errorf("a new bound counts as %v", changes)
	}
}

func TestNotesNeverCostASchemaItsDescriptions(t *testing.T) {
	var members []string
	for i := range 130 {
		members = append(members, fmt.Sprintf(`"v%d":{"type":"string","pattern":"^\\w\"$"}`, i))
		bare, noted := advertise(t, strings.Join(members, ","))
		if len(noted) > max(schema.MaxDescribedBytes, len(bare)) {
			t.Fatalf("%d bytes became %d", len(bare), len(noted))
		}
		if said := strings.Count(string(noted), "description"); said <= i && len(noted) < schema.MaxDescribedBytes-40 {
			t.Fatalf("only %d of %d notes in %d bytes", said, i+1, len(noted))
		}
	}
}
