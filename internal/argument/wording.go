package argument

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
)

// jsonTypes gives each type's name in a message.
var jsonTypes = []struct {
	is   schema.Types
	noun string
}{
	{schema.String, "a string"},
	{schema.Integer, "an integer"},
	{schema.Number, "a number"},
	{schema.Boolean, "a boolean (true or false)"},
	{schema.Array, "an array"},
	{schema.Object, "an object"},
	{schema.Null, "null"},
}

// reason returns the text that follows the fault's path in a message.
func (f fault) reason() string {
	switch f.kind {
	case unknownName:
		return f.rule.unknown(f.at[len(f.at)-1].name, len(f.at) == 1)
	case missingName:
		if member := f.rule.members[f.at[len(f.at)-1].name]; member != nil {
			return "is required: expected " + member.expected()
		}
		return "is required"
	}
	reason := fmt.Sprintf("must be %s, but is %s", text.Clip(f.rule.expected(), 480), describe(f.value))
	if len(f.at) == 1 && isBlank(f.value) {
		return reason + "; give a value, or leave it out if it is optional and none is meant"
	}
	trimmed := strings.TrimSpace(f.value.Text)
	if f.rule.takes(schema.String) || !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") {
		return reason
	}
	if _, err := jsontree.Parse([]byte(f.value.Text), len(f.at)); err != nil {
		path := text.Clip(jsontree.Under(f.name(), err.Path), 60)
		return fmt.Sprintf("%s (read as JSON, %q %s)", reason, path, err.Reason)
	}
	return reason
}

// name returns the last step of the fault's path.
func (f fault) name() string {
	if len(f.at) == 0 {
		return ""
	}
	return fault{at: f.at[len(f.at)-1:]}.path()
}

// expected says in words what r takes.
func (r *rule) expected() string {
	if r.Minimum != "" && r.Minimum == r.Maximum { // clean-up writes an enum of numbers as ranges
		return string(r.Minimum)
	}
	var options []string
	for _, n := range r.enum {
		options = append(options, text.Clip(string(n.AppendCompact(nil)), 80))
	}
	if len(options) == 1 {
		return options[0]
	} else if options != nil {
		return "one of " + text.Series(options, 400)
	}

	for _, branch := range r.branches {
		options = append(options, branch.expected())
	}
	if options == nil && r.Types == 0 {
		options = []string{"a value"}
	} else if options == nil {
		for _, t := range jsonTypes {
			if r.Types&t.is != 0 {
				options = append(options, t.noun)
			}
		}
	}
	words := strings.Join(slices.Compact(options), " or ")
	if limits := r.limits(); limits != nil {
		words += " (" + strings.Join(limits, "; ") + ")"
	}
	return words
}

func (r *rule) limits() (limits []string) {
	add := func(format, value string) {
		if value != "" {
			limits = append(limits, fmt.Sprintf(format, value))
		}
	}
	count := func(unit string, least, most *int) {
		if least != nil && *least > 0 {
			add("%s", fmt.Sprintf("%s: at least %d", unit, *least))
		}
		if most != nil {
			add("%s", fmt.Sprintf("%s: at most %d", unit, *most))
		}
	}
	add("at least %s", string(r.Minimum))
	add("above %s", string(r.ExclusiveMinimum))
	add("at most %s", string(r.Maximum))
	add("below %s", string(r.ExclusiveMaximum))
	add("a multiple of %s", string(r.MultipleOf))
	if r.Types&schema.String != 0 {
		add("in %s format", r.Format)
	}
	add("matching %s", text.Clip(r.Pattern, 200))
	count("characters", r.MinLength, r.MaxLength)
	count("items", r.MinItems, r.MaxItems)
	count("members", r.MinProperties, r.MaxProperties)
	if r.UniqueItems {
		limits = append(limits, "no item twice")
	}
	if r.items != nil && r.items.types != anyType {
		add("each item %s", r.items.expected())
	}
	required := make([]string, len(r.Required))
	for i, name := range r.Required {
		required[i] = name
		if r.members[name] != nil && len(r.members[name].enum) == 1 {
			required[i] += " = " + r.members[name].expected()
		}
	}
	add("with %s", text.Series(required, 200))
	return limits
}

func describe(n jsontree.Node) string {
	switch n.Kind {
	case jsontree.String:
		if len(n.Text) > 60 {
			return fmt.Sprintf("%q (%d characters)", text.Clip(n.Text, 40), utf8.RuneCountInString(n.Text))
		}
		return "the string " + strconv.Quote(n.Text)
	case jsontree.Number:
		return "the number " + text.Clip(n.Text, 60)
	case jsontree.Array:
		return fmt.Sprintf("an array of length %d", len(n.Items))
	case jsontree.Object:
		return fmt.Sprintf("an object of size %d", len(n.Items))
	default:
		return cmp.Or(n.Text, "null")
	}
}
