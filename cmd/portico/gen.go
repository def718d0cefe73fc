package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/portico/portico/internal/gen"
	"github.com/portico/portico/internal/scan"
)

type genCommand struct {
	Packages []string `arg:"" optional:"" help:"Go packages, as for go build. Default: the whole module."`
	sourceFlags
	Check bool `help:"Change nothing. Exits 1 if a generated file is stale."`
}

func (c genCommand) Run() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if len(c.Packages) == 0 {
		// The code that mounts a package's routes is outside it, and go generate runs inside it.
		goMod, err := exec.Command("go", "env", "GOMOD").Output()
		if err != nil {
			return fmt.Errorf("go env GOMOD: %w", err)
		}
		c.Packages = []string{"./..."}
		if file := strings.TrimSpace(string(goMod)); filepath.Base(file) == "go.mod" {
			c.Packages = []string{filepath.Join(filepath.Dir(file), "...")}
		}
	}
	program, err := scan.Load(dir, c.Tags, c.Packages...)
	if err != nil {
		return err
	}
	plan, err := gen.Generate(program, dir, c.Base)
	if err != nil {
		return err
	}
	if c.Check {
		for _, file := range plan.Changes {
			fmt.Printf("%s is stale; run portico gen\n", program.Relative(file.Path))
		}
		if len(plan.Changes) > 0 {
			return errFinding
		}
		return nil
	}
	if err := gen.Write(plan.Changes); err != nil {
		return err
	}
	for _, file := range plan.Changes {
		fmt.Println(map[bool]string{true: "Wrote", false: "Removed"}[file.Content != nil], program.Relative(file.Path))
	}
	fmt.Println(strings.Join(plan.Notes, "\n"))
	return nil
}
