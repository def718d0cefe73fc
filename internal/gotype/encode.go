package gotype

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/portico/portico/internal/tool"
)

// Arguments returns a value of the request's type as a tool's arguments. An
// optional field that holds its zero value is left out.
func (r *Request) Arguments(input any, write bool) (json.RawMessage, error) {
	v := reflect.ValueOf(input)
	if v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, fmt.Errorf("the input is a nil %T", input)
	}
	args := make(map[string]any, len(r.Params))
	for i, p := range r.Params {
		field, err := reflect.Indirect(v).FieldByIndexErr(r.fields[i])
		absent := err != nil || field.IsZero() && (!p.Required || field.Kind() == reflect.Pointer)
		switch {
		case absent && p.Required:
			return nil, fmt.Errorf("the required %s value %q is nil", p.In, p.Name)
		case absent:
			continue
		case p.In == tool.InQuery && p.MediaType == "" && isEmpty(reflect.Indirect(field)):
			// It would vanish from the query, and the filter with it.
			if write || p.Required {
				return nil, &tool.VisibleError{Message: fmt.Sprintf("%s is empty; give at least one value", p.Name)}
			}
			continue
		}
		// Behind a pointer, so that marshalers with pointer receivers are used.
		addressable := reflect.New(field.Type())
		addressable.Elem().Set(field)
		args[p.Arg] = addressable.Interface()
	}
	return json.Marshal(args)
}

func isEmpty(v reflect.Value) bool {
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}
