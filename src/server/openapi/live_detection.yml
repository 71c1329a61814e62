paths:
  /api/v1/detect/status:
    get:
      operationId: detectionStatus
      summary: How far each live detector has come in each table, and what is wrong. For administrators.
      description: >-
        The columns are kind (runner, detector, table, rules or rule), name, title, table, state, commits_behind,
        lag_seconds, last_pass and detail.
      parameters:
        - {name: stream, in: query, schema: {type: boolean}, description: Answer as /api/v1/stream does.}
      responses:
        "200":
          description: A row for each.
          content:
            application/json: {schema: {$ref: "#/components/schemas/SqlAnswer"}}
            application/x-ndjson: {}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/detect/once:
    post:
      operationId: detectOnce
      summary: Run every detector now over what it has not seen, then send the alerts that are due. For administrators.
      description: >-
        The columns are kind (detector or destination), name, title, state (ok or failed), events, matches, alerts
        and detail.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                stream: {type: boolean, description: Answer as /api/v1/stream does.}
      responses:
        "200":
          description: A row for each detector and destination.
          content:
            application/json: {schema: {$ref: "#/components/schemas/SqlAnswer"}}
            application/x-ndjson: {}
        default: {$ref: "#/components/responses/Error"}
