package contract

import (
	"encoding/json"
	"strings"

	"github.com/portico/portico/internal/gotype"
	"github.com/portico/portico/internal/schema"
)

const everyType = schema.Null<<1 - 1

// typesOf returns every type that s allows. A number may be an integer.
func typesOf(s *schema.Schema) schema.Types {
	if s.Types == 0 {
		return everyType
	}
	if s.Types&schema.Number != 0 {
		return s.Types | schema.Integer
	}
	return s.Types
}

func words(t schema.Types) string {
	if t == 0 || t == everyType {
		return "any value"
	}
	return strings.Join(gotype.Nouns(t), " or ")
}

func (d *differ) types(found *changes, was, is *schema.Schema) {
	before, after := typesOf(was), typesOf(is)
	if d.output { // where null is always allowed
		before, after = before&^schema.Null, after&^schema.Null
	}
	lost, gained := before&^after, after&^before
	if lost|gained == 0 {
		return
	}
	switch {
	case d.output:
		found.addf(gained != 0 && is.Types != 0, "", "changed from %s to %s", words(was.Types&^schema.Null),
			words(is.Types&^schema.Null))
	case lost == schema.Null && gained == 0:
		found.addf(true, "", "can no longer be null")
	case gained == schema.Null && lost == 0:
		found.addf(false, "", "can now be null")
	default:
		found.addf(lost != 0, "", "changed from %s to %s", words(was.Types), words(is.Types))
	}
}

func annotations(found *changes, was, is *schema.Schema) {
	if was.Description != is.Description {
		found.addf(false, "", "has a new description")
	}
	if changed := key(was.Default) != key(is.Default); changed && is.Default == nil {
		found.addf(false, "", "no longer has a default")
	} else if changed {
		found.addf(false, "", "now defaults to %s", is.Default)
	}
	if is.Deprecated && !was.Deprecated {
		found.addf(false, "", "is now deprecated")
	} else if was.Deprecated && !is.Deprecated {
		found.addf(false, "", "is no longer deprecated")
	}
}

// key is equal for values that are equal, however they are written.
func key(value json.RawMessage) string {
	if n := rational(json.Number(value)); n != nil {
		return n.String()
	}
	var v any
	if json.Unmarshal(value, &v) != nil { // a number out of range, or no value
		return string(value)
	}
	canonical, _ := json.Marshal(v) // what was decoded can be encoded
	return string(canonical)
}

func enum(found *changes, was, is []json.RawMessage) {
	switch {
	case len(was) == 0 && len(is) > 0:
		found.addf(true, "", "now accepts only %s", missing(is, nil))
	case len(was) > 0 && len(is) == 0:
		found.addf(false, "", "is no longer limited to a list of values")
	default:
		if lost := missing(was, is); lost != "" {
			found.addf(true, "", "no longer accepts %s", lost)
		}
		if gained := missing(is, was); gained != "" {
			found.addf(false, "", "now also accepts %s", gained)
		}
	}
}

// missing lists the values that are not among others.
func missing(values, others []json.RawMessage) string {
	known := map[string]bool{}
	for _, v := range others {
		known[key(v)] = true
	}
	var list []string
	for _, v := range values {
		if !known[key(v)] {
			list = append(list, string(v))
		}
	}
	return strings.Join(list, ", ")
}
