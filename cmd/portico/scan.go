package main

import (
	"fmt"

	"github.com/portico/portico/internal/gen"
	"github.com/portico/portico/internal/scan"
)

// sourceFlags say how to read the host's Go source.
type sourceFlags struct {
	Tags []string `help:"Build tags, with commas between them."`
	Base *string  `placeholder:"/PREFIX" help:"The prefix of all paths, if it is set at run time; / for none."`
}

type scanCommand struct {
	Packages []string `arg:"" optional:"" default:"./..." help:"Go packages, as for go build. Default: ./..."`
	sourceFlags
	JSON  bool   `name:"json" xor:"json" help:"Print JSON."`
	Mark  string `placeholder:"PATTERN" xor:"mode,json" help:"Mark the handlers that match, such as '/api/*'."`
	Check bool   `xor:"mode" help:"Hold annotations and Call patterns to the handlers. Exits 1 on a fault."`
}

func (c scanCommand) Run() error {
	program, err := scan.Load(".", c.Tags, c.Packages...)
	if err != nil {
		return err
	}
	if err := gen.CheckMarks(program); err != nil {
		return err
	}
	api, err := program.Scan(c.Base)
	if err != nil {
		return err
	}
	if c.Check {
		findings := api.Check()
		return conclude(c.JSON, findings, findings.String(), len(findings.Faults) > 0)
	}
	if c.Mark == "" {
		report := api.Report()
		return conclude(c.JSON, report, report.String(), false)
	}
	files, added, err := gen.Mark(api, c.Mark)
	if err != nil {
		return err
	}
	if err := gen.Write(files); err != nil {
		return err
	}
	for _, line := range added {
		fmt.Println(line)
	}
	fmt.Printf("Marks added: %d. Remove those that a model should not call, and run portico gen.\n", len(added))
	return nil
}
