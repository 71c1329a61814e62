paths:
  /api/v1/query:
    post:
      operationId: query
      summary: Run SQL and wait for its last result
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/SqlRequest"}}}}
      responses:
        "200":
          description: At most 64 MiB of rows. Hanging up cancels it.
          content: {application/json: {schema: {$ref: "#/components/schemas/SqlAnswer"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/stream:
    post:
      operationId: stream
      summary: Run SQL and stream all its results
      description: >-
        Each result is a line {"columns", "drawing"}, an array for each row, and {"end"}. In a row, each scalar is
        text, and each struct, list or map an array. {"notice", "warning"} may stand between results. The last line is
        {"outcome"}, which holds "database" and either "stats" or "error".
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/StreamRequest"}}}}
      responses:
        "200":
          description: Lines of JSON
          content: {application/x-ndjson: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/export:
    post:
      operationId: export
      summary: Run a query and get its rows as a file
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ExportRequest"}}}}
      responses:
        "200":
          description: The file. The header Tarn-Stats holds its statistics as JSON.
          content: {application/vnd.apache.parquet: {}, text/csv: {}, application/x-ndjson: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/policy:
    get:
      operationId: exportPolicy
      summary: Get the whole access policy as SQL
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/PolicyFile"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: applyPolicy
      summary: Make the policy what a script says, or compare the two
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/PolicyFile"}}}}
      responses:
        "200":
          description: A row for each statement that goes or comes
          content: {application/json: {schema: {$ref: "#/components/schemas/SqlAnswer"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    SqlRequest:
      type: object
      required: [sql]
      additionalProperties: false
      properties:
        sql: {type: string, description: "Statements, separated by semicolons."}
        workgroup: {type: string}
        database: {type: string, description: "Where it starts, as after USE."}
        read_only: {type: boolean, description: Refuse every statement that changes or writes anything.}
    StreamRequest:
      type: object
      required: [sql]
      additionalProperties: false
      properties:
        sql: {type: string, description: "Statements, separated by semicolons."}
        workgroup: {type: string}
        database: {type: string, description: "Where it starts, as after USE."}
        read_only: {type: boolean, description: Refuse every statement that changes or writes anything.}
        export: {type: boolean, description: "The rows are to be saved as a file, which needs tarn:Export."}
    ExportRequest:
      type: object
      required: [sql]
      additionalProperties: false
      properties:
        sql: {type: string, description: Statements of which exactly one has a result.}
        workgroup: {type: string}
        database: {type: string, description: "Where it starts, as after USE."}
        read_only: {type: boolean, description: Refuse every statement that changes or writes anything.}
        format:
          type: string
          enum: [parquet, csv, jsonl]
          default: parquet
          description: CSV is for spreadsheets, with a byte-order mark and a ' wherever a formula could start.
    PolicyFile:
      type: object
      required: [script]
      additionalProperties: false
      properties:
        script: {type: string}
        dry_run: {type: boolean}
    SqlAnswer:
      type: object
      required: [columns, types, rows, notices]
      properties:
        columns: {type: array, items: {type: string}}
        types: {type: array, items: {type: string}}
        rows: {type: array, items: {type: array}}
        notices: {type: array, items: {type: object, properties: {warning: {type: boolean}, message: {type: string}}}}
        stats: {$ref: "#/components/schemas/SqlStats"}
    SqlStats:
      description: Only the times are given to a caller from whom rows or cells were hidden.
      type: object
      required: [planning_ms, execution_ms]
      properties:
        planning_ms: {type: number}
        execution_ms: {type: number}
        bytes_scanned: {type: integer}
        files_scanned: {type: integer}
        files_total: {type: integer}
        athena_dollars: {type: number}
        warnings: {type: array, items: {type: string}}
