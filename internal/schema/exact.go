package schema

// ExactOutput is Output for a reply that Portico itself encodes from the Go type behind root. A string, a number or a
// struct cannot be null there, so the schema does not say that it may be.
func (c *Cleaner) ExactOutput(root *Schema, reserve int) *Schema {
	top := *c.exact.view(root)
	if c.Flat(root).Types&Null == 0 {
		top.Types &^= Null
	}
	return c.exact.fit(&top, MaxOutputBytes-reserve, false)
}

// exactView is outputView, with null only where Go can write it. A list or a map may be nil whatever its tags say.
func (c *Cleaner) exactView(f *Schema) *Schema {
	s, types := c.outputView(f), c.typeOf(f)
	isMap := types&Object != 0 && len(f.Properties) == 0
	if types&(Null|Array) == 0 && !isMap {
		s.Types &^= Null
	}
	return s
}
