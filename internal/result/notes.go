package result

import (
	"fmt"
	"strings"

	"github.com/portico/portico/internal/text"
)

// maxNamedLists keeps the note short for a map of lists.
const maxNamedLists = 12

// describe returns the call's info with what there is to say of p. token continues from p.
func (c *call) describe(p page, token string) info {
	in := c.info
	if len(p.parts) > 0 {
		shares := c.shares(p.parts)
		if len(shares) > max(c.maxChars, smallestCap)/4 {
			shares = "part of the reply: lists are cut or left empty"
		}
		in.add("Showing " + shares + ".")
	}
	c.continuation(&in, p.more, token)
	if p.more && c.hasFields {
		in.add("With fields, more items fit.")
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
