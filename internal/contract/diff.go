package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/portico/portico/internal/schema"
)

// Change is one difference, in words.
type Change struct {
	Breaking bool
	Message  string
}

// DiffInput compares input schemas. A change is breaking if it refuses what was accepted
// before, or if its effect cannot be judged.
func DiffInput(before, after []byte) []Change {
	return run(before, after, false, "the input", "argument")
}

// DiffOutput compares output schemas, either of which may be nil. It is breaking to
// drop a field or change its type.
func DiffOutput(before, after []byte) []Change {
	switch {
	case len(before) == 0 && len(after) > 0:
		return []Change{{false, "the result now has a schema"}}
	case len(before) > 0 && len(after) == 0:
		return []Change{{true, "the result no longer has a schema"}}
	}
	return run(before, after, true, "the result", "result field")
}

func run(before, after []byte, output bool, whole, part string) []Change {
	if bytes.Equal(before, after) {
		return nil
	}
	was, errBefore := schema.Parse(before)
	is, errAfter := schema.Parse(after)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return []Change{{true, fmt.Sprintf("%s changed, and its schemas cannot be compared: %s", whole,
			strings.ReplaceAll(err.Error(), "\n", "; "))}}
	}
	// A limit that changed is reported as such, and not again as a new description.
	was.DropLimitsNotes()
	is.DropLimitsNotes()
	if reflect.DeepEqual(was, is) {
		return nil
	}
	if is.Properties == nil { // the root is never opened, so its members are really gone
		is.Properties = []schema.Property{}
	}
	budget := map[bool]int{false: schema.MaxInputBytes, true: schema.MaxOutputBytes}[output]
	d := differ{output: output, crowded: compactLen(after) > budget*3/4, cleaner: schema.NewCleaner(),
		done: map[[2]*schema.Schema]changes{}}
	var worded []Change
	for _, c := range d.compare(was, is) {
		subject := whole
		if c.path != "" {
			subject = fmt.Sprintf("%s `%s`", part, strings.TrimPrefix(c.path, "."))
		}
		worded = append(worded, Change{c.breaking, subject + " " + c.text})
	}
	if d.exhausted {
		return []Change{{true, whole + " changed, and is too complex to compare"}}
	}
	return worded
}

func compactLen(doc []byte) int {
	var compact bytes.Buffer
	_ = json.Compact(&compact, doc) // it has been parsed
	return compact.Len()
}

// change is a difference at a path below the schemas that were compared.
type change struct {
	breaking   bool
	path, text string
}

type changes []change

func (cs *changes) addf(breaking bool, path, format string, args ...any) {
	*cs = append(*cs, change{breaking, path, fmt.Sprintf(format, args...)})
}

func (cs *changes) below(step string, inner changes) {
	for _, c := range inner {
		*cs = append(*cs, change{c.breaking, step + c.path, c.text})
	}
}

func (cs changes) breaking() changes {
	return slices.DeleteFunc(slices.Clone(cs), func(c change) bool { return !c.breaking })
}

const (
	// maxChanges bounds the list for one schema. A shared definition can be
	// reached by exponentially many paths.
	maxChanges = 200
	// maxSteps bounds the schemas, members and values that are compared.
	maxSteps = 1_000_000
	// maxDepth is well past that of an advertised schema.
	maxDepth = 200
)

type differ struct {
	output  bool
	cleaner *schema.Cleaner
	done    map[[2]*schema.Schema]changes
	// crowded says that the new schema is near its size budget, so it may leave out members that
	// the API has.
	crowded bool

	steps, depth int
	exhausted    bool
}

// spend counts the work of looking at s, and reports whether it may go on.
func (d *differ) spend(s *schema.Schema) bool {
	const valueCost = 8 // each is decoded
	d.steps += 1 + valueCost*len(s.Enum) + len(s.Properties) + len(s.Required) + len(s.AnyOf)
	d.exhausted = d.exhausted || d.steps > maxSteps || d.depth > maxDepth
	return !d.exhausted
}

var anything = new(schema.Schema)

func (d *differ) compare(was, is *schema.Schema) changes {
	if was == nil {
		was = anything
	}
	if is == nil {
		is = anything
	}
	pair := [2]*schema.Schema{was, is}
	if found, ok := d.done[pair]; ok || was == is {
		return found
	}
	was, is = d.cleaner.Flat(was), d.cleaner.Flat(is)
	if !d.spend(was) || !d.spend(is) {
		return nil
	}
	d.depth++
	defer func() { d.depth-- }()
	d.done[pair] = nil // a cycle adds nothing
	var found changes
	if len(was.AnyOf)+len(is.AnyOf) > 0 {
		found = d.alternatives(was, is)
	} else {
		found = d.plain(was, is)
	}
	if len(found) > maxChanges {
		found = found.breaking()
		found = found[:min(len(found), maxChanges-1)]
		found.addf(false, "", "has more changes than are listed")
	}
	d.done[pair] = found
	return found
}

// plain compares schemas that have no alternatives.
func (d *differ) plain(was, is *schema.Schema) (found changes) {
	d.types(&found, was, is)
	shared := typesOf(was) & typesOf(is)
	if shared&^schema.Null == 0 {
		return found
	}
	if !d.output {
		constraints(&found, was, is, shared)
	}
	annotations(&found, was, is)
	if shared&schema.Array != 0 {
		found.below("[]", d.compare(was.Items, is.Items))
	}
	if shared&schema.Object != 0 {
		d.members(&found, was, is)
	}
	return found
}
