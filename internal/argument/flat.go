package argument

import (
	"slices"
	"strings"

	"github.com/portico/portico/internal/jsontree"
	"github.com/portico/portico/internal/tool"
)

// regroup returns sent with the body's members where the tool advertises them, inside the body or beside the other
// arguments, if that has one meaning. Otherwise it returns sent. What it moves is checked afterwards like all else.
func (b *Binder) regroup(root *rule, sent jsontree.Node) jsontree.Node {
	body := b.tool.Body()
	if body == nil || body.Fixed != nil || sent.Kind != jsontree.Object {
		return sent
	}
	if given := sent.Get(body.Arg); given != nil && given.Kind != jsontree.Object {
		return sent
	}
	if body.Flat {
		return spread(body, sent)
	}
	return b.nest(root, body, sent)
}

// spread takes the members out of a body that the tool advertises flat.
func spread(body *tool.Param, sent jsontree.Node) jsontree.Node {
	given := sent.Get(body.Arg)
	if given == nil {
		return sent
	}
	args := slices.DeleteFunc(slices.Clone(sent.Items), func(arg jsontree.Node) bool { return arg.Name == body.Arg })
	for _, item := range given.Items {
		i := slices.IndexFunc(body.Members, func(m tool.Param) bool { return m.Name == item.Name })
		if i < 0 || sent.Get(body.Members[i].Arg) != nil {
			return sent
		}
		item.Name = body.Members[i].Arg
		args = append(args, item)
	}
	return jsontree.Node{Kind: jsontree.Object, Items: args}
}

// nest puts the arguments that can only be members of the body inside it.
func (b *Binder) nest(root *rule, body *tool.Param, sent jsontree.Node) jsontree.Node {
	inside := root.members[body.Arg]
	if inside == nil {
		return sent
	}
	given, _ := sent.Member(body.Arg)
	var args, moved []jsontree.Node
	for _, arg := range sent.Items {
		if arg.Name == body.Arg {
			continue
		}
		isArgument := root.members[arg.Name] != nil
		switch {
		case !inside.declares(arg.Name), isArgument && (given.Get(arg.Name) != nil || b.isInPath(arg.Name)):
			args = append(args, arg)
		case isArgument, given.Get(arg.Name) != nil, b.isOtherParameter(arg.Name):
			return sent // it could be meant for either place
		default:
			moved = append(moved, arg)
		}
	}
	if moved == nil {
		return sent
	}
	whole := jsontree.Node{Kind: jsontree.Object, Name: body.Arg, Items: slices.Concat(given.Items, moved)}
	return jsontree.Node{Kind: jsontree.Object, Items: append(args, whole)}
}

// declares reports whether r or one of its branches has a member of this name.
func (r *rule) declares(name string) bool {
	return r.members[name] != nil || slices.ContainsFunc(r.branches, func(b *rule) bool { return b.declares(name) })
}

func (b *Binder) isInPath(arg string) bool {
	return slices.ContainsFunc(b.tool.Params, func(p tool.Param) bool { return p.In == tool.InPath && p.Arg == arg })
}

// isOtherParameter reports whether name could mean a parameter that is hidden, fixed or renamed.
func (b *Binder) isOtherParameter(name string) bool {
	means := func(p tool.Param) bool { return strings.EqualFold(p.Arg, name) || strings.EqualFold(p.Name, name) }
	return slices.ContainsFunc(b.tool.Params, means) || slices.ContainsFunc(b.tool.Hidden, means)
}

// gather adds to the checked args, and to their values, the body that a flat tool's arguments make.
func (b *Binder) gather(args jsontree.Node, values Values) (jsontree.Node, error) {
	body := b.tool.Body()
	if body == nil || !body.Flat {
		return args, nil
	}
	whole := jsontree.Node{Kind: jsontree.Object, Name: body.Arg, Items: make([]jsontree.Node, 0, len(args.Items))}
	for _, arg := range args.Items {
		for i := range body.Members {
			if m := &body.Members[i]; m.Arg == arg.Name {
				arg.Name = m.Name
				whole.Items = append(whole.Items, arg)
				break
			}
		}
	}
	if len(whole.Items) == 0 && !body.Required {
		return args, nil
	}
	var list tool.Mistakes
	for i := range body.Members {
		if m := &body.Members[i]; m.RequiredWithOthers && values[m.Arg] == nil {
			list.Addf(m.Arg, m.Arg, "is required when %s is given", body.Shown(whole.Child(body.Arg, 0)))
		}
	}
	values[body.Arg] = whole.AppendCompact(nil)
	args.Items = append(slices.Clip(args.Items), whole)
	return args, list.Err()
}
