name: aws_elb
description: Access logs of Application, Network and Classic Load Balancers
extends: _sigma_webserver
format:
  type: delimited
  separator: " "
  quoted: true
  absent: "-"
  not_events: {starts_with: Enable AccessLog for ELB}
  # The three layouts use one name for one thing: a classic "backend" is a target.
  layouts:
    - name: application
      first_field: [http, https, h2, grpcs, ws, wss]
      required: 18
      extra: true
      fields: [type, time, elb, client, target, request_processing_time, target_processing_time,
               response_processing_time, elb_status_code, target_status_code, received_bytes,
               sent_bytes, request, user_agent, ssl_cipher, ssl_protocol, target_group_arn,
               trace_id, domain_name, chosen_cert_arn, matched_rule_priority,
               request_creation_time, actions_executed, redirect_url, error_reason, target_list,
               target_status_code_list, classification, classification_reason, conn_trace_id,
               transformed_host, transformed_uri, request_transform_status, ip_address,
               target_error_code, elb_error_code]
    - name: network
      first_field: [tls]
      required: 18
      extra: true
      fields: [type, version, time, elb, listener, client, destination, connection_time,
               tls_handshake_time, received_bytes, sent_bytes, incoming_tls_alert, chosen_cert_arn,
               chosen_cert_serial, ssl_cipher, tls_protocol_version, tls_keyexchange, domain_name,
               alpn_fe_protocol, alpn_be_protocol, alpn_client_preference_list,
               tls_connection_creation_time]
    - name: classic
      first_field: ["20*"]
      required: 12
      extra: true
      fields: [time, elb, client, target, request_processing_time, target_processing_time,
               response_processing_time, elb_status_code, target_status_code, received_bytes,
               sent_bytes, request, user_agent, ssl_cipher, ssl_protocol]
recognise:
  - when: {elb: "*", client: "*", type: [http, https, h2, grpcs, ws, wss, tls]}
  - when: {elb: "*", client: "*", request_processing_time: ["-1", "0.*"]}

# ALB connection logs also start with a time, but then give an address where a classic line
# names its balancer. Read as classic lines they would put every value in the wrong column.
quarantine:
  - when: {$address_as_name: "*"}
    reason: the line is from an ALB connection log, not an access log

fields:
  address_as_name: {from: elb, type: ip}
  request_line: {from: request, absent: ["- - - ", "- - -"]}
  method_text: {from: $request_line, part: request.method}
  method: {from: $method_text, absent: ["-"]}
  version_text: {from: $request_line, part: request.version}
  url: {from: $request_line, part: request.url, decode: backslash}
  http: [$url, $http_response.code]
  server: [target, destination]
  arn: [target_group_arn, chosen_cert_arn]
  request_seconds: {from: request_processing_time, absent: ["-1"]}
  target_seconds: {from: target_processing_time, absent: ["-1"]}
  response_seconds: {from: response_processing_time, absent: ["-1"]}
  request_ms: {from: $request_seconds, scale: 1000, type: long}
  target_ms: {from: $target_seconds, scale: 1000, type: long}
  response_ms: {from: $response_seconds, scale: 1000, type: long}

