name: cef
description: Common Event Format, from any product
extends: [_ocsf, _sigma_proxy, _sigma_firewall]
recognise:
  - when: {cef_version: "*", device_vendor: "*", device_product: "*", event_class_id: "*", name: "*"}
format:
  type: cef

fields:
  src_ip: {first: [src, c6a2], type: ip}
  dst_ip: {first: [dst, c6a3], type: ip}
  has_src: {value: "yes", when: {$src_name: "*"}}
  src_name: [$src_ip, shost, sourceServiceName]
  has_dst: {value: "yes", when: {$dst_name: "*"}}
  dst_name: [$dst_ip, dhost, destinationServiceName]
  account: [duser, suser]
  login: {value: "yes", when: {categoryBehavior: /Authentication/Verify, $account: "*", device_product: "*"}}
  network: {value: "yes", when: {$class_uid: [4001, 4002]}}
  http: {value: "yes", when: {$class_uid: 4002}}
  method: {from: requestMethod, when: {$http: "*"}}
  known_method:
    from: $method
    lookup: {CONNECT: 1, DELETE: 2, GET: 3, HEAD: 4, OPTIONS: 5, POST: 6, PUT: 7, TRACE: 8, PATCH: 9}
  url: {from: request, when: {$http: "*"}}
  level: {from: severity, case: lower}
  verdict: {from: act, case: lower}
  result: {first: [outcome, categoryOutcome], case: lower}
  device_name: [dvchost, syslog.hostname]
  has_device: [$device_name, $device.ip, deviceExternalId]

