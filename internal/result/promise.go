package result

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsonscan"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/text"
)

// A promiser builds promises. A promise is a schema that says only which members may reach the model, and
// ignores types. It is built from the whole declared output, whereas the advertised schema is cut off at a size
// limit and at cycles. A nil promise lets anything pass.
//
// A promise also covers a reply whose shape differs from the declared one. If a list comes in place of a
// record, or a record in place of a list, only the record's declared members pass. An object in place of a
// scalar keeps no member.
type promiser struct {
	cleaner *schema.Cleaner
	made    map[string]*schema.Schema
	lists   []*schema.Schema // the promises of what can only be a list
}

func promiseOf(c *schema.Cleaner, declared *schema.Schema) *schema.Schema {
	p := promiser{cleaner: c, made: map[string]*schema.Schema{}}
	root := p.union([]*schema.Schema{declared})
	// Only now are the items of a recursive type complete.
	for _, list := range p.lists {
		item := list.Items
		for range p.lists {
			if slices.Contains(p.lists, item) {
				item = item.Items
			}
		}
		list.Closed = item != nil && item.Closed
		if item != nil {
			list.Properties, list.AdditionalProperties = item.Properties, item.AdditionalProperties
		}
	}
	return root
}

// union returns the promise of a value that may follow any of the schemas.
func (p *promiser) union(schemas []*schema.Schema) *schema.Schema {
	var addresses []string
	for _, s := range schemas {
		addresses = append(addresses, fmt.Sprintf("%p", s))
	}
	slices.Sort(addresses)
	key := strings.Join(slices.Compact(addresses), "")
	if made, ok := p.made[key]; ok {
		return made
	}
	choices := p.choices(nil, schemas)
	if slices.ContainsFunc(choices, isUntyped) {
		return nil
	}
	promise := &schema.Schema{Closed: true}
	p.made[key] = promise
	p.fill(promise, choices)
	return promise
}

func isUntyped(flat *schema.Schema) bool { return flat.Types == 0 && len(flat.Properties) == 0 }

// choices appends the flat form of each schema and of each of its alternatives.
func (p *promiser) choices(all, schemas []*schema.Schema) []*schema.Schema {
	for _, s := range schemas {
		f := p.cleaner.Flat(s)
		if len(f.AnyOf) == 0 || len(f.Properties) > 0 || f.Items != nil || f.AdditionalProperties != nil {
			all = append(all, f)
		}
		for _, choice := range p.choices(nil, f.AnyOf) {
			// If the schema has members of its own, a choice with no members only says which of
			// them are required.
			if len(f.Properties) == 0 || len(choice.Properties) > 0 {
				all = append(all, choice)
			}
		}
	}
	return all
}

func (p *promiser) fill(promise *schema.Schema, choices []*schema.Schema) {
	var types schema.Types
	var items, values []*schema.Schema
	members := map[string][]*schema.Schema{}
	for _, f := range choices {
		types |= f.Types
		if f.Types&schema.Array != 0 {
			items = append(items, f.Items)
		}
		freeForm := f.Types&schema.Object != 0 && f.Properties == nil
		if !f.Closed && (freeForm || f.AdditionalProperties != nil) {
			promise.Closed, values = false, append(values, f.AdditionalProperties)
		}
		for _, m := range f.Properties {
			if p.cleaner.Flat(m.Schema).WriteOnly {
				continue
			}
			if members[m.Name] == nil {
				promise.Properties = append(promise.Properties, schema.Property{Name: m.Name})
			}
			members[m.Name] = append(members[m.Name], m.Schema)
		}
	}
	for i, m := range promise.Properties {
		promise.Properties[i].Schema = p.union(members[m.Name])
	}
	promise.Items = promise
	if values != nil {
		promise.AdditionalProperties = p.union(values)
		promise.Items = promise.AdditionalProperties
	}
	if items != nil {
		promise.Items = p.union(items)
	}
	if items != nil && types&schema.Object == 0 {
		p.lists = append(p.lists, promise)
	}
}

// withPromise returns a schema with the types of advertised and the members of promise, so that one scan checks both.
func withPromise(advertised, promise *schema.Schema) *schema.Schema {
	if advertised == nil {
		return promise
	}
	if promise == nil {
		return advertised
	}
	both := *advertised
	both.Closed, both.Properties = promise.Closed, nil
	both.Items = withPromise(advertised.Items, promise.Items)
	both.AdditionalProperties = withPromise(advertised.AdditionalProperties, promise.AdditionalProperties)
	for _, m := range promise.Properties {
		m.Schema = withPromise(advertised.Property(m.Name), m.Schema)
		both.Properties = append(both.Properties, m)
	}
	return &both
}

// maxLoggedMembers is the most members that the log names as left out.
const maxLoggedMembers = 100

// prune appends value without the members that the tool's output lacks. The first time, the log names them.
func (s *Shaper) prune(ctx context.Context, dst, value []byte) []byte {
	if s.warned.Load() {
		return jsonscan.Prune(dst, value, s.promise, nil)
	}
	var names []string
	dst = jsonscan.Prune(dst, value, s.promise, func(path []string) {
		if len(names) == maxLoggedMembers {
			return
		}
		if name := text.Clip(strings.Join(path, "."), maxNameBytes); !slices.Contains(names, name) {
			names = append(names, name)
		}
	})
	if names != nil && s.warned.CompareAndSwap(false, true) {
		s.logger.WarnContext(ctx, "members that a tool's Output lacks were left out of its result: "+
			"to show them, declare them or set KeepUndeclared",
			"tool", s.tool.Name, "members", strings.Join(names, ", "))
	}
	return dst
}

// keepPromise returns doc without its undeclared members.
func (c *call) keepPromise(ctx context.Context, doc jsonscan.Document) jsonscan.Document {
	pruned := c.rescan(c.prune(ctx, make([]byte, 0, len(doc.JSON)), doc.JSON))
	if doc.Undeclared && string(pruned.JSON) == "{}" {
		c.info.add("The reply has none of the members that this tool declares, so nothing of it is shown.")
	}
	// To drop an error would turn a failure into a success.
	if why := errorIn(doc.JSON, onlyMessages); why != "" && errorIn(pruned.JSON, onlyMessages) == "" {
		c.info.add(reportsError(why))
	}
	return pruned
}

// dataMarks matches what any format needs in order to hold members.
var dataMarks = regexp.MustCompile(`[{\[<=:,;|"\t\n\x00]`)

// isProse reports whether words are a plain message, such as "Down for maintenance", and cannot be a record.
func isProse(words []byte) bool { return len(words) <= maxStartBytes && !dataMarks.Match(words) }
