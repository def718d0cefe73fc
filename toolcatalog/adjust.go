package toolcatalog

import (
	"fmt"
	"maps"
	"slices"
	"sync"
)

// adjustments are the changes that [Catalog.Adjust] has asked for.
type adjustments struct {
	mu      sync.Mutex
	changes map[string][]func(*Tool)
	applied map[string]bool
}

// Adjust changes the route tool with this name, whether it is added before this
// call or after. Use it to set what a //portico:tool mark cannot, without
// editing the file that portico gen wrote. If no route tool has the name, that
// is a mistake at start-up.
//
// change may run more than once. Each time it gets the tool as it was added,
// with maps that are never nil. It must not call the catalogue.
func (c *Catalog) Adjust(name string, change func(*Tool)) {
	a := &c.adjustments
	a.mu.Lock()
	if a.changes == nil {
		a.changes, a.applied = map[string][]func(*Tool){}, map[string]bool{}
	}
	if change != nil {
		a.changes[name] = append(a.changes[name], change)
	}
	a.mu.Unlock()
	c.inner().AddCheck(func() error {
		a.mu.Lock()
		defer a.mu.Unlock()
		if change == nil {
			return fmt.Errorf("the function given to Adjust for %q is nil; pass one", name)
		}
		if !a.applied[name] {
			return fmt.Errorf("no tool of a route is named %q; correct the name given to Adjust", name)
		}
		return nil
	})
}

// apply returns t with its changes.
func (a *adjustments) apply(t Tool) Tool {
	a.mu.Lock()
	defer a.mu.Unlock()
	changes := a.changes[t.Name]
	if len(changes) == 0 {
		return t
	}
	a.applied[t.Name] = true
	t.Tags, t.Fix, t.Rename, t.Meta = writable(t.Tags), writable(t.Fix), writable(t.Rename), writable(t.Meta)
	for _, list := range []*[]string{&t.Permissions, &t.Pick, &t.Require, &t.Hide, &t.ReplyHeaders, &t.Examples} {
		*list = slices.Clone(*list)
	}
	for _, change := range changes {
		change(&t)
	}
	return t
}

// writable returns a copy of m that is not nil.
func writable[V any](m map[string]V) map[string]V {
	copied := map[string]V{}
	maps.Copy(copied, m)
	return copied
}
