paths:
  /api/v1/destinations:
    get:
      operationId: listDestinations
      summary: The destinations of alerts, each with its backlog and last error
      description: For an administrator, as are the routes of one destination.
      responses:
        '200':
          description: Those in tarn.yml
          content:
            application/json:
              schema:
                type: object
                required: [destinations]
                properties:
                  destinations:
                    type: array
                    items: {$ref: '#/components/schemas/Destination'}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/destinations/{name}/failed:
    get:
      operationId: listFailedDeliveries
      summary: The earliest thousand alerts that were given up
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: The earliest first
          content:
            application/json:
              schema:
                type: object
                required: [failed]
                properties:
                  failed:
                    type: array
                    items: {$ref: '#/components/schemas/FailedDelivery'}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/destinations/{name}/test:
    post:
      operationId: testDestination
      summary: Send a made-up alert at once
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: Whether it was taken
          content:
            application/json:
              schema:
                type: object
                required: [delivered, error]
                properties:
                  delivered: {type: boolean}
                  error: {type: [string, 'null']}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/destinations/{name}/retry:
    post:
      operationId: retryDeliveries
      summary: Make what was given up, and the backlog, due now
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: How many had been given up
          content:
            application/json:
              schema:
                type: object
                required: [retried]
                properties:
                  retried: {type: integer}
        default: {$ref: '#/components/responses/Error'}
  /api/v1/destinations/{name}/discard:
    post:
      operationId: discardFailedDeliveries
      summary: Forget what was given up
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        '200':
          description: How many. The alerts themselves stay.
          content:
            application/json:
              schema:
                type: object
                required: [discarded]
                properties:
                  discarded: {type: integer}
        default: {$ref: '#/components/responses/Error'}
components:
  schemas:
    Destination:
      type: object
      required: [name, type, as, sent, withheld, backlog, failed, oldest, next_attempt, last_sent, last_error,
                 last_error_time]
      properties:
        name: {type: string}
        type: {type: string, enum: [webhook, slack, sns]}
        as: {type: [string, 'null'], description: The principal whose rights choose its alerts}
        sent: {type: integer}
        withheld: {type: integer, description: 'Erased, or hidden from that principal'}
        backlog: {type: integer}
        failed: {type: integer}
        oldest: {type: [string, 'null'], format: date-time}
        next_attempt: {type: [string, 'null'], format: date-time}
        last_sent: {type: [string, 'null'], format: date-time}
        last_error: {type: [string, 'null']}
        last_error_time: {type: [string, 'null'], format: date-time}
    FailedDelivery:
      type: object
      required: [alert_id, queued, attempts, last_attempt, error]
      properties:
        alert_id: {type: string}
        queued: {type: string, format: date-time}
        attempts: {type: integer}
        last_attempt: {type: string, format: date-time}
        error: {type: string}
