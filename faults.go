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

// share gives a part's field, which is named like "OAuth.Store", the value of the setting of the same name.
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

// addPart adds the faults from a part's constructor, which gives one a line after the
// package's name. Several parts find the same fault in a shared setting, and only the
// first reports it: they word the fix differently, but not what comes before it.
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