columns:
  ts: {from: time, type: timestamp}
  time: {from: time, type: epoch_ms}
  start_time: {first: [request_creation_time, tls_connection_creation_time], type: epoch_ms}
  duration:
    type: long
    first:
      - connection_time
      - {sum: {$request_ms: 1, $target_ms: 1, $response_ms: 1}, when: {$http: "*"}}
  class_uid: {type: int, first: [{value: 4002, when: {$http: "*"}}, {value: 4001}]}
  class_name: {from: $class_uid, lookup: {4002: HTTP Activity, 4001: Network Activity}}
  category_uid: {value: 4, type: int}
  activity_id:
    type: int
    first:
      - {value: 6, when: {$class_uid: 4001}}
      - from: $method
        lookup: {CONNECT: 1, DELETE: 2, GET: 3, HEAD: 4, OPTIONS: 5, POST: 6, PUT: 7, TRACE: 8, PATCH: 9, "*": 99}
        default: 0
  activity_name:
    - {value: Traffic, when: {$class_uid: 4001}}
    - from: $method
      lookup: {CONNECT: Connect, DELETE: Delete, GET: Get, HEAD: Head, OPTIONS: Options,
               POST: Post, PUT: Put, TRACE: Trace, PATCH: Patch}
    - $method
    - {value: Unknown}
  type_uid: {sum: {$class_uid: 100, $activity_id: 1}, type: long}
  severity_id: {value: 1, type: int}
  status_id: {from: $http_response.code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  app_protocol_name: type

  src_endpoint.ip: {from: client, part: endpoint.host, type: ip}
  src_endpoint.port: {from: client, part: endpoint.port, type: port, when: {$src_endpoint.ip: "*"}}
  dst_endpoint.ip: {from: $server, part: endpoint.host, type: ip}
  dst_endpoint.port: {from: $server, part: endpoint.port, type: port, when: {$dst_endpoint.ip: "*"}}
  dst_endpoint.pool.uid: {from: target_group_arn, when: {$dst_endpoint.ip: "*"}}

  http_request.uid: {from: trace_id, when: {$http: "*"}}
  http_request.http_method: {from: $method, unless: {$activity_id: 99}, when: {$http: "*"}}
  http_request.version: {from: $version_text, absent: ["-"]}
  http_request.url.url_string: $url
  http_request.url.scheme: {from: $url, part: url.scheme}
  http_request.url.hostname: {from: $url, part: url.hostname}
  http_request.url.port: {from: $url, part: url.port, type: port}
  http_request.url.path: {from: $url, part: url.path}
  http_request.url.query_string: {from: $url, part: url.query}
  http_request.user_agent: {from: user_agent, decode: backslash, when: {$http: "*"}}
  http_response.code: {from: elb_status_code, type: int, unless: {elb_status_code: "000"}}
  http_response.latency: {from: $target_ms, type: int, when: {$http_response.code: "*"}}

  tls.version:
    - ssl_protocol
    - from: tls_protocol_version
      lookup: {tlsv10: TLSv1, tlsv11: TLSv1.1, tlsv12: TLSv1.2, tlsv13: TLSv1.3}
    - tls_protocol_version
  tls.cipher: {from: ssl_cipher, when: {$tls.version: "*"}}
  tls.sni: {from: domain_name, when: {$tls.version: "*"}}
  tls.handshake_dur: {from: tls_handshake_time, type: int, when: {$tls.version: "*"}}
  tls.alert: {from: incoming_tls_alert, type: int, when: {$tls.version: "*"}}

  connection_info.uid: conn_trace_id
  connection_info.direction_id: {value: 0, type: int, when: {conn_trace_id: "*"}}
  # OCSF counts from the source's side: out is what the client sent.
  traffic.bytes: {sum: {$traffic.bytes_in: 1, $traffic.bytes_out: 1}, type: long}
  traffic.bytes_in: {from: sent_bytes, type: long}
  traffic.bytes_out: {from: received_bytes, type: long}

  load_balancer.name: elb
  load_balancer.ip: {from: ip_address, type: ip}
  load_balancer.code: {from: target_status_code, type: int}
  load_balancer.message: actions_executed
  load_balancer.error_message: error_reason
  load_balancer.classification: classification
  load_balancer.status_detail: classification_reason
  load_balancer.metrics:
    items:
      - {name: {value: request_processing_time}, value: $request_seconds}
      - {name: {value: target_processing_time}, value: $target_seconds}
      - {name: {value: response_processing_time}, value: $response_seconds}

  cloud.provider: {value: AWS}
  cloud.region: {from: $arn, part: arn.region}
  cloud.account.uid: {from: $arn, part: arn.account}

  metadata.log_version: version
  metadata.product.name: {value: Elastic Load Balancing}
  metadata.product.vendor_name: {value: AWS}
  metadata.product.feature.name:
    from: type
    lookup: {tls: Network Load Balancer, "*": Application Load Balancer}
    default: Classic Load Balancer
  metadata.profiles: {value: [cloud, load_balancer]}
  metadata.version: {value: 1.8.0}
