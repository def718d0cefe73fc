package scan

import (
	"go/token"
	"go/types"
	"net/http"
	"slices"
	"strings"

	"github.com/portico/portico/internal/route"
	"github.com/portico/portico/internal/tool"
)

// note records a doubt about a route.
func (a *assembly) note(r *Route, part Part, pos token.Pos, reason string) {
	r.Unsure = append(r.Unsure, Doubt{part, reason, a.Position(pos)})
}

func (a *assembly) setPath(r *Route, path string, gapAt, site token.Pos) {
	if !gapAt.IsValid() {
		gapAt = site
	}
	if rest := strings.TrimLeft(strings.TrimPrefix(path, "/"), gap); len(rest) < len(strings.TrimPrefix(path, "/")) &&
		strings.HasPrefix(rest, "/") {
		if path = rest; a.base != nil {
			path = strings.TrimSuffix(*a.base, "/") + rest
		} else {
			a.note(r, BasePart, gapAt, "the path follows a prefix that is set at run time")
		}
	}
	if strings.Contains(path, gap) {
		a.note(r, RoutePart, gapAt, "a part of the path is set at run time")
	}
	if strings.Contains(r.Method, gap) {
		r.Method = ""
		a.note(r, RoutePart, site, "the method is set at run time")
	}
	r.Path = strings.ReplaceAll(path, gap, "{?}")
}

func handlerOf(l link) Handler {
	d := l.within
	h := Handler{Name: d.object.Name(), Package: d.pkg, Doc: d.doc, Pos: d.node.Pos(), Named: l.named}
	if fn, ok := d.object.(*types.Func); ok && fn.Signature().Recv() != nil {
		_, receiver := typeName(fn.Signature().Recv().Type())
		h.Name = receiver + "." + h.Name
	}
	h.Name = d.pkg.Types.Name() + "." + h.Name
	if l.code != d.node && d.wires {
		h.Doc, h.Pos, h.Inline = nil, l.code.Pos(), true
	}
	return h
}

// setArguments gives r an argument for each wildcard of its path, and then the others that are read.
func (a *assembly) setArguments(r *Route, reads []*Argument) {
	add := func(read Argument) {
		if !slices.ContainsFunc(r.Arguments, read.Is) {
			read.finish()
			r.Arguments = append(r.Arguments, &read)
		}
	}
	pattern, _ := route.Parse(strings.ReplaceAll(r.Path, "{?}", "")) // a path that is not valid has no wildcards
	for _, wildcard := range pattern.Wildcards() {
		read := Argument{In: InPath, Name: wildcard.Name}
		if i := slices.IndexFunc(reads, read.Is); i >= 0 {
			read = *reads[i]
		}
		read.Incidental, read.List, read.Comma = false, false, false
		add(read)
	}
	for _, read := range reads {
		if read.In == InPath {
			continue
		}
		read := *read
		twin := func(o *Argument) bool { return o.In == InHeader && strings.EqualFold(o.Name, read.Name) }
		if read.In == InQuery && tool.IsCredentialHeader(read.Name) && slices.ContainsFunc(reads, twin) {
			read.Incidental = true
		}
		add(read)
	}
}

func (a *assembly) setPayloads(r *Route, x *exchange) {
	for _, d := range x.doubts {
		r.Unsure = append(r.Unsure, d.Doubt)
	}
	bodies := x.bodies
	if members := append(r.In(inForm), r.In(inEither)...); len(members) > 0 {
		form := Payload{Media: Form, Members: members, ContentType: "application/x-www-form-urlencoded", pos: r.site()}
		if slices.ContainsFunc(members, (*Argument).IsFile) {
			form.ContentType = "multipart/form-data"
		}
		// A client that sends JSON can only put a form's values in the query.
		if slices.ContainsFunc(bodies, isJSON) && !slices.ContainsFunc(members, (*Argument).IsFile) {
			for _, member := range r.In(inEither) {
				member.In = InQuery
			}
		} else {
			bodies = append(slices.Clone(bodies), form)
		}
	}
	r.Arguments = slices.DeleteFunc(r.Arguments, func(a *Argument) bool { return a.In.isForm() })
	if slices.ContainsFunc(bodies, isJSON) {
		bodies = slices.DeleteFunc(slices.Clone(bodies), func(p Payload) bool { return p.Media == Bytes })
	}
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		bodies = slices.DeleteFunc(slices.Clone(bodies), func(p Payload) bool { return p.weak || !isJSON(p) })
		if len(bodies) > 0 {
			a.note(r, BodyPart, bodies[0].pos, "it decodes a body, and a "+r.Method+" seldom has one")
		}
	}
	r.Body = a.theOne(r, BodyPart, distinct(bodies))
	replies, around := x.successes()
	for _, p := range around {
		a.note(r, ReplyPart, p.pos, "middleware may send "+p.String()+" instead")
	}
	for _, p := range x.otherFallbacks(replies) {
		a.note(r, ReplyPart, p.pos, "after an error it may send "+p.String()+" as a success")
	}
	r.Reply = a.theOne(r, ReplyPart, replies)
	if len(replies) > 1 {
		r.Replies = replies
	}
	if r.Reply.Media == JSON && types.IsInterface(r.Reply.Type) && !r.Reply.weak {
		a.note(r, ReplyPart, r.Reply.pos, "the type that is encoded cannot be told")
	}
	r.MayBeEmpty = x.mayBeEmpty
}

func isJSON(p Payload) bool { return p.Media == JSON }

// theOne returns the only payload. If there are several, it records a doubt and
// returns the last one that has a type.
func (a *assembly) theOne(r *Route, part Part, all []Payload) Payload {
	if len(all) == 0 {
		return Payload{Media: None}
	}
	one := all[len(all)-1]
	if len(all) == 1 {
		return one
	}
	var names []string
	for _, p := range all {
		names = append(names, p.String())
		if p.Media == JSON && !types.IsInterface(p.Type) {
			one = p
		}
	}
	a.note(r, part, one.pos, "it is one of "+strings.Join(names, ", "))
	return one
}
