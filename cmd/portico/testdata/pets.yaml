openapi: 3.1.0
info: {title: Pets, version: "1"}
servers: [{url: "https://pets.example.com/v1"}]
paths:
  /pets/{id}:
    parameters:
      - {name: id, in: path, required: true, schema: {type: integer}}
    get:
      operationId: getPet
      summary: Returns a pet.
      tags: [pets]
      responses:
        200: {description: The pet., content: {application/json: {schema: {type: object, properties: {name: {type: string}}}}}}
    delete:
      operationId: deletePet
      summary: Deletes a pet.
      tags: [pets]
      responses:
        204: {description: Deleted.}
  /orders:
    get:
      operationId: listOrders
      summary: Lists orders.
      tags: [orders]
      responses:
        200: {description: The orders.}
