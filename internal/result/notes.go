package result

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/text"
)

// maxNamedLists keeps the note short for a map of lists.
const maxNamedLists = 12

// describe returns the call's info with what there is to say of p, for which
// there was room for so many characters.
func (c *call) describe(p Page, layout Layout, offset, room int) info {
	in, over := c.info, p.Chars > room
	switch {
	case offset > 0 && offset >= p.Total:
		in.add(c.pastEnd(offset, p.Total, "items"))
	case len(p.Parts) > 0:
		in.add("Showing " + c.shares(p.Parts) + ".")
		c.continuation(&in, offset, p.Next, c.hasFields && !over)
	}
	switch {
	case over && len(p.Parts) > 0 && layout.Fixed > room/2:
		in.add(fmt.Sprintf("What lies outside the lists is returned whole, and takes the result over the limit of %d characters.%s", c.maxChars, c.askForLess()))
	case over:
		in.add(fmt.Sprintf("A single record is over the limit of %d characters, and is returned whole.%s", c.maxChars, c.askForLess()))
	}
	return in
}

func (c *call) shares(parts []Part) string {
	var each []string
	for _, part := range parts[:min(len(parts), maxNamedLists)] {
		words := share(part.Skipped, part.Kept, part.List.Items, "items")
		if part.List.Key != nil {
			words += fmt.Sprintf(" in %q", text.Clip(part.List.Parent+string(jsonscan.Unquote(part.List.Key)), maxNameBytes))
		}
		switch {
		case part.Skipped == part.List.Items:
			words += " (they came at lower offsets)"
		case part.Kept == 0 && c.offsetArg != "":
			words += " (they come at higher offsets)"
		}
		each = append(each, words)
	}
	if more := len(parts) - len(each); more > 0 {
		each = append(each, fmt.Sprintf("and none of %d more lists", more))
	}
	return strings.Join(each, "; ")
}

func share(skipped, kept, total int, unit string) string {
	text := fmt.Sprintf("%d of %d %s", kept, total, unit)
	if skipped > 0 && kept > 0 {
		text += fmt.Sprintf(" (%d to %d)", skipped+1, skipped+kept)
	}
	return text
}

// continuation says how to go on from a result that holds part of a reply.
func (c *call) continuation(in *info, offset, next int, suggestFields bool) {
	switch {
	case next == 0 && offset > 0:
		in.add(fmt.Sprintf("That is the end of this reply. If the API has a next page, ask for it without %s.", c.offsetArg))
	case next == 0:
	case !c.read:
		in.add("The call succeeded; do not repeat it to see the rest.")
	case c.offsetArg == "":
		in.withholdLink()
		in.add("The rest does not fit. Narrow the request before moving to any next page.")
	default:
		in.withholdLink()
		in.nextOffset = next
		in.add(fmt.Sprintf("For the rest, repeat this call with %s=%d (nextOffset) before moving to any next page.", c.offsetArg, next))
	}
	if next > 0 && suggestFields {
		in.add("With fields, more items fit.")
	}
}

func (c *call) pastEnd(offset, total int, unit string) string {
	return fmt.Sprintf("%s=%d is past the end: this reply has %d %s in total.", c.offsetArg, offset, total, unit)
}

func (c *call) askForLess() string {
	if !c.hasFields {
		return ""
	}
	return " Use fields to ask for only the keys that you need."
}

// tooLong explains why a record of size characters is not returned.
func (c *call) tooLong(size, offset int, p Page, layout Layout) string {
	why := fmt.Sprintf("A single record of %d characters is more than %d times the limit of %d.%s", size, overshoot, c.maxChars, c.askForLess())
	if c.hasFields {
		why += keysOf(p)
	}
	// Past a page's last item is where its Link or cursor is.
	if c.offsetArg != "" && offset < p.Total && layout.Fixed <= c.maxChars {
		why += fmt.Sprintf(" To skip it, repeat this call with %s=%d.", c.offsetArg, cmp.Or(p.Next, p.Total))
	}
	return why
}

// keysOf tells a model that has seen no record what it can ask for.
func keysOf(p Page) string {
	// A path that is not UTF-8 matches nothing, and a miss lists the keys.
	_, misses := selectFields(p.AppendJSON(make([]byte, 0, p.Size())), []string{"\xff"})
	if len(misses) == 0 || len(misses[0].Keys) == 0 {
		return ""
	}
	return " " + listKeys(misses[0])
}
