paths:
  /api/v1/saved-queries:
    get:
      operationId: listSavedQueries
      summary: List the caller's saved queries, by name
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                required: [queries]
                properties: {queries: {type: array, items: {$ref: "#/components/schemas/SavedQuery"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/saved-queries/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}, description: At most 255 bytes.}]
    put:
      operationId: saveQuery
      summary: Save a query of up to 64 KiB, in place of one of that name. A principal may have 500.
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [sql], additionalProperties: false, properties: {sql: {type: string}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/SavedQuery"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: dropSavedQuery
      summary: Delete a saved query
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    SavedQuery:
      type: object
      required: [name, sql, saved]
      properties:
        name: {type: string}
        sql: {type: string}
        saved: {type: string, format: date-time}
