package gotype

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// FuncInput is a struct whose JSON members are a function's arguments.
type FuncInput struct {
	Params   []tool.Param
	defaults map[string]json.RawMessage
}

// FuncInput reads the members of t.
func (r Reader) FuncInput(t reflect.Type) (*FuncInput, error) {
	in := &FuncInput{defaults: map[string]json.RawMessage{}}
	t, err := structType(t)
	if err != nil {
		return in, err
	}
	defer r.Walker.read(reading{onlyStated: r.OnlyStated})()
	var problems startup.Faults
	members := r.Walker.Members(t)
	for _, m := range members {
		p := tool.Param{Name: m.Name, In: tool.InFunc, Required: m.Required, Schema: m.Schema, Mask: Mask(m.Type)}
		if err := markPageSize(&p, m.Tag); err != nil {
			problems.Addf("argument %q: %w", m.Name, err)
		}
		if place := locations(reflect.StructField{Tag: m.Tag}); place != nil && m.Tag.Get("json") == "" {
			problems.Addf("argument %q: a function's input is JSON, so its %s tag names nothing; use a json tag",
				m.Name, place[0])
		}
		if m.Schema.Default != nil {
			in.defaults[m.Name] = m.Schema.Default
		}
		in.Params = append(in.Params, p)
	}
	tool.NameArguments(in.Params)
	for i, m := range members {
		in.Params[i].Arg = cmp.Or(m.Tag.Get("argument"), in.Params[i].Arg)
	}
	return in, problems.Err()
}

// Decode reads checked arguments, keyed by Param.Name, into a T. An absent
// argument gets its default: no API stands behind a function to supply it.
func Decode[T any](in *FuncInput, args json.RawMessage) (T, error) {
	var v T
	if len(in.defaults) > 0 {
		members := maps.Clone(in.defaults)
		err := json.Unmarshal(args, &members)
		if err == nil {
			args, err = json.Marshal(members)
		}
		if err != nil {
			return v, err
		}
	}
	if err := json.Unmarshal(args, &v); err != nil {
		return v, blame[T](in, args, err)
	}
	return v, nil
}

// blame names each argument that its schema allows but its Go type does not,
// such as a malformed UUID or an integer that overflows.
func blame[T any](in *FuncInput, args json.RawMessage, cause error) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(args, &members); err != nil {
		return err
	}
	var wrong []string
	for _, p := range in.Params {
		value, ok := members[p.Name]
		if !ok {
			continue
		}
		alone, err := json.Marshal(map[string]json.RawMessage{p.Name: value})
		if err == nil {
			err = json.Unmarshal(alone, new(T))
		}
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			wrong = append(wrong, fmt.Sprintf("%s: the %s is out of range or of the wrong type", p.Arg, mismatch.Value))
		} else if err != nil {
			wrong = append(wrong, fmt.Sprintf("%s: %v", p.Arg, err))
		}
	}
	if wrong == nil {
		return cause
	}
	return invalid(wrong)
}
