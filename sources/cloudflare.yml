name: cloudflare
description: Cloudflare Logpush datasets of HTTP requests, firewall events, DNS queries and audit logs
extends: [_http, _sigma_webserver, _sigma_dns]
format:
  type: json
  # The file that Logpush writes to test a destination.
  not_events: {matches: '^\{\s*"content"\s*:\s*"tests?"'}
recognise:
  - when: {RayID: "*", ClientIP: "*"}
  - when: {QueryName: "*", ColoCode: "*"}
  - when: {ActionType: "*", ActorType: "*", When: "*"}

fields:
  method: ClientRequestMethod
  request: [$method, ClientRequestURI, ClientRequestPath, ClientRequestUserAgent, $response_code]
  response_code: {from: EdgeResponseStatus, absent: ["0"], type: int}
  client: {first: [ClientIP, SourceIP, ActorIP], absent: [""], type: ip}
  endpoint: {from: $client, unless: {$class_uid: 0}}
  audit_actor: {first: [ActorEmail, ActorID], absent: [""]}
  audit_activity:
    from: ActionType
    lookup: {create: 1, add: 1, "token_create": 1, view: 2, update: 3, change_setting: 3, delete: 4, token_revoke: 4}
    default: 99
  security_action: {first: [SecurityAction, Action, WAFAction], absent: ["", unknown]}
  security_word: {from: $security_action, case: lower}
  rule: {first: [SecurityRuleID, RuleID, WAFRuleID], absent: [""]}
  tls_version: {from: ClientSSLProtocol, absent: [none, unknown, ""], when: {$class_uid: 4002}}
  origin: {from: OriginIP, absent: [""], type: ip, when: {$class_uid: 4002}}

