package gotype

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/portico/portico/internal/schema"
	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/tool"
)

// PromptArgs returns the input's members as a prompt's arguments. A person types
// each as text, so none can have members of its own.
func (in *FuncInput) PromptArgs() ([]tool.PromptArg, error) {
	var args []tool.PromptArg
	var problems startup.Faults
	for _, p := range in.Params {
		if p.Schema.Types&(schema.Object|schema.Array) != 0 {
			problems.Addf("argument %q is typed as text; make it a string, a number or a boolean", p.Name)
		}
		args = append(args, tool.PromptArg{Name: p.Arg, Description: p.Schema.Description, Required: p.Required})
	}
	return args, problems.Err()
}

// DecodeTexts checks a prompt's arguments and reads them into a T. A form sends
// "" for an optional argument that was left blank.
func DecodeTexts[T any](in *FuncInput, texts map[string]string) (T, error) {
	members := map[string]json.RawMessage{}
	var wrong []string
	for _, p := range in.Params {
		text := texts[p.Arg]
		if text == "" && !p.Required {
			continue
		}
		value, err := Literal(p.Schema, text)
		if err == nil {
			err = schema.Validate(p.Schema, value)
		}
		if err != nil {
			wrong = append(wrong, fmt.Sprintf("%s: %v", p.Arg, err))
		}
		members[p.Name] = value
	}
	var none T
	if wrong != nil {
		return none, invalid(wrong)
	}
	args, err := json.Marshal(members)
	if err != nil {
		return none, err
	}
	return Decode[T](in, args)
}

// invalid has status 400 because nothing has run, so nothing has changed.
func invalid(wrong []string) error {
	return &tool.VisibleError{Message: "Invalid arguments. " + strings.Join(wrong, "; "), Status: http.StatusBadRequest}
}
