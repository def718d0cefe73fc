package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Validate checks a value against s. It compiles s each time,
// so it is not for tool calls.
func Validate(s *Schema, value json.RawMessage) error {
	const name = "urn:portico:value"
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(Strict(s)))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(name, doc); err != nil {
		return err
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return err
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return err
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](compiled.Validate(instance))
	if !ok {
		return nil
	}
	for len(invalid.Causes) > 0 {
		invalid = invalid.Causes[0]
	}
	return errors.New(strings.TrimPrefix(invalid.Error(), "at '': "))
}