columns:
  ts:
    first:
      - {from: rt, type: timestamp, format: &times [epoch_ms, iso,
          "%b %d %Y %H:%M:%S", "%b %d %Y %H:%M:%S %z", "%b %d %Y %H:%M:%S.%f", "%b %d %Y %H:%M:%S.%f %z",
          "%b %d %H:%M:%S", "%b %d %H:%M:%S %z", "%b %d %H:%M:%S.%f", "%b %d %H:%M:%S.%f %z"]}
      - {from: end, type: timestamp, format: *times}
      - {from: start, type: timestamp, format: *times}
      - {from: UNIFIutcTime, type: timestamp}
      - {from: syslog.timestamp, type: timestamp, format: *times}
    type: timestamp
  start_time: {from: start, type: epoch_ms, format: *times}
  end_time: {from: end, type: epoch_ms, format: *times}
  class_uid:
    type: int
    first:
      - {value: 3002, when: {$login: "*"}}
      - {value: 4002, when: {request: "*", requestMethod: "*"}}
      - {value: 4002, when: {request: ["http://*", "https://*"]}}
      - {value: 4001, when: {$has_src: "*"}}
      - {value: 4001, when: {$has_dst: "*"}}
      - {value: 0}
  activity_id:
    type: int
    first:
      - {value: 1, when: {$login: "*"}}
      - $known_method
      - {value: 99, when: {$method: "*"}}
      - {value: 6, when: {$class_uid: 4001, $has_src: "*", $has_dst: "*"}}
      - {value: 0}
  activity_name:
    - {value: Logon, when: {$login: "*"}}
    - from: $known_method
      lookup: {1: Connect, 2: Delete, 3: Get, 4: Head, 5: Options, 6: Post, 7: Put, 8: Trace, 9: Patch}
    - $method
    - {from: $activity_id, lookup: {6: Traffic, 0: Unknown}}
  # CEF calls 0 to 3 Low, 4 to 6 Medium, 7 and 8 High, and 9 and 10 Very-High.
  severity_id:
    from: $level
    lookup: {0: 1, 1: 2, 2: 2, 3: 2, 4: 3, 5: 3, 6: 3, 7: 4, 8: 4, 9: 5, 10: 5, low: 2, medium: 3, high: 4,
             very*: 5}
    default: 0
    type: int
  message: [msg, name]
  count: {from: cnt, type: int}
  status_id: {from: $result, lookup: {succe*: 1, /success: 1, fail*: 2, /failure: 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: outcome
  status_detail: reason
  action_id:
    from: $verdict
    lookup: {allow*: 1, accept*: 1, permit*: 1, pass*: 1, block*: 2, den*: 2, drop*: 2, reject*: 2, reset*: 2,
             alert*: 3, detect*: 3, monitor*: 3, "*": 99}
    type: int
  action: [{from: $action_id, lookup: {1: Allowed, 2: Denied, 3: Observed}}, act]

  src_endpoint.ip: $src_ip
  src_endpoint.hostname: shost
  src_endpoint.svc_name: sourceServiceName
  src_endpoint.port: {from: spt, type: port, when: {$has_src: "*"}}
  src_endpoint.mac: {from: smac, when: {$has_src: "*"}}
  src_endpoint.domain: {from: sourceDnsDomain, when: {$has_src: "*"}}
  src_endpoint.interface_name: {from: deviceInboundInterface, when: {$has_src: "*"}}
  src_endpoint.proxy_endpoint.ip: {from: sourceTranslatedAddress, type: ip, when: {$has_src: "*"}}
  src_endpoint.proxy_endpoint.port:
    {from: sourceTranslatedPort, type: port, when: {$src_endpoint.proxy_endpoint.ip: "*"}}
  dst_endpoint.ip: $dst_ip
  dst_endpoint.hostname: dhost
  dst_endpoint.svc_name: destinationServiceName
  dst_endpoint.port: {from: dpt, type: port, when: {$has_dst: "*"}}
  dst_endpoint.mac: {from: dmac, when: {$has_dst: "*"}}
  dst_endpoint.domain: {from: destinationDnsDomain, when: {$has_dst: "*"}}
  dst_endpoint.interface_name: {from: deviceOutboundInterface, when: {$has_dst: "*"}}
  dst_endpoint.owner.name: {from: duser, when: {$has_dst: "*", $network: "*"}}
  dst_endpoint.proxy_endpoint.ip: {from: destinationTranslatedAddress, type: ip, when: {$has_dst: "*"}}
  dst_endpoint.proxy_endpoint.port:
    {from: destinationTranslatedPort, type: port, when: {$dst_endpoint.proxy_endpoint.ip: "*"}}
  connection_info.protocol_name: {from: proto, case: lower, when: {$network: "*"}}
  connection_info.direction_id:
    type: int
    first: [{from: deviceDirection, lookup: {0: 1, 1: 2}}, {value: 0, when: {proto: "*"}}]
    when: {$network: "*"}
  app_protocol_name: {from: app, when: {$network: "*"}}
  # `in` is what the source sent.
  traffic.bytes_out: {from: in, type: long, when: {$network: "*"}}
  traffic.bytes_in: {from: out, type: long, when: {$network: "*"}}

  http_request.http_method: {from: $method, when: {$known_method: "*"}}
  http_request.url.url_string: $url
  http_request.url.scheme: {from: $url, part: url.scheme}
  http_request.url.hostname: {from: $url, part: url.hostname}
  http_request.url.port: {from: $url, part: url.port, type: port}
  http_request.url.path: {from: $url, part: url.path}
  http_request.url.query_string: {from: $url, part: url.query}
  http_request.user_agent: {from: requestClientApplication, when: {$http: "*"}}
  http_request.referrer: {from: requestContext, when: {$http: "*"}}

  user.name: {from: $account, when: {$login: "*"}}
  user.uid: {from: duid, when: {$login: "*"}}
  service.name: {from: device_product, when: {$login: "*"}}
  actor.user.name: suser
  actor.user.uid: suid
  actor.user.domain: {from: sntdom, when: {suser: "*"}}
  actor.process.pid: {from: spid, type: int}
  actor.process.name: {from: sproc, when: {$actor.process.pid: "*"}}

  device.hostname: $device_name
  device.ip: {from: dvc, type: ip}
  device.uid: deviceExternalId
  device.mac: {from: dvcmac, when: {$has_device: "*"}}
  device.type_id: {value: 0, type: int, when: {$has_device: "*"}}

  metadata.event_code: event_class_id
  metadata.type: cat
  metadata.log_name: name
  metadata.log_level: severity
  metadata.log_format: {value: CEF}
  metadata.log_version: cef_version
  # Not metadata.uid: products count these in their own ways, and repeat them.
  metadata.original_event_uid: externalId
  metadata.product.name: [device_product, {value: CEF}]
  metadata.product.vendor_name: device_vendor
  metadata.product.version: device_version
  metadata.profiles: {value: [host, security_control]}
