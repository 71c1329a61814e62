openapi: 3.1.0
info:
  title: Tarn
  version: "1"
  description: The native API of `tarn serve`. Each call is decided and audited as its caller. On the routes that only read, an administrator may name another principal in the header Tarn-View-As.
security: [{token: []}, {session: []}]
paths:
  /api/v1/openapi.json:
    get:
      operationId: describeApi
      summary: This description
      security: []
      responses:
        "200": {description: An OpenAPI document, content: {application/json: {schema: {type: object}}}}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: A token from `tarn token create`, or the identity provider's. A request may also be signed with an access key, by AWS Signature Version 4.
  responses:
    Error:
      description: 400 for a wrong request, 401 without a valid credential, 403 when refused, 404 for what is absent or hidden, 409 for a conflict, 413 past a limit, and 429 or 503, with Retry-After, to try later.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {$ref: "#/components/schemas/Error"}
  schemas:
    Error:
      type: object
      required: [code, message]
      properties:
        code: {type: string, description: "Stable, such as INVALID_SQL or PERMISSION_DENIED."}
        message: {type: string}
        hint: {type: string}
