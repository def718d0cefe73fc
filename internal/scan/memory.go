package scan

import (
	"go/types"
	"slices"
)

// A cell holds a variable, a field or an entry of a map.
type cell struct {
	value *value
	owner *frame // of a local variable
}

// A change records a cell's value. In the trail it is the value before a write,
// which is nil for a new cell. In an outcome it is the value at the end.
type change struct {
	cell  *cell
	value *value
}

// memory lets the scanner take every branch in turn. It keeps a trail of writes,
// undoes them after each branch, and joins what the branches left.
type memory struct {
	trail []change
	// left says that the current path has returned, or jumped elsewhere.
	left bool
}

// A junction is a point where paths meet: the end of a function, a loop or an if.
type junction struct {
	start    int // the trail's length where the paths part
	outcomes []map[*cell]*value
	cells    []change // those that any path wrote, with their values at the start
}

func (m *memory) set(c *cell, v *value) {
	m.trail = append(m.trail, change{c, c.value})
	c.value = v
}

func (m *memory) newCell(v *value) *cell {
	c := new(cell)
	m.set(c, v)
	return c
}

func (m *memory) open() *junction { return &junction{start: len(m.trail)} }

// arrive ends the current path at j.
func (m *memory) arrive(j *junction) {
	if m.left {
		return
	}
	m.left = true
	outcome := make(map[*cell]*value, len(m.trail)-j.start)
	for _, write := range m.trail[j.start:] {
		if _, seen := outcome[write.cell]; seen {
			continue
		}
		outcome[write.cell] = write.cell.value
		if !slices.ContainsFunc(j.outcomes, func(o map[*cell]*value) bool { return o[write.cell] != nil }) {
			j.cells = append(j.cells, write)
		}
	}
	j.outcomes = append(j.outcomes, outcome)
}

// undo goes back to the state where j's paths split. A cell made since then
// keeps its value, for the handlers that have captured it.
func (m *memory) undo(j *junction) {
	for _, write := range slices.Backward(m.trail[j.start:]) {
		if write.value != nil {
			write.cell.value = write.value
		}
	}
	m.trail, m.left = m.trail[:j.start], false
}

// merge goes on from j with what its paths have in common.
func (m *memory) merge(j *junction) {
	if len(j.outcomes) == 0 {
		return // the current path is the only one
	}
	m.arrive(j)
	m.undo(j)
	for _, before := range j.cells {
		if f := before.cell.owner; f != nil && f.returned && !f.escapes {
			continue
		}
		var joined *value
		for _, outcome := range j.outcomes {
			if v := outcome[before.cell]; v != nil {
				joined = join(joined, v)
			} else {
				joined = join(joined, before.value)
			}
		}
		m.trail = append(m.trail, before)
		before.cell.value = joined
	}
}

// fork takes each of n paths from the same state.
func (m *memory) fork(n int, path func(i int)) *junction {
	j := m.open()
	if n == 1 {
		path(0)
		return j
	}
	for i := range n {
		path(i)
		m.arrive(j)
		m.undo(j)
	}
	m.left = true
	m.merge(j)
	return j
}

// perhaps takes a path that the program may skip.
func (m *memory) perhaps(path func()) {
	m.fork(2, func(i int) {
		if i == 0 {
			path()
		}
	})
}

// field returns the cell of a struct's field.
func (o *object) field(f *types.Var) *cell {
	c := o.cells[f.Name()]
	if c == nil {
		c = &cell{value: zero(f.Type())}
		if o.open {
			c.value = unknown(f.Type())
		}
		o.cells[f.Name()] = c
	}
	return c
}

// copyOf returns what assigning v gives: a new struct, or else v itself.
func (m *memory) copyOf(v *value) *value {
	if v.kind != isObject || !is[*types.Struct](v.typ) {
		return v
	}
	copied := newObject(v.typ, v.object.open)
	copied.object.failing = v.object.failing
	for name, c := range v.object.cells {
		copied.object.cells[name] = m.newCell(m.copyOf(c.value))
	}
	return copied
}

// forget drops the constants that code which is not followed may have changed
// through v. Functions, routers and the types of values are kept.
func (m *machine) forget(v *value, depth int) {
	for _, v := range v.options() {
		if v.kind == isPointer {
			m.forget(v.target.value, depth)
			m.set(v.target, vague(v.target.value))
		}
		if v.kind != isObject || depth == 0 {
			continue
		}
		v.object.open = true
		s, ok := deref(v.typ).Underlying().(*types.Struct)
		if !ok {
			for _, c := range v.object.cells {
				m.forgetCell(c, depth)
			}
			continue
		}
		for f := range s.Fields() {
			if c := v.object.cells[f.Name()]; c != nil && (f.Exported() || m.assigned[f.Origin()]) {
				m.forgetCell(c, depth)
			}
		}
	}
}

func (m *machine) forgetCell(c *cell, depth int) {
	m.forget(c.value, depth-1)
	if v := vague(c.value); !same(v, c.value) {
		m.set(c, v)
	}
}

// vague returns v after a change that was not seen.
func vague(v *value) *value {
	known := v.each(func(v *value) *value {
		switch v.kind {
		case isNil:
			return nil
		case isConstant, isPartial:
			return unknown(v.typ)
		case isList:
			return &value{kind: isList, typ: v.typ, items: v.items, loose: true}
		}
		return v
	})
	if known == nil {
		return unknown(v.typ)
	}
	return known
}
