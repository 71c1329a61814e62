paths:
  /api/v1/glue/sync:
    post:
      operationId: syncGlue
      summary: Publish the lake's tables to AWS Glue
      description: For an administrator. The server uses its own AWS credentials.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                dry_run: {type: boolean, default: false}
      responses:
        '200':
          description: What became of each table, or with `dry_run` what would
          content:
            application/json:
              schema:
                type: object
                required: [tables]
                properties:
                  tables:
                    type: array
                    items: {$ref: '#/components/schemas/GlueOutcome'}
        default: {$ref: '#/components/responses/Error'}
components:
  schemas:
    GlueOutcome:
      type: object
      required: [table, status, detail]
      properties:
        table: {type: string, description: Its name in Glue}
        status: {type: string, enum: [created, updated, unchanged, removed, skipped, failed]}
        detail: {type: string}
