openapi: 3.0.3
info: {title: Notes, version: "1"}
servers: [{url: /v1}]
paths:
  /notes:
    post:
      operationId: addNote
      description: Adds a note.
      x-mcp: {destructive: false}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Note"}
      responses:
        "201": {$ref: "#/components/responses/Note"}
  /notes/{id}:
    get:
      operationId: getNote
      description: Returns one note by its id.
      x-mcp: true
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Note"}
        "404": {description: There is no such note.}
components:
  responses:
    Note:
      description: The note.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Note"}
  schemas:
    Note:
      type: object
      required: [text]
      properties:
        id: {type: string, readOnly: true}
        text: {type: string}
        owner: {type: string, readOnly: true}
