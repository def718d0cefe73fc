package result

import (
	"fmt"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
)

// maxNamedLists keeps the note short for a map of lists.
const maxNamedLists = 12

// describe returns the call's info with what there is to say of p, for which there was room for so many
// characters. token continues from p.
func (c *call) describe(p page, l layout, token string, room int) info {
	in, over := c.info, p.chars > room
	if len(p.parts) > 0 {
		in.add("Showing " + c.shares(p.parts) + ".")
	}
	c.continuation(&in, p.more, token)
	if p.more && c.hasFields && !over {
		in.add("With fields, more items fit.")
	}
	switch {
	case over && len(p.parts) > 0 && l.fixed > room/2:
		in.add(fmt.Sprintf("What lies outside the lists is returned whole, and takes the result over the limit of "+
			"%d characters.%s", c.maxChars, c.askForLess()))
	case over:
		in.add(fmt.Sprintf("A single record is over the limit of %d characters, and is returned whole.%s",
			c.maxChars, c.askForLess()))
	}
	return in
}

func (c *call) shares(parts []part) string {
	var each []string
	for _, p := range parts[:min(len(parts), maxNamedLists)] {
		words := share(p.skipped, p.kept, p.list.Items, "items")
		if p.list.Key != nil {
			words += fmt.Sprintf(" in %q", text.Clip(p.list.name, maxNameBytes))
		}
		switch {
		case p.skipped == p.list.Items:
			words += " (they come before this part)"
		case p.kept == 0 && c.offsetArg != "":
			words += " (they come later)"
		}
		each = append(each, words)
	}
	if more := len(parts) - len(each); more > 0 {
		each = append(each, fmt.Sprintf("and none of %d more lists", more))
	}
	return strings.Join(each, "; ")
}

func share(skipped, kept, total int, unit string) string {
	words := fmt.Sprintf("%d of %d %s", kept, total, unit)
	if skipped > 0 && kept > 0 {
		words += fmt.Sprintf(" (%d to %d)", skipped+1, skipped+kept)
	}
	return words
}

// continuation says how to go on from a result. more says that it leaves items for later.
func (c *call) continuation(in *info, more bool, token string) {
	if c.changed {
		in.add(fmt.Sprintf("What comes before this part has changed since it was shown. To see anything that was "+
			"added or moved there, start again without %s.", c.offsetArg))
	}
	if !more && c.from != nil {
		in.add(fmt.Sprintf("That is the end of this reply. If the API has a next page, ask for it without %s.",
			c.offsetArg))
	}
	if !more {
		return
	}
	if !c.read {
		in.add(c.verdict() + "; do not repeat it to see the rest.")
		return
	}
	in.withholdPaging()
	if c.offsetArg == "" {
		in.add("The rest does not fit. Narrow the request before moving to any next page.")
		return
	}
	in.nextOffset = token
	in.add(fmt.Sprintf("For the rest, repeat this call with %s set to nextOffset before moving to any next page.",
		c.offsetArg))
}

func (c *call) askForLess() string {
	if !c.hasFields {
		return ""
	}
	return " Use fields to ask for only the keys that you need."
}

// tooLong explains why a record of size characters is not returned. token, if there is one, continues after it.
func (c *call) tooLong(size int, p page, l layout, token string) string {
	why := fmt.Sprintf("A single record of %d characters is more than %d times the limit of %d.%s",
		size, overshoot, c.maxChars, c.askForLess())
	if c.hasFields {
		why += keysOf(p)
	}
	if token != "" && l.fixed <= c.maxChars {
		why += fmt.Sprintf(" To skip it, repeat this call with %s=%q.", c.offsetArg, token)
	}
	return why
}

// keysOf tells a model that has seen no record what it can ask for.
func keysOf(p page) string {
	record := p.doc
	if record[0] == '[' && p.first != nil {
		record = p.first
	}
	if record[0] != '{' {
		return ""
	}
	var found pathNode
	for name := range jsonscan.Members(record) {
		found.addKey([]byte(name))
		if found.moreKeys {
			break
		}
	}
	return " " + listKeys(fieldMiss{Keys: found.keys, MoreKeys: found.moreKeys})
}
