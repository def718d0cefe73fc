package tool

import (
	"encoding/json"
	"slices"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
)

// Defaults are what is added within a value before it is sent. They may form cycles, and nil adds nothing.
type Defaults struct {
	Members []jsontree.Node // added to an object that lacks them

	inside map[string]*Defaults // of the declared members
	each   *Defaults            // of a list's items, or a map's values
}

// Fill returns n with the members that it lacks, at any depth.
func (d *Defaults) Fill(n jsontree.Node) jsontree.Node {
	if d == nil {
		return n
	}
	n.Items = slices.Clone(n.Items)
	for _, member := range d.Members {
		if n.Kind == jsontree.Object && n.Get(member.Name) == nil {
			n.Items = append(n.Items, member)
		}
	}
	for i, item := range n.Items {
		inner, declared := d.inside[item.Name]
		if !declared {
			inner = d.each
		}
		n.Items[i] = inner.Fill(item)
	}
	return n
}

// Supplies reports whether member is just what d adds to an object that lacks it.
func (d *Defaults) Supplies(member jsontree.Node) bool {
	return d != nil && slices.ContainsFunc(d.Members, func(standard jsontree.Node) bool {
		if standard.Name != member.Name {
			return false
		}
		standard = d.inside[member.Name].Fill(standard)
		return slices.Equal(standard.AppendCompact(nil), member.AppendCompact(nil))
	})
}

// SendDefault makes the default in p's schema, if it has one, the value that is sent when the model gives none.
func (p *Param) SendDefault() {
	flat := schema.NewCleaner().Flat(p.Schema)
	if _, ok := defaultOf(flat); ok {
		p.Default = flat.Default
	}
}

// defaultOf passes over null and an empty list or object, because a query or header writes them as nothing.
func defaultOf(flat *schema.Schema) (jsontree.Node, bool) {
	n, bad := jsontree.Parse(flat.Default, 0)
	return n, bad == nil && (n.IsScalar() || len(n.Items) > 0)
}

// SendMemberDefaults is SendDefault for the members inside p. An object that the model left out is sent just to
// carry its members' defaults, unless it has a member that the model must give, or is recursive.
func (p *Param) SendMemberDefaults() { p.readMemberDefaults(true) }

// CompleteObjects gives each object that the model sends within p the defaults of the members that it lacks. It adds
// no object, so a function still gets nil for a pointer that the model left out.
func (p *Param) CompleteObjects() { p.readMemberDefaults(false) }

func (p *Param) readMemberDefaults(addsObjects bool) {
	r := defaultsReader{cleaner: schema.NewCleaner(), made: map[*schema.Schema]*Defaults{},
		open: map[*Defaults]bool{}, recurs: map[*Defaults]bool{}, addsObjects: addsObjects}
	d := r.read(p.Schema)
	if !r.found {
		return
	}
	p.MemberDefaults = d
	if p.Default == nil && !p.Required && r.standsAlone(d, p.Schema) {
		p.Default = json.RawMessage("{}")
	}
}

type defaultsReader struct {
	cleaner      *schema.Cleaner
	made         map[*schema.Schema]*Defaults
	open, recurs map[*Defaults]bool // those that are being read, and those that were met again meanwhile
	addsObjects  bool               // an object that the model left out is sent for the sake of its defaults
	found        bool
}

func (r *defaultsReader) read(s *schema.Schema) *Defaults {
	if d, ok := r.made[s]; ok || s == nil {
		r.recurs[d] = r.recurs[d] || r.open[d]
		return d
	}
	d, flat := &Defaults{inside: map[string]*Defaults{}}, r.cleaner.Flat(s)
	r.made[s], r.open[d] = d, true
	defer delete(r.open, d)
	for _, p := range flat.Properties {
		inner := r.read(p.Schema)
		d.inside[p.Name] = inner
		value, ok := defaultOf(r.cleaner.Flat(p.Schema))
		if !ok && !r.recurs[inner] && r.standsAlone(inner, p.Schema) {
			value, ok = jsontree.Node{Kind: jsontree.Object}, true
		}
		if ok {
			value.Name, r.found = p.Name, true
			d.Members = append(d.Members, value)
		}
	}
	d.each = r.read(flat.Items)
	if d.each == nil {
		d.each = r.read(flat.AdditionalProperties)
	}
	return d
}

// standsAlone reports whether d, which was read from s, may be sent as an object with nothing from the model.
func (r *defaultsReader) standsAlone(d *Defaults, s *schema.Schema) bool {
	return r.addsObjects && d != nil && d.Members != nil && len(r.cleaner.Flat(s).Required) == 0
}

// needRecord removes the defaults from a write's path arguments, so that the model must name the record that it
// changes. An argument with only one possible value keeps its default.
func (t *Tool) needRecord() {
	for i := range t.Params {
		p := &t.Params[i]
		if p.In == InPath && p.Default != nil && len(schema.NewCleaner().Flat(p.Schema).Enum) != 1 {
			p.Default = nil
		}
	}
}
