package openapi_test

import (
	_ "embed"
	"fmt"
	"log"
	"net/http"
	"slices"

	"github.com/portico/portico/toolcatalog"
	"github.com/portico/portico/toolcatalog/openapi"
)

//go:embed testdata/pets.yaml
var petstore []byte

func ExampleAdd() {
	cat := toolcatalog.New()
	report, err := openapi.Add(cat, petstore, openapi.Config{Tags: []string{"pets"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Tools)
	// Output: [list_pets add_pet]
}

func ExampleConfig_customize() {
	cfg := openapi.Config{
		Select: func(op openapi.Operation) bool { return op.Method == http.MethodGet },
		Customize: func(op openapi.Operation, t *openapi.Tool) {
			if op.Method == http.MethodGet {
				t.Permissions = append(t.Permissions, t.Toolset+":read")
			}
			if slices.Contains(t.Arguments, "debug") {
				t.Hide = append(t.Hide, "debug")
			}
		},
	}
	report, err := openapi.AddFile(toolcatalog.New(), "testdata/pets.yaml", cfg)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Tools)
	// Output: [list_pets add_pet]
}

//go:embed testdata/pets.overlay.yaml
var corrections []byte

func ExampleOverlay() {
	cfg := openapi.Config{
		Tags:     []string{"pets"},
		Overlays: []openapi.Overlay{{Name: "pets.overlay.yaml", Data: corrections}},
	}
	report, err := openapi.Add(toolcatalog.New(), petstore, cfg)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Tools)
	// Output: [pets_for_sale add_pet]
}
