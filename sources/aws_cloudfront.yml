name: aws_cloudfront
description: Amazon CloudFront standard access logs
extends: _sigma_webserver
format:
  type: delimited
  separator: "\t"
  absent: "-"
  comment: "#"
  header: "#Fields:"
  layouts:
    - name: standard
      first_field: ["20*"]
      required: 26
      extra: true
      fields: [date, time, x-edge-location, sc-bytes, c-ip, cs-method, cs(Host), cs-uri-stem,
               sc-status, cs(Referer), cs(User-Agent), cs-uri-query, cs(Cookie),
               x-edge-result-type, x-edge-request-id, x-host-header, cs-protocol, cs-bytes,
               time-taken, x-forwarded-for, ssl-protocol, ssl-cipher, x-edge-response-result-type,
               cs-protocol-version, fle-status, fle-encrypted-fields, c-port, time-to-first-byte,
               x-edge-detailed-result-type, sc-content-type, sc-content-len, sc-range-start,
               sc-range-end]
recognise:
  - when: {x-edge-location: "*", x-edge-result-type: "*", sc-status: "*"}
  - when: {x-edge-request-id: "*"}
  - when: {x-edge-location: "*"}

fields:
  date_time: {join: [date, time], with: " "}
  # The space after a comma comes as \x20 or as %20.
  forwarded_for: {from: x-forwarded-for, decode: backslash}

columns:
  ts: {first: [timestamp(ms), $date_time, timestamp], type: timestamp}
  time: {first: [timestamp(ms), $date_time, timestamp], type: epoch_ms}
  duration: {from: time-taken, scale: 1000, type: long}
  class_uid: {value: 4002, type: int}
  class_name: {value: HTTP Activity}
  category_uid: {value: 4, type: int}
  activity_id:
    from: cs-method
    lookup: {CONNECT: 1, DELETE: 2, GET: 3, HEAD: 4, OPTIONS: 5, POST: 6, PUT: 7, TRACE: 8, PATCH: 9, "*": 99}
    default: 0
    type: int
  activity_name:
    - from: cs-method
      lookup: {CONNECT: Connect, DELETE: Delete, GET: Get, HEAD: Head, OPTIONS: Options,
               POST: Post, PUT: Put, TRACE: Trace, PATCH: Patch}
    - cs-method
    - {value: Unknown}
  type_uid: {sum: {$class_uid: 100, $activity_id: 1}, type: long}
  severity_id: {value: 1, type: int}
  status_id: {from: $http_response.code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: x-edge-result-type
  status_detail: x-edge-detailed-result-type

  src_endpoint.ip: {from: c-ip, type: ip}
  src_endpoint.port: {from: c-port, type: port, when: {$src_endpoint.ip: "*"}}
  src_endpoint.location.country: {from: c-country, when: {$src_endpoint.ip: "*"}}
  src_endpoint.autonomous_system.number: {from: asn, type: int, when: {$src_endpoint.ip: "*"}}
  dst_endpoint.hostname: cs(Host)
  dst_endpoint.uid: DistributionId

  # URLs stay as logged: decoding would make %2F and / the same request.
  http_request.uid: x-edge-request-id
  http_request.http_method: {from: cs-method, unless: {$activity_id: 99}}
  http_request.version: cs-protocol-version
  http_request.url.scheme: {from: cs-protocol, when: {cs-uri-stem: "*"}}
  http_request.url.hostname: {from: x-host-header, when: {cs-uri-stem: "*"}}
  http_request.url.path: cs-uri-stem
  http_request.url.query_string: {from: cs-uri-query, when: {cs-uri-stem: "*"}}
  http_request.user_agent: {from: cs(User-Agent), decode: percent_twice}
  http_request.referrer: cs(Referer)
  http_request.x_forwarded_for: {from: $forwarded_for, decode: percent, type: ip, split: ","}
  http_request.http_headers:
    items:
      - {name: {value: Cookie}, value: cs(Cookie)}
  # 000 means that the viewer left before any response.
  http_response.code: {from: sc-status, type: int, unless: {sc-status: "000"}}
  http_response.content_type: {from: sc-content-type, decode: percent, when: {$http_response.code: "*"}}
  http_response.latency: {from: time-to-first-byte, scale: 1000, type: int, when: {$http_response.code: "*"}}

  tls.version: ssl-protocol
  tls.cipher: {from: ssl-cipher, when: {ssl-protocol: "*"}}

  connection_info.uid: connection-id
  connection_info.direction_id: {value: 0, type: int, when: {connection-id: "*"}}
  # OCSF counts from the source's side: out is what the viewer sent.
  traffic.bytes: {sum: {$traffic.bytes_in: 1, $traffic.bytes_out: 1}, type: long}
  traffic.bytes_in: {from: sc-bytes, type: long}
  traffic.bytes_out: {from: cs-bytes, type: long}

  cloud.provider: {value: AWS}
  cloud.zone: x-edge-location

  metadata.uid: x-edge-request-id
  metadata.product.name: {value: CloudFront}
  metadata.product.vendor_name: {value: AWS}
  metadata.profiles: {value: [cloud]}
  metadata.version: {value: 1.8.0}
