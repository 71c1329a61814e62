paths:
  /api/v1/detect/check:
    post:
      operationId: checkRules
      summary: Say which rules can run on the caller's tables, and why the others cannot
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                files: {$ref: "#/components/schemas/RuleFiles"}
                only: {$ref: "#/components/schemas/RuleNames"}
      responses:
        "200":
          description: One entry for each rule, by file.
          content:
            application/json:
              schema:
                type: object
                properties:
                  rules:
                    type: array
                    items:
                      type: object
                      properties:
                        rule_id: {type: string}
                        title: {type: string}
                        kind: {type: string, enum: [sigma, correlation, sql]}
                        level: {type: string}
                        state: {type: string, enum: [runs, no_table, no_source, cannot_run, invalid]}
                        tables: {type: array, items: {type: string}}
                        reason: {type: string}
                        file: {type: string}
                        version: {type: string}
                        description: {type: string}
                        author: {type: string}
                        tags: {type: array, items: {type: string}}
                        text: {type: string, description: Only with `only`.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/detect/run:
    post:
      operationId: backtest
      summary: Run rules over stored events, under the caller's grants
      description: It stores no alert and tells no one.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                files: {$ref: "#/components/schemas/RuleFiles"}
                only: {$ref: "#/components/schemas/RuleNames"}
                since: {type: string, description: "A time, a date, or an age such as 7d."}
                until: {type: string}
                report: {type: string, enum: [matches, alerts, rules], default: matches, description: What a row is.}
                workgroup: {type: string}
                stream: {type: boolean, default: false}
      responses:
        "200":
          description: As from /api/v1/query or, with `stream`, /api/v1/stream; also `invalid_rules`, the count of those that are invalid or failed.
          content:
            application/json: {schema: {type: object}}
            application/x-ndjson: {schema: {type: string}}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    RuleFiles:
      type: array
      description: By default the lake's own rules, which are for administrators and readers of system.alerts.
      items:
        type: object
        required: [name, text]
        properties: {name: {type: string}, text: {type: string}}
    RuleNames: {type: array, description: The ids or names of the rules to take. By default all., items: {type: string}}
