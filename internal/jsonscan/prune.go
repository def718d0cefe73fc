package jsonscan

import (
	"bytes"

	"github.com/portico/portico/internal/schema"
)

// Prune appends a Document's JSON without the members that a closed object in s lacks. It pays no heed to types or to
// AnyOf. If dropped is not nil, it gets the path to each such member, with "*" for a key of a map.
func Prune(dst, doc []byte, s *schema.Schema, dropped func(path []string)) []byte {
	p := pruner{doc: doc, out: dst, dropped: dropped}
	p.value(0, s)
	return p.out
}

type pruner struct {
	doc, out []byte
	path     []string
	dropped  func([]string)
}

// value copies the value at i, and returns the offset after it.
func (p *pruner) value(i int, s *schema.Schema) int {
	if s == nil || p.doc[i] != '{' && p.doc[i] != '[' {
		end := Skip(p.doc, i)
		value := p.doc[i:end]
		// A record that was encoded twice holds every member.
		if s != nil && len(s.Properties) > 0 && value[0] == '"' && bytes.IndexByte(value, '{') >= 0 {
			value = []byte(`"(withheld)"`)
		}
		p.out = append(p.out, value...)
		return end
	}
	if p.doc[i] == '{' {
		return p.object(i, s)
	}
	p.out = append(p.out, '[')
	for i++; p.doc[i] != ']'; {
		if p.doc[i] == ',' {
			p.out = append(p.out, ',')
			i++
		}
		i = p.value(i, s.Items)
	}
	p.out = append(p.out, ']')
	return i + 1
}

func (p *pruner) object(i int, s *schema.Schema) int {
	p.out = append(p.out, '{')
	empty := len(p.out)
	for i++; p.doc[i] != '}'; {
		if p.doc[i] == ',' {
			i++
		}
		colon := skipString(p.doc, i)
		name := Unquote(p.doc[i:colon])
		step, member := "*", s.AdditionalProperties
		at := indexOf(s, name)
		if at >= 0 {
			step, member = s.Properties[at].Name, s.Properties[at].Schema
		}
		if at < 0 && s.Closed {
			if p.dropped != nil {
				p.dropped(append(p.path, string(name)))
			}
			i = Skip(p.doc, colon+1)
			continue
		}
		if len(p.out) > empty {
			p.out = append(p.out, ',')
		}
		p.out, p.path = append(p.out, p.doc[i:colon+1]...), append(p.path, step)
		i = p.value(colon+1, member)
		p.path = p.path[:len(p.path)-1]
	}
	p.out = append(p.out, '}')
	return i + 1
}
