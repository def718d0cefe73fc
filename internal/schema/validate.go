package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Validate checks a value that the host wrote against s, and returns one fault. It compiles s each time, so
// it is not for tool calls.
func Validate(s *Schema, value json.RawMessage) error {
	return oneFault(validate(jsonschema.NewCompiler(), s, value))
}

// ValidateReply is Validate for a test of an API's reply. It checks formats too, and lists every fault.
func ValidateReply(s *Schema, reply json.RawMessage) error {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	return validate(compiler, s, reply)
}

func validate(compiler *jsonschema.Compiler, s *Schema, value json.RawMessage) error {
	const name = "urn:portico:schema"
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) { return CompilePattern(pattern) })
	doc, err := Decode(Strict(s))
	if err != nil {
		return err
	}
	if err := compiler.AddResource(name, doc); err != nil {
		return err
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return err
	}
	instance, err := Decode(value)
	if err != nil {
		return err
	}
	return compiled.Validate(instance)
}

// Decode reads one JSON value, with its numbers as json.Number.
func Decode(doc []byte) (any, error) { return jsonschema.UnmarshalJSON(bytes.NewReader(doc)) }

// metaschema is built into the validator, so nothing is fetched.
var metaschema = sync.OnceValue(func() *jsonschema.Schema {
	return jsonschema.NewCompiler().MustCompile("https://json-schema.org/draft/2020-12/schema")
})

// CheckMeta returns one reason why the decoded doc is not a JSON Schema 2020-12, or nil if it is one.
func CheckMeta(doc any) error { return oneFault(metaschema().Validate(doc)) }

// oneFault reduces a validator's report to one of its faults, the same one on every run.
func oneFault(err error) error {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	return errors.New(strings.TrimPrefix(slices.Min(faults(invalid)), "at '': "))
}

func faults(err *jsonschema.ValidationError) []string {
	if len(err.Causes) == 0 {
		return []string{err.Error()}
	}
	var all []string
	for _, cause := range err.Causes {
		all = append(all, faults(cause)...)
	}
	return all
}
