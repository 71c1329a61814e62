paths:
  /api/v1/sign-in:
    get:
      operationId: signInWays
      summary: Say whether a browser can sign in by the identity provider
      security: []
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {type: object, required: [oidc], properties: {oidc: {type: boolean}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: signIn
      summary: Begin a session with a one-time link, or with the identity provider's code
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                link: {type: string}
                code: {type: string}
                verifier: {type: string, description: From /api/v1/sign-in/oidc. It goes with `code`.}
      responses:
        "201": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sign-in/oidc:
    post:
      operationId: leaveForProvider
      summary: Get the identity provider's page, and what the browser must keep until it is back
      security: []
      responses:
        "200":
          description: The provider returns to the console with `code` and `state`, which the browser must compare.
          content:
            application/json:
              schema:
                type: object
                required: [url, state, verifier]
                properties: {url: {type: string}, state: {type: string}, verifier: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session:
    post:
      operationId: beginSession
      summary: Begin a session with a token. It ends when that does, at the latest.
      security: [{token: []}]
      responses:
        "201": {$ref: "#/components/responses/Session"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: endSession
      summary: End the session that the request came with
      security: [{session: []}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    session:
      type: apiKey
      in: header
      name: Authorization
      description: "`Session KEY`, together with the cookie that came with the key."
  responses:
    Session:
      description: It also sets the session's cookie.
      content:
        application/json:
          schema:
            type: object
            required: [principal, key, expires]
            properties:
              principal: {type: string}
              key: {type: string}
              expires: {type: string, format: date-time}
