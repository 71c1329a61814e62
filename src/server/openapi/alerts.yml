paths:
  /api/v1/alerts:
    parameters: [{$ref: "#/components/parameters/AlertWorkgroup"}]
    get:
      operationId: listAlerts
      summary: List the alerts that the caller may see, those with the latest matches first
      parameters:
        - {name: status, in: query, schema: {type: string}, description: "Any of these, with commas. `open` is new and in_progress."}
        - {name: level, in: query, schema: {type: string}, description: This level and above.}
        - {name: rule, in: query, schema: {type: string}, description: A rule's id or title.}
        - {name: assignee, in: query, schema: {type: string}, description: "A name, `me` or `none`."}
        - {name: since, in: query, schema: {type: string}, description: "A time, a date, or an age such as 7d."}
        - {name: until, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 100, minimum: 1, maximum: 10000}}
        - {name: offset, in: query, schema: {type: integer, default: 0}}
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [alerts, more]
                properties:
                  alerts: {type: array, items: {$ref: "#/components/schemas/AlertSummary"}}
                  more: {type: boolean, description: Whether another page follows.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/alerts/{id}:
    parameters: [{$ref: "#/components/parameters/AlertId"}, {$ref: "#/components/parameters/AlertWorkgroup"}]
    get:
      operationId: showAlert
      summary: An alert, its rule's text, and its first events as the caller now sees them
      parameters:
        - {name: events, in: query, schema: {type: integer, default: 10, minimum: 0, maximum: 1000}}
      responses:
        "200":
          description: The alert
          content:
            application/json:
              schema:
                type: object
                required: [alert, rule, events, notices]
                properties:
                  alert: {type: object, description: "An OCSF Detection Finding. `unmapped.history` has its changes and comments."}
                  rule:
                    type: [object, "null"]
                    description: The version that raised it.
                    properties:
                      id: {type: string}
                      version: {type: string}
                      kind: {type: string}
                      title: {type: string}
                      author: {type: string}
                      text: {type: string}
                  events: {type: array, items: {$ref: "#/components/schemas/AlertEvent"}}
                  notices: {type: array, items: {type: string}, description: Why a part is missing.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/alerts/triage:
    parameters: [{$ref: "#/components/parameters/AlertWorkgroup"}]
    post:
      operationId: triageAlerts
      summary: Change the status or assignee of alerts, or comment on them
      description: Needs INSERT on system.alerts. It changes all of them, or none.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ids]
              properties:
                ids: {type: array, items: {type: string}, minItems: 1, maxItems: 1000}
                status: {type: string, enum: [new, in_progress, resolved, archived]}
                assignee: {type: string, description: "A name, `me` or `none`."}
                comment: {type: string}
      responses:
        "200":
          description: Their whole ids
          content:
            application/json:
              schema: {type: object, required: [ids], properties: {ids: {type: array, items: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/alerts/suppressions:
    parameters: [{$ref: "#/components/parameters/AlertWorkgroup"}]
    get:
      operationId: listAlertSuppressions
      summary: List the suppressions that are in force
      parameters:
        - {name: all, in: query, schema: {type: boolean, default: false}, description: Also those that have ended.}
      responses:
        "200":
          description: The oldest first
          content:
            application/json:
              schema:
                type: object
                required: [suppressions]
                properties:
                  suppressions: {type: array, items: {$ref: "#/components/schemas/AlertSuppression"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: suppressAlerts
      summary: Have the alerts of a rule, or of matches with some values, recorded and not sent
      description: Needs INSERT on system.alert_suppressions.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [reason]
              properties:
                rule_id: {type: string, description: "A rule's id, name or title."}
                fields: {type: object, additionalProperties: {type: string}}
                reason: {type: string}
                expires: {type: string, default: 7d, description: A length or a time.}
      responses:
        "200":
          description: The suppression
          content: {application/json: {schema: {$ref: "#/components/schemas/AlertSuppression"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/alerts/suppressions/{id}:
    parameters: [{$ref: "#/components/parameters/AlertId"}, {$ref: "#/components/parameters/AlertWorkgroup"}]
    delete:
      operationId: removeAlertSuppression
      summary: End a suppression now
      description: Needs SELECT and INSERT on system.alert_suppressions.
      responses:
        "200":
          description: Its whole id
          content:
            application/json:
              schema: {type: object, required: [id], properties: {id: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
components:
  parameters:
    AlertId: {name: id, in: path, required: true, schema: {type: string}, description: Or its first four digits or more.}
    AlertWorkgroup: {name: workgroup, in: query, schema: {type: string}, description: By default the caller's own.}
  schemas:
    AlertSummary:
      type: object
      properties:
        id: {type: string}
        title: {type: string, description: May hold text from logs.}
        level: {type: string, enum: [informational, low, medium, high, critical]}
        status: {type: string, enum: [new, in_progress, suppressed, resolved, archived]}
        count: {type: integer}
        first_seen: {type: string}
        last_seen: {type: string}
        rule_id: {type: string}
        assignee: {type: [string, "null"]}
    AlertEvent:
      type: object
      required: [table, ts, uid, related, fields, event]
      properties:
        table: {type: [string, "null"]}
        ts: {type: string}
        uid: {type: [string, "null"]}
        related: {type: boolean, description: "It led to a match, as in a correlation, and is none itself."}
        fields: {type: object, additionalProperties: {type: string}}
        event: {type: [object, "null"], description: "The row, or null if it is gone or cannot be told from others."}
    AlertSuppression:
      type: object
      properties:
        id: {type: string}
        ts: {type: string}
        rule_id: {type: string}
        fields: {type: [object, "null"], additionalProperties: {type: string}}
        reason: {type: string}
        expires: {type: string}
        created_by: {type: string}
        removed_by: {type: string}
        warning: {type: string, description: "Only as it is made, if `rule_id` names no rule yet."}
