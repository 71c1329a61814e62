paths:
  /api/v1/search:
    post:
      operationId: search
      summary: Find indicators in every table that the caller may read
      description: >-
        The timeline's columns are ts, table, indicator, description, fields, uid and, with `events`, event. The
        summary's are indicator, kind, first_seen, last_seen, count, tables, value and problem. A notice is a warning
        exactly when the result is incomplete: an entry of `text` was invalid, or a table could not be read.
      parameters: [{$ref: "#/components/parameters/StreamsResult"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                values: {$ref: "#/components/schemas/IndicatorValues"}
                text: {$ref: "#/components/schemas/IndicatorText"}
                column: {type: string, description: The header of the column of `text` to read.}
                lenient: {type: boolean, default: false, description: Take what would be invalid as it is written.}
                lists: {type: array, items: {type: string}, description: The names of saved lists.}
                tables: {type: array, items: {type: string}, description: "Names, which may have `*`."}
                since: {type: string, description: "A time, a date, or an age such as 7d."}
                until: {type: string, description: The first time to leave out.}
                deep: {type: boolean, default: false, description: Also look inside every text column.}
                view:
                  type: string
                  enum: [timeline, summary, fields, histogram]
                  default: timeline
                  description: A histogram has `since`, `until`, `table` and `count`, in at most 120 bars of one width.
                limit: {type: integer, minimum: 1}
                newest_first: {type: boolean, default: false}
                events: {type: boolean, default: false, description: Add each whole event.}
                workgroup: {type: string}
      responses:
        "200": {$ref: "#/components/responses/SearchResult"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/lists:
    get:
      operationId: listLists
      summary: Name the saved lists that the caller may read
      description: >-
        The columns are name, indicators, level, window_seconds, shared_with, version, saved, saved_by and
        description.
      parameters: [{$ref: "#/components/parameters/StreamsResult"}]
      responses:
        "200": {$ref: "#/components/responses/SearchResult"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/lists/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
      - {$ref: "#/components/parameters/StreamsResult"}
    get:
      operationId: showList
      summary: Get a saved list's indicators
      description: The columns are indicator, kind and value.
      responses:
        "200": {$ref: "#/components/responses/SearchResult"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: saveList
      summary: Create or change a saved list
      description: For administrators. What is not given stays as it is. The result is the list's row.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                values: {$ref: "#/components/schemas/IndicatorValues"}
                text: {$ref: "#/components/schemas/IndicatorText"}
                column: {type: string}
                lenient: {type: boolean, default: false}
                mode: {type: string, enum: [replace, add, remove], default: replace}
                description: {type: string}
                level: {type: string, enum: [informational, low, medium, high, critical, "off"]}
                window: {type: string, description: How long events with one indicator share an alert.}
                share: {type: array, items: {type: string}, description: The users and roles who may read it.}
      responses:
        "200": {$ref: "#/components/responses/SearchResult"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: dropList
      summary: Remove a saved list
      description: For administrators. The result is the row that it had.
      responses:
        "200": {$ref: "#/components/responses/SearchResult"}
        default: {$ref: "#/components/responses/Error"}
components:
  parameters:
    StreamsResult:
      name: stream
      in: query
      description: Answer with lines of JSON, as /api/v1/stream does, which have no limit on their size.
      schema: {type: boolean, default: false}
  schemas:
    IndicatorValues:
      type: array
      items: {type: string}
      description: One that is invalid fails the request.
    IndicatorText:
      type: string
      description: A list file, with one indicator a line or as CSV, of at most 64 MiB.
  responses:
    SearchResult:
      description: One result, of at most 64 MiB unless it is streamed. Hanging up cancels a search.
      content:
        application/json: {schema: {$ref: "#/components/schemas/SqlAnswer"}}
        application/x-ndjson: {}
