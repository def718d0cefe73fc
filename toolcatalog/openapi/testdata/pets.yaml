openapi: 3.1.0
info: {title: Pets, version: "1"}
servers:
  - url: https://pets.example.com/api
paths:
  /pets:
    get:
      operationId: list_pets
      summary: List pets
      tags: [pets]
      parameters:
        - {name: limit, in: query, schema: {type: integer, maximum: 100}}
        - {name: debug, in: query, schema: {type: boolean}}
      responses:
        200:
          description: The pets.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}
    post:
      summary: Add a pet
      x-mcp:
        name: add_pet
        toolset: pets
        permissions: [pets:write]
        destructive: false
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pet"}
      responses:
        204: {description: Added.}
  /admin/reset:
    post:
      operationId: reset
      responses:
        204: {description: Done.}
components:
  schemas:
    Pet:
      type: object
      required: [id, name]
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string}
