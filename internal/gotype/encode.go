package gotype

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/portico/portico/internal/tool"
)

// Arguments returns a value of the request's type as a tool's arguments. A nil
// pointer is left out. So is the zero value of an optional field, on a read or if
// the field says omitempty. A write otherwise sends zero values, because dropping
// a filter would make it affect more records.
func (r *Request) Arguments(input any, write bool) (json.RawMessage, error) {
	v := reflect.ValueOf(input)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, fmt.Errorf("the input is a nil %T", input)
	}
	args := make(map[string]any, len(r.Params))
	for i, p := range r.Params {
		field, err := reflect.Indirect(v).FieldByIndexErr(r.fields[i].Index)
		optional := !p.Required && (!write || omitsEmpty(r.fields[i], p.In))
		absent := err != nil || field.IsZero() && (optional || field.Kind() == reflect.Pointer)
		switch {
		case absent && p.Required:
			return nil, fmt.Errorf("the required %s value %q is nil", p.In, p.Name)
		case absent:
			continue
		case p.In == tool.InQuery && p.MediaType == "" && isEmpty(reflect.Indirect(field)):
			// It would vanish from the query, and the filter with it.
			if !optional {
				return nil, &tool.VisibleError{Message: fmt.Sprintf("%s is empty; give at least one value", p.Name)}
			}
			continue
		}
		if r.fields[i].Type == reflect.TypeFor[parsedText]() {
			args[p.Arg] = ginText(r.fields[i], reflect.Indirect(field).Interface())
			continue
		}
		// Behind a pointer, so that marshalers with pointer receivers are used.
		addressable := reflect.New(field.Type())
		addressable.Elem().Set(field)
		args[p.Arg] = addressable.Interface()
		if p.In != tool.InBody || p.IsJSON() || len(formNames(field.Type())) == 0 {
			continue
		}
		if args[p.Arg], err = asForm(args[p.Arg], formNames(field.Type())); err != nil {
			return nil, err
		}
	}
	return json.Marshal(args)
}

// asForm returns the JSON members of body under the names that formNames gives.
func asForm(body any, names map[string]string) (map[string]json.RawMessage, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &members); err != nil {
		return nil, err
	}
	form := map[string]json.RawMessage{}
	for name, value := range members {
		if names[name] != "-" {
			form[cmp.Or(names[name], name)] = value
		}
	}
	return form, nil
}

func omitsEmpty(f reflect.StructField, in tool.Location) bool {
	key := string(in)
	if in == tool.InBody {
		key = "json"
	}
	return slices.Contains(strings.Split(f.Tag.Get(key), ",")[1:], "omitempty")
}

func isEmpty(v reflect.Value) bool {
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}
