package skilleval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/portico/portico/internal/startup"
	"github.com/portico/portico/internal/text"
	"github.com/portico/portico/internal/yamltree"
	"github.com/portico/portico/skills"
)

const maxScenarioBytes = 4 << 20

// Load reads a scenario from each .yaml, .yml and .json file in fsys, at any
// depth, in path order. Hidden files and folders are left out. The error lists
// every fault, each with its file. Finding no scenario is a fault.
func Load(fsys fs.FS) ([]Scenario, error) {
	var scenarios []Scenario
	var faults startup.Faults
	err := fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(d.Name(), ".")
		if hidden && d.IsDir() {
			return fs.SkipDir
		}
		if hidden || d.IsDir() ||
			!slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
			return nil
		}
		s, err := loadFile(fsys, name)
		if err != nil {
			faults.Add(text.Error(fmt.Errorf("skilleval: %s: %w", name, err)))
		}
		scenarios = append(scenarios, s)
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("skilleval: %w", err)
	case len(faults) > 0:
		return nil, faults.Err()
	case len(scenarios) == 0:
		return nil, errors.New("skilleval: there is no scenario: add a .yaml or .json file")
	}
	return scenarios, nil
}

func loadFile(fsys fs.FS, name string) (Scenario, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return Scenario{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxScenarioBytes+1))
	if err != nil {
		return Scenario{}, err
	}
	return Parse(name, data)
}

// Parse reads one scenario file, as JSON if its name ends in .json and
// otherwise as YAML. A field that it does not know is a fault.
func Parse(name string, data []byte) (Scenario, error) {
	if len(data) > maxScenarioBytes {
		return Scenario{}, fmt.Errorf("the file is over %d MiB: shorten its responses", maxScenarioBytes>>20)
	}
	doc := []byte(skills.File{Data: data}.Text())
	if !strings.EqualFold(path.Ext(name), ".json") {
		var err error
		doc, err = yamltree.ToJSON(doc)
		if err != nil {
			return Scenario{}, err
		}
	}
	var s Scenario
	if err := decode(doc, &s); err != nil {
		return Scenario{}, err
	}
	s.Name = cmp.Or(s.Name, strings.TrimSuffix(name, path.Ext(name)))
	return s, nil
}

// decode refuses unknown and repeated members: a misspelt assertion would check nothing.
func decode(doc []byte, into any) error {
	err := jsonv2.Unmarshal(doc, into, jsonv2.RejectUnknownMembers(true), jsonv2.MatchCaseInsensitiveNames(true))
	wrong, ok := errors.AsType[*jsonv2.SemanticError](err)
	if !ok {
		return err
	}
	place := cmp.Or(text.Line(string(wrong.JSONPointer)), "the document")
	switch {
	case wrong.Err == jsonv2.ErrUnknownName && //nolint:errorlint // only this level's own fault
		wrong.JSONPointer.LastToken() == "arguments":
		return fmt.Errorf("%s is out of place: write it beside the tool, as in called: {tool: NAME, arguments: {...}}",
			place)
	case wrong.Err == jsonv2.ErrUnknownName: //nolint:errorlint // as above
		return fmt.Errorf("%s is not a known field: correct or remove it", place)
	case wrong.Err != nil:
		return fmt.Errorf("%s: %w", place, wrong.Err)
	}
	return fmt.Errorf("%s has the wrong kind of value: it must be a %s", place, wrong.GoType)
}
