package argument

import (
	"slices"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/tool"
)

// checkPlaces refuses a member that a document's JSON body does not declare, and that is named like a parameter of the
// query. Most servers would ignore it, so that a dry run becomes a real write. Rails and Grape would take it for the
// parameter, even one that is hidden, fixed or a credential.
func (b *Binder) checkPlaces(root *rule, args *jsontree.Node, list *tool.Mistakes) {
	body := b.tool.Body()
	if !b.tool.Documented || body == nil || !body.IsJSON() && body.Forms == nil {
		return
	}
	var spellings []*spelling
	if s := root.spellings[body.Arg]; s != nil {
		spellings = s.all
	}
	// In a map or an object that is not described, any name may be data.
	isRecord := slices.ContainsFunc(spellings, func(s *spelling) bool { return s.targets != nil }) &&
		!slices.ContainsFunc(spellings, func(s *spelling) bool { return s.isMap })
	for member := range args.Get(body.Arg).Members() {
		isNamesake := func(p tool.Param) bool { return p.In == tool.InQuery && schema.SameName(p.Name, member.Name) }
		i, hidden := slices.IndexFunc(b.tool.Params, isNamesake), slices.ContainsFunc(b.tool.Hidden, isNamesake)
		if i < 0 && !hidden {
			continue
		}
		if _, declared := stepInto(spellings, step{member.Name, -1}); declared {
			continue
		}
		path := body.Shown(jsontree.Join(body.Arg, member.Name))
		if hidden || b.tool.Params[i].Fixed != nil {
			list.Addf(body.Arg, path, "has the name of another parameter of this tool, so it cannot be set here")
		} else if arg := b.tool.Params[i].Arg; isRecord && !repeats(member, args.Get(arg)) {
			list.Addf(body.Arg, path, "is no member of the body; give it as the argument %q", arg)
		}
	}
}

// repeats reports whether member has the value of arg, which may be nil.
func repeats(member, arg *jsontree.Node) bool {
	return arg != nil && slices.Equal(appendKey(nil, member), appendKey(nil, arg))
}