columns:
  ts: {first: [EdgeStartTimestamp, Datetime, Timestamp, When, CreatedAt, EdgeEndTimestamp], type: timestamp}
  end_time: {from: EdgeEndTimestamp, type: epoch_ms}
  class_uid:
    type: int
    first:
      - {value: 4002, when: {$request: "*"}}
      - {value: 4003, when: {QueryName: "*", $client: "*"}}
      - {value: 3002, when: {ActionType: [login, logout], $audit_actor: "*"}}
      - {value: 6003, when: {ActionType: "*", $audit_actor: "*", $client: "*"}}
      - {value: 0}
  activity_id:
    type: int
    first:
      - {from: $http_activity, when: {$class_uid: 4002}}
      - {value: 6, when: {$class_uid: 4003}}
      - {from: ActionType, lookup: {login: 1, logout: 2}, when: {$class_uid: 3002}}
      - {from: $audit_activity, when: {$class_uid: 6003}}
      - {value: 99, when: {ActionType: "*"}}
      - {value: 0}
  activity_name:
    - {from: $http_activity_name, when: {$class_uid: 4002}}
    - from: $type_uid
      lookup: {400306: Traffic, 300201: Logon, 300202: Logoff, 600301: Create, 600302: Read, 600303: Update,
               600304: Delete, 0: Unknown}
    - ActionType
  status_id:
    type: int
    first:
      - {from: $response_code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}}
      - {from: ActionResult, lookup: {"true": 1, "false": 2}}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: CacheCacheStatus
  status_detail: $security_action
  disposition_id:
    from: $security_word
    type: int
    lookup:
      allow: 1
      skip: 1
      bypass: 1
      block: 2
      drop: 2
      connectionclose: 2
      forceconnectionclose: 2
      log: 17
      simulate: 17
      challenge: 23
      jschallenge: 23
      managedchallenge: 23
      challenge*: 1
      jschallenge*: 1
      managedchallenge*: 1
      challengefailed: 2
      jschallengefailed: 2
  disposition: {from: $disposition_id, lookup: {1: Allowed, 2: Blocked, 17: Logged, 23: Challenge}}
  action_id: {from: $disposition_id, lookup: {1: 1, 2: 2, 17: 3, 23: 2}, type: int}
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied, 3: Observed}}
  firewall_rule.uid: $rule
  firewall_rule.type: {from: Source, when: {$rule: "*"}}
  firewall_rule.desc:
    {first: [SecurityRuleDescription, Description, WAFRuleMessage], absent: [""], when: {$rule: "*"}}

  src_endpoint.ip: $endpoint
  src_endpoint.port: {from: ClientSrcPort, type: port, when: {$endpoint: "*"}}
  src_endpoint.location.country: {from: ClientCountry, absent: [""], case: upper, when: {$endpoint: "*"}}
  src_endpoint.autonomous_system.number: {from: ClientASN, type: int, when: {$endpoint: "*"}}
  src_endpoint.autonomous_system.name: {from: ClientASNDescription, when: {$endpoint: "*"}}
  dst_endpoint.ip: $origin
  dst_endpoint.hostname: {from: ClientRequestHost, part: endpoint.host, when: {$class_uid: 4002}}

  http_request.uid: {from: RayID, when: {$class_uid: 4002}}
  http_request.version: {from: ClientRequestProtocol, when: {$class_uid: 4002}}
  http_request.url.scheme: {from: ClientRequestScheme, when: {$http_request.url.path: "*"}}
  http_request.url.hostname: {from: ClientRequestHost, part: endpoint.host, when: {$http_request.url.path: "*"}}
  http_request.url.path: [{from: ClientRequestURI, part: url.path}, ClientRequestPath]
  http_request.url.query_string:
    first:
      - {from: ClientRequestURI, part: url.query}
      - {from: ClientRequestQuery, absent: [""], match: '^\??(.+)'}
    when: {$http_request.url.path: "*"}
  http_request.user_agent: {from: ClientRequestUserAgent, absent: [""]}
  http_request.referrer: {from: ClientRequestReferer, absent: [""], when: {$class_uid: 4002}}
  http_response.code: {from: $response_code, type: int}
  http_response.content_type: {from: EdgeResponseContentType, absent: [""], when: {$response_code: "*"}}
  http_response.latency: {from: EdgeTimeToFirstByteMs, type: int, when: {$response_code: "*"}}
  traffic.bytes_out: {from: ClientRequestBytes, type: long, when: {$class_uid: 4002}}
  traffic.bytes_in: {from: EdgeResponseBytes, type: long, when: {$class_uid: 4002}}
  tls.version: $tls_version
  tls.cipher: {from: ClientSSLCipher, when: {$tls_version: "*"}}
  tls.ja3_hash.value: {from: JA3Hash, absent: [""], when: {$tls_version: "*"}}
  tls.ja3_hash.algorithm_id: {value: 1, type: int, when: {$tls.ja3_hash.value: "*"}}
  ja4_fingerprint_list:
    when: {$class_uid: 4002}
    items:
      - {value: {from: JA4, absent: [""]}, type_id: {value: 1, type: int}, type: {value: JA4}}

  query.hostname: {from: QueryName, when: {$class_uid: 4003}}
  query.type:
    first:
      - QueryTypeName
      - from: QueryType
        lookup: {1: A, 2: NS, 5: CNAME, 6: SOA, 12: PTR, 15: MX, 16: TXT, 28: AAAA, 33: SRV, 43: DS, 48: DNSKEY,
                 64: SVCB, 65: HTTPS, 252: AXFR, 255: ANY, 257: CAA}
    when: {$class_uid: 4003}
  rcode_id: {from: ResponseCode, type: int, when: {$class_uid: 4003, ResponseCode: [0, 1, 2, 3, 4, 5]}}
  rcode: {from: $rcode_id, lookup: {0: NoError, 1: FormError, 2: ServError, 3: NXDomain, 4: NotImp, 5: Refused}}

  api.operation: ActionType
  api.service.name: {from: Interface, absent: [""], when: {ActionType: "*"}}
  actor.user.name: {from: ActorEmail, absent: [""]}
  actor.user.uid: {from: ActorID, absent: [""]}
  actor.user.type: {from: ActorType, when: {$audit_actor: "*"}}
  user.name: {from: $actor.user.name, when: {$class_uid: 3002}}
  user.uid: {from: $actor.user.uid, when: {$class_uid: 3002}}
  service.name: {value: Cloudflare, when: {$class_uid: 3002}}
  resources:
    when: {$class_uid: 6003}
    items:
      - {uid: {from: ResourceID, absent: [""]}, type: ResourceType}

  cloud.provider: {value: Cloudflare}
  cloud.zone: [EdgeColoCode, ColoCode]

  # Requests may share a Ray ID, and a request has a firewall event for each rule that it matched.
  metadata.uid:
    - {join: [RayID, Datetime, MatchIndex], with: /}
    - {join: [RayID, EdgeStartTimestamp], with: /}
    - {from: ID, when: {ActionType: "*"}}
  metadata.log_name:
    - {value: firewall_events, when: {Kind: firewall}}
    - {value: audit_logs, when: {ActionType: "*"}}
    - {from: $class_uid, lookup: {4002: http_requests, 4003: dns_logs}}
  metadata.tenant_uid: [ZoneName, OwnerID]
  metadata.product.name: {value: Logpush}
  metadata.product.vendor_name: {value: Cloudflare}
  metadata.profiles: {value: [cloud, host, security_control]}
