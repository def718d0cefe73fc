package portico

import (
	"reflect"
	"slices"
	"strings"

	"github.com/portico/portico/internal/startup"
)

// faults collects the faults of all the parts.
type faults struct {
	startup.Faults
	subjects []string // what the parts so far have complained of
}

// share copies a setting to the part's field of the same name, such as "OAuth.Store".
func share[T any](f *faults, name string, field *T, value T) {
	_, setting, _ := strings.Cut(name, ".")
	shareAs(f, name, field, setting, value)
}

// shareAs is share for a field that has another name than the setting.
func shareAs[T any](f *faults, name string, field *T, setting string, value T) {
	if reflect.ValueOf(field).Elem().IsZero() {
		*field = value
		return
	}
	f.Addf("%s is set: give it once, as portico.Config.%s", name, setting)
}

// addPart adds the faults from a part's constructor, whose error has the package's
// name and then one fault on each line. Several parts can find the same fault in a
// shared setting, and only the first reports it. They are compared by the text before
// the fix, since each part words its fix differently.
func (f *faults) addPart(err error) {
	part, lines, _ := strings.Cut(err.Error(), ": ")
	earlier := f.subjects
	for line := range strings.SplitSeq(lines, "\n") {
		fault := strings.TrimPrefix(strings.TrimPrefix(line, part+": "), "Config.")
		subject, _, _ := strings.Cut(fault, ":")
		if !slices.Contains(earlier, subject) {
			f.Addf("%s", fault)
		}
		f.subjects = append(f.subjects, subject)
	}
}
