paths:
  /api/v1/me:
    get:
      operationId: describeCaller
      summary: Say who the caller is
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Caller"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sources:
    get:
      operationId: listSources
      summary: List the kinds of log that can be ingested
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {type: object, properties: {sources: {type: array, items: {$ref: "#/components/schemas/Source"}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sources/{source}/preview:
    parameters: [{$ref: "#/components/parameters/Source"}]
    post:
      operationId: previewSource
      summary: Map a sample's first 1,000 records, and store nothing
      description: Administrators get the lake's own definitions, and others the built-in ones. The body has at most 1 MiB.
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [text], additionalProperties: false, properties: {text: {type: string}}}
      responses:
        "200":
          description: As `tarn source test --format json` prints it, with the first 20 rows
          content: {application/json: {schema: {type: object, required: [records, mapped, quarantined, rows, failures]}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tables/{table}/metadata-location:
    get:
      operationId: findMetadata
      summary: Name a table's current metadata file
      parameters: [{name: table, in: path, required: true, schema: {type: string, description: "DATABASE.TABLE, or a table in logs."}}]
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/MetadataLocation"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tables/{table}/register:
    post:
      operationId: registerTable
      summary: Make another writer's Iceberg table readable
      parameters: [{name: table, in: path, required: true, schema: {type: string, description: "DATABASE.TABLE, or a table in logs."}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/RegisterRequest"}}}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tables/{table}/crawl:
    post:
      operationId: crawl
      summary: Make a table of files where they lie
      parameters: [{name: table, in: path, required: true, schema: {type: string, description: "DATABASE.TABLE, or a table in logs."}}]
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CrawlRequest"}}}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/CrawlReport"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/maintain:
    post:
      operationId: maintain
      summary: Do whatever upkeep is due
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/MaintainRequest"}}}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/MaintainReport"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/verify:
    post:
      operationId: verify
      summary: Check the catalog, the tables and their files
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/VerifyRequest"}}}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/VerifyReport"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/advise:
    post:
      operationId: advise
      summary: Find what makes tables slow or large
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/AdviseRequest"}}}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/AdviseReport"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/erase:
    post:
      operationId: erase
      summary: Remove rows from every file, or preview that
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/EraseRequest"}}}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/EraseReceipt"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/audit/head:
    get:
      operationId: auditHead
      summary: Get the newest link of the audit log's chain
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {type: object, properties: {head: {type: string}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/credentials:
    post:
      operationId: issueCredential
      summary: Issue a token, an access key or a link
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/CredentialRequest"}}}}
      responses:
        "201":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Credential"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listCredentials
      summary: List the caller's credentials, or for an administrator all
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {type: object, properties: {credentials: {type: array, items: {$ref: "#/components/schemas/Credential"}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/credentials/{id}:
    delete:
      operationId: revokeCredential
      summary: Revoke a credential
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Credential"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  schemas:
    Caller:
      type: object
      required: [principal, credential, expires, roles, workgroups, administrator, limits]
      properties:
        principal: {type: string}
        credential: {type: string}
        expires: {type: string, format: date-time}
        roles: {type: array, items: {type: string}}
        workgroups: {type: array, items: {type: string}}
        administrator: {type: boolean}
        limits: {type: object, properties: {sql_size: {type: integer}}}
    Source:
      type: object
      required: [name, description]
      properties:
        name: {type: string}
        description: {type: string}
    MetadataLocation:
      type: object
      required: [location, moved_from]
      properties:
        location: {type: string}
        moved_from: {type: string}
    RegisterRequest:
      type: object
      required: [metadata_file]
      additionalProperties: false
      properties:
        metadata_file: {type: string}
        adopt: {type: boolean}
    CrawlRequest:
      type: object
      required: [location]
      additionalProperties: false
      properties:
        location: {type: string}
        accept_changes: {type: boolean}
        full: {type: boolean}
        header: {type: boolean}
    CrawlReport:
      type: object
      required: [tables, changes, failures, warnings]
      properties:
        tables: {type: array, items: {$ref: "#/components/schemas/CrawledTable"}}
        changes: {type: array, items: {type: object, properties: {column: {type: string}, from: {type: string}, to: {type: string}}}}
        failures: {type: array, items: {type: object, properties: {file: {type: string}, text: {type: string}}}}
        warnings: {type: array, items: {type: string}}
    CrawledTable:
      type: object
      required: [name, format, location, created, columns, partition_keys, new_columns, new_partitions, files, sampled_files]
      properties:
        name: {type: string}
        format: {type: string}
        location: {type: string}
        created: {type: boolean}
        columns: {type: integer}
        partition_keys: {type: array, items: {type: string}}
        new_columns: {type: array, items: {type: string}}
        new_partitions: {type: integer}
        files: {type: integer}
        sampled_files: {type: integer}
    MaintainRequest:
      type: object
      additionalProperties: false
      properties:
        tables: {type: array, items: {type: string}, description: By default all.}
        dry_run: {type: boolean}
    MaintainReport:
      type: object
      required: [tables, tasks]
      properties:
        tables: {type: integer}
        tasks: {type: array, items: {$ref: "#/components/schemas/MaintainTask"}}
    MaintainTask:
      type: object
      required: [table, task, status, files, detail]
      properties:
        table: {type: string}
        task: {type: string}
        status: {type: string, enum: [done, due, skipped, failed]}
        files: {type: integer}
        detail: {type: string}
    VerifyRequest:
      type: object
      additionalProperties: false
      properties:
        tables: {type: array, items: {type: string}, description: By default all.}
        quick: {type: boolean}
        audit_head: {type: string}
    VerifyReport:
      type: object
      required: [tables, snapshots, files, bytes, audit_records, problems]
      properties:
        tables: {type: integer}
        snapshots: {type: integer}
        files: {type: integer}
        bytes: {type: integer}
        audit_records: {type: integer}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    Problem:
      type: object
      required: [table, file, cause]
      properties:
        table: {type: string}
        file: {type: string}
        cause: {type: string}
    AdviseRequest:
      type: object
      additionalProperties: false
      properties:
        tables: {type: array, items: {type: string}, description: By default all.}
    AdviseReport:
      type: object
      required: [tables, advice, failures]
      properties:
        tables: {type: integer}
        advice: {type: array, items: {$ref: "#/components/schemas/Advice"}}
        failures: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    Advice:
      type: object
      required: [table, finding, detail, statement]
      properties:
        table: {type: string}
        finding: {type: string}
        detail: {type: string}
        statement: {type: string}
    EraseRequest:
      type: object
      required: [where]
      additionalProperties: false
      properties:
        tables: {type: array, items: {type: string}, description: By default all.}
        where: {type: string, description: "A SQL condition on one row."}
        confirmed: {type: boolean, description: "Without it, nothing changes."}
        wait_seconds: {type: integer}
    EraseReceipt:
      type: object
      required: [id, preview, items]
      properties:
        id: {type: string}
        preview: {type: boolean}
        items: {type: array, items: {$ref: "#/components/schemas/EraseItem"}}
    EraseItem:
      type: object
      required: [place, name, status, rows, files, detail]
      properties:
        place: {type: string}
        name: {type: string}
        status: {type: string, enum: [due, done, unfinished, held, out-of-reach]}
        rows: {type: integer}
        files: {type: integer}
        detail: {type: string}
    CredentialRequest:
      type: object
      required: [principal]
      additionalProperties: false
      properties:
        principal: {type: string}
        access_key: {type: boolean}
        link: {type: boolean, description: "A secret that signs in to the console once, at /#/sign-in?link=SECRET."}
        lifetime: {type: string, description: "Such as 12h. By default 90d, and for a link 15min."}
        note: {type: string}
    Credential:
      type: object
      required: [id, kind, principal, note, created, expires, revoked]
      properties:
        id: {type: string}
        kind: {type: string, enum: [token, access-key, link, session]}
        principal: {type: string}
        note: {type: string}
        created: {type: string, format: date-time}
        expires: {type: string, format: date-time}
        revoked: {type: boolean}
        secret: {type: string, description: "Only as it is issued."}
