package openapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/portico/portico/internal/apidoc"
	"github.com/portico/portico/internal/startup"
)

// A picker applies a Config's choice, and remembers which of its names matched.
type picker struct {
	cfg       Config
	ids, tags map[string]bool
}

func newPicker(cfg Config) *picker {
	p := &picker{cfg: cfg, ids: map[string]bool{}, tags: map[string]bool{}}
	for _, id := range cfg.IDs {
		p.ids[id] = false
	}
	for _, tag := range cfg.Tags {
		p.tags[strings.ToLower(tag)] = false
	}
	return p
}

// picks reports whether the Config picks op, and whether it does so by name.
func (p *picker) picks(op Operation) (picked, named bool) {
	for _, id := range []string{op.ID, op.Method + " " + op.Path} {
		if _, ok := p.ids[id]; ok && id != "" {
			p.ids[id], named = true, true
		}
	}
	for _, tag := range op.Tags {
		if _, ok := p.tags[strings.ToLower(tag)]; ok {
			p.tags[strings.ToLower(tag)], picked = true, true
		}
	}
	return picked || named || p.cfg.All || p.cfg.Select != nil && p.cfg.Select(op), named
}

// unmatched reports each id and tag that picked nothing.
func (p *picker) unmatched(operations []*apidoc.Operation) startup.Faults {
	var problems startup.Faults
	for _, id := range p.cfg.IDs {
		if !p.ids[id] {
			problems.Addf(`IDs names %q, which the document lacks; use an operationId, or a method and path such as `+
				`"GET /pets/{id}"`, id)
		}
	}
	known := map[string]bool{}
	for _, op := range operations {
		for _, tag := range op.Tags {
			known[tag] = true
		}
	}
	for _, tag := range p.cfg.Tags {
		if !p.tags[strings.ToLower(tag)] {
			problems.Addf("Tags names %q, which no operation has; the tags are %q",
				tag, slices.Sorted(maps.Keys(known)))
		}
	}
	return problems
}
