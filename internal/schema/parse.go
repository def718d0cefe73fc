package schema

import (
	"fmt"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/startup"
)

// Parse reads a standalone JSON Schema of any draft, whose references stay
// within it. The error names each keyword that is invalid. Keywords that Schema
// lacks, such as not and if, are left to the API.
func Parse(doc []byte) (*Schema, error) {
	root, err := jsontree.ParseDocument(doc)
	if err != nil {
		return nil, fmt.Errorf("the schema is not JSON: %w", err)
	}
	finder := jsontree.Finder{Root: root}
	flaws := map[*jsontree.Node]string{}
	r := Reader{
		Flaw: func(at *jsontree.Node, reason string) { flaws[at] = reason },
		Resolve: func(ref string) (*jsontree.Node, error) {
			id, fragment, _ := strings.Cut(ref, "#")
			in := &finder
			if id != "" {
				in = &jsontree.Finder{Root: finder.Identified(id)}
				if in.Root == nil {
					return nil, fmt.Errorf("%q is outside the schema: put it under $defs", ref)
				}
			}
			if n := in.Find(fragment); n != nil {
				return n, nil
			}
			return nil, fmt.Errorf("%q points to nothing", ref)
		},
	}
	s := r.Read(root)
	if len(flaws) == 0 {
		return s, nil
	}
	var faults startup.Faults
	root.Walk(func(n *jsontree.Node, path []string) {
		if reason, ok := flaws[n]; ok {
			faults.Addf("#%s: %s", jsontree.Pointer(path...), reason)
		}
	})
	return nil, faults.Err()
}
