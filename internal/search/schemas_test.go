package search_test

import (
	"slices"
	"testing"
)

func TestSchemasAreSearched(t *testing.T) {
	a := serveDocument(t, "farm", []byte(`
openapi: 3.0.3
info: {title: Farm, version: "1"}
paths:
  /a:
    get:
      operationId: first
      parameters:
        - {name: q, in: query, description: The breed. Not a zebra., schema: {type: array, items: {type: string, enum: [merino]}}}
      responses:
        "200":
          description: OK
          content:
            application/json:
              schema: {type: object, properties: {data: {type: array, items: {$ref: "#/components/schemas/Sheep"}}}}
  /b:
    post:
      operationId: second
      requestBody:
        content:
          application/json:
            schema: {oneOf: [{type: object, properties: {acreage: {type: number}}}, {type: string}]}
      responses: {"204": {description: Done}}
components:
  schemas:
    Sheep:
      type: object
      properties: {fleeceWeight: {type: number}, lambs: {type: array, items: {$ref: "#/components/schemas/Sheep"}}}
`))
	for query, want := range map[string][]string{
		"breed": {"first"}, "merino": {"first"}, "fleece": {"first"}, "acreage": {"second"}, "zebra": nil,
	} {
		if got := a.topFive(t, query); !slices.Equal(got, want) {
			t.Errorf("%q found %v, want %v", query, got, want)
		}
	}
}
