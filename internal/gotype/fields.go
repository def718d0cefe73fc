package gotype

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// field is a member of the object that a struct is encoded as.
type field struct {
	reflect.StructField
	owner     reflect.Type
	name      string
	tagged    bool
	omittable bool // omitempty or omitzero
	quoted    bool
	depth     int
	via       []reflect.StructTag // of the embedded structs that it is promoted through
	indirect  bool                // promoted through a pointer, which may be nil
	sealed    bool                // promoted through an unexported pointer, which decoding cannot set
}

// validName is what every version of encoding/json accepts in a tag.
var validName = regexp.MustCompile(`^[\pL\p{Nd}!#$%&()*+\-./:;<=>?@\[\]^_{|}~ ]+$`)

// fields returns the members of struct t in the order that they are encoded.
// Of several with one name the shallowest wins, then the tagged one, and a tie
// removes them all.
func fields(t reflect.Type) []field {
	all := candidates(t, nil)
	byName := map[string][]int{}
	for i, f := range all {
		byName[f.name] = append(byName[f.name], i)
	}
	var kept []field
	for i, f := range all {
		beaten := slices.ContainsFunc(byName[f.name], func(j int) bool {
			rival := all[j]
			return j != i && (rival.depth < f.depth || rival.depth == f.depth && (rival.tagged || !f.tagged))
		})
		if !beaten {
			kept = append(kept, f)
		}
	}
	return kept
}

func candidates(t reflect.Type, within []reflect.Type) []field {
	if slices.Contains(within, t) {
		return nil
	}
	var found []field
	for f := range t.Fields() {
		embedsStruct := f.Anonymous && indirect(f.Type).Kind() == reflect.Struct
		tag := f.Tag.Get("json")
		if tag == "-" || !f.IsExported() && !embedsStruct {
			continue
		}
		name, rest, _ := strings.Cut(tag, ",")
		if name != "" && !validName.MatchString(name) {
			name = askName(name)
		}
		tagged := name != ""
		if embedsStruct && !tagged {
			for _, promoted := range candidates(indirect(f.Type), append(within, t)) {
				if f.Type.Kind() == reflect.Pointer {
					promoted.indirect, promoted.sealed = true, promoted.sealed || !f.IsExported()
				}
				promoted.via = append(promoted.via, f.Tag)
				found = append(found, promoted)
			}
			continue
		}
		if !tagged {
			name = f.Name
		}
		options := strings.Split(rest, ",")
		found = append(found, field{
			StructField: f, owner: t, name: name, tagged: tagged, depth: len(within),
			omittable: slices.Contains(options, "omitempty") || slices.Contains(options, "omitzero"),
			quoted:    slices.Contains(options, "string"),
		})
	}
	return found
}

// askName returns what encoding/json makes of an unusual name in a tag, or "" if
// it ignores it. Go 1.26 and 1.27 differ.
func askName(name string) string {
	const untagged = "Untagged"
	tag := reflect.StructTag("json:" + strconv.Quote(name))
	probe := reflect.StructOf([]reflect.StructField{{Name: untagged, Type: reflect.TypeFor[int](), Tag: tag}})
	encoded, _ := json.Marshal(reflect.Zero(probe).Interface())
	var members map[string]int
	_ = json.Unmarshal(encoded, &members) // with a tag that it refuses, there are none
	for member := range members {
		if member != untagged {
			return member
		}
	}
	return ""
}
