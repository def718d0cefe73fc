package skills_test

import (
	"embed"
	"fmt"
	"log"

	"github.com/portico/portico/skills"
)

//go:embed testdata/skills
var skillFiles embed.FS

func Example() {
	all, err := skills.Load(skillFiles)
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range skills.Lint(all) {
		log.Print(finding)
	}

	for _, s := range all {
		fmt.Printf("%s (%s): %s\n", s.Name, s.Title, s.Summary())
		for _, f := range s.References() {
			fmt.Println("  " + f.Path)
		}
	}
	// Output:
	// orders (Orders): Finds, changes and cancels orders.
	//   reference/refunds.md
}
