name: ocsf
description: Events that are already in OCSF, of any class and version, as JSON or Parquet
extends: [_ocsf, _sigma_webserver, _sigma_proxy, _sigma_dns, _sigma_firewall]
format:
  type: json
  lift: [unmapped]
recognise:
  - when: {class_uid: "*", metadata.version: "*"}

fields:
  # Until version 1.0.0, these classes had numbers that others have now.
  renumbered:
    from: class_uid
    lookup: {1008: 201001, 1009: 201002, 1010: 201003, 3005: 6003}
    type: int
    when: {metadata.version: [0.*, 1.0.0-rc.1, 1.0.0-rc.2]}

# Each column is the attribute of its own name, or else the one that it replaced.
columns:
  ts: {first: [time, time_dt], type: timestamp}
  class_uid: {first: [$renumbered, class_uid, {value: 0}], type: int}
  class_name: [class_name, $class_caption]
  category_uid: {first: [{from: category_uid, unless: {$renumbered: "*"}}, $class_category], type: int}
  activity_id: {first: [activity_id, {value: 0}], type: int}
  type_uid:
    {first: [{from: type_uid, unless: {$renumbered: "*"}}, {sum: {$class_uid: 100, $activity_id: 1}}], type: long}
  severity_id: {first: [severity_id, {value: 0}], type: int}
  metadata.version: metadata.version
  activity_name: activity_name
  severity: severity
  status_id: {from: status_id, type: int}
  status: status
  status_code: status_code
  status_detail: status_detail
  message: message
  action_id: {from: action_id, type: int}
  action: action
  disposition_id: {from: disposition_id, type: int}
  disposition: disposition
  is_alert: {from: is_alert, type: boolean}
  confidence_id: {from: confidence_id, type: int}
  risk_score: {from: risk_score, type: int}
  count: {from: count, type: int}
  start_time: {from: start_time, type: epoch_ms}
  end_time: {from: end_time, type: epoch_ms}
  duration: {from: duration, type: long}

  metadata.uid: metadata.uid
  metadata.correlation_uid: metadata.correlation_uid
  metadata.event_code: metadata.event_code
  metadata.log_name: metadata.log_name
  metadata.log_provider: metadata.log_provider
  metadata.log_version: metadata.log_version
  metadata.tenant_uid: metadata.tenant_uid
  metadata.logged_time: {from: metadata.logged_time, type: epoch_ms}
  metadata.labels: {each: metadata.labels}
  metadata.profiles: {each: metadata.profiles}
  metadata.product.name: metadata.product.name
  metadata.product.vendor_name: metadata.product.vendor_name
  metadata.product.version: metadata.product.version
  metadata.product.feature.name: metadata.product.feature.name

  cloud.provider: cloud.provider
  cloud.region: cloud.region
  cloud.zone: cloud.zone
  cloud.account.uid: [cloud.account.uid, cloud.account_uid]
  device.hostname: device.hostname
  device.name: device.name
  device.uid: device.uid
  device.ip: {from: device.ip, type: ip}
  device.type_id: {from: device.type_id, type: int}
  device.os.name: device.os.name
  device.os.type_id: {from: device.os.type_id, type: int}

  actor.user.name: actor.user.name
  actor.user.uid: actor.user.uid
  actor.user.type: actor.user.type
  actor.user.type_id: {from: actor.user.type_id, type: int}
  actor.user.domain: actor.user.domain
  actor.user.email_addr: actor.user.email_addr
  actor.user.account.uid: [actor.user.account.uid, actor.user.account_uid]
  actor.app_name: [actor.app_name, actor.invoked_by]
  actor.session.uid: actor.session.uid
  actor.session.issuer: actor.session.issuer
  actor.session.credential_uid: actor.session.credential_uid
  actor.session.is_mfa: {from: actor.session.is_mfa, type: boolean}
  actor.process.pid: {from: actor.process.pid, type: int}
  actor.process.uid: actor.process.uid
  actor.process.name: actor.process.name
  actor.process.cmd_line: actor.process.cmd_line
  actor.process.file.path: actor.process.file.path
  actor.process.file.name: actor.process.file.name
  actor.process.file.type_id: {from: actor.process.file.type_id, type: int}

  user.name: user.name
  user.uid: user.uid
  user.type: user.type
  user.type_id: {from: user.type_id, type: int}
  user.domain: user.domain
  user.email_addr: user.email_addr
  user.account.uid: [user.account.uid, user.account_uid]
  group.name: group.name
  group.uid: group.uid
  privileges: {each: privileges}
  entity.name: entity.name
  entity.uid: entity.uid
  entity.type: entity.type
  session.uid: session.uid
  service.name: service.name
  is_mfa: {from: is_mfa, type: boolean}
  auth_protocol: auth_protocol
  auth_protocol_id: {from: auth_protocol_id, type: int}
  logon_type: logon_type
  logon_type_id: {from: logon_type_id, type: int}

  src_endpoint.ip: {from: src_endpoint.ip, type: ip}
  src_endpoint.port: {from: src_endpoint.port, type: port}
  src_endpoint.hostname: src_endpoint.hostname
  src_endpoint.domain: src_endpoint.domain
  src_endpoint.name: src_endpoint.name
  src_endpoint.uid: src_endpoint.uid
  src_endpoint.svc_name: src_endpoint.svc_name
  src_endpoint.instance_uid: src_endpoint.instance_uid
  src_endpoint.interface_uid: src_endpoint.interface_uid
  src_endpoint.vpc_uid: src_endpoint.vpc_uid
  src_endpoint.subnet_uid: src_endpoint.subnet_uid
  src_endpoint.location.country: src_endpoint.location.country
  src_endpoint.location.city: src_endpoint.location.city
  src_endpoint.autonomous_system.number: {from: src_endpoint.autonomous_system.number, type: int}
  dst_endpoint.ip: {from: dst_endpoint.ip, type: ip}
  dst_endpoint.port: {from: dst_endpoint.port, type: port}
  dst_endpoint.hostname: dst_endpoint.hostname
  dst_endpoint.domain: dst_endpoint.domain
  dst_endpoint.name: dst_endpoint.name
  dst_endpoint.uid: dst_endpoint.uid
  dst_endpoint.svc_name: dst_endpoint.svc_name
  dst_endpoint.instance_uid: dst_endpoint.instance_uid
  dst_endpoint.interface_uid: dst_endpoint.interface_uid
  dst_endpoint.vpc_uid: dst_endpoint.vpc_uid
  dst_endpoint.subnet_uid: dst_endpoint.subnet_uid
  dst_endpoint.location.country: dst_endpoint.location.country
  dst_endpoint.location.city: dst_endpoint.location.city
  dst_endpoint.autonomous_system.number: {from: dst_endpoint.autonomous_system.number, type: int}
  connection_info.uid: connection_info.uid
  connection_info.direction_id: {from: connection_info.direction_id, type: int}
  connection_info.direction: connection_info.direction
  connection_info.protocol_num: {from: connection_info.protocol_num, type: int}
  connection_info.protocol_name: connection_info.protocol_name
  connection_info.tcp_flags: {from: connection_info.tcp_flags, type: int}
  traffic.bytes: {from: traffic.bytes, type: long}
  traffic.bytes_in: {from: traffic.bytes_in, type: long}
  traffic.bytes_out: {from: traffic.bytes_out, type: long}
  traffic.packets: {from: traffic.packets, type: long}
  traffic.packets_in: {from: traffic.packets_in, type: long}
  traffic.packets_out: {from: traffic.packets_out, type: long}
  app_name: app_name
  app_protocol_name: app_protocol_name
  tls.version: tls.version
  tls.cipher: tls.cipher
  tls.sni: tls.sni
  tls.ja3_hash.value: tls.ja3_hash.value
  tls.ja3_hash.algorithm_id: {from: tls.ja3_hash.algorithm_id, type: int}
  firewall_rule.uid: firewall_rule.uid
  firewall_rule.name: firewall_rule.name

  http_request.http_method: http_request.http_method
  http_request.uid: http_request.uid
  http_request.version: http_request.version
  http_request.user_agent: http_request.user_agent
  http_request.referrer: http_request.referrer
  http_request.url.url_string: http_request.url.url_string
  http_request.url.scheme: http_request.url.scheme
  http_request.url.hostname: http_request.url.hostname
  http_request.url.port: {from: http_request.url.port, type: port}
  http_request.url.path: http_request.url.path
  http_request.url.query_string: http_request.url.query_string
  http_response.code: {from: http_response.code, type: int}
  query.hostname: query.hostname
  query.type: query.type
  query.class: query.class
  rcode: rcode
  rcode_id: {from: rcode_id, type: int}
  answers:
    each: answers
    columns:
      rdata: rdata
      type: type
      class: class
      ttl: {from: ttl, type: int}

  api.operation: api.operation
  api.service.name: api.service.name
  api.request.uid: api.request.uid
  # Security Lake writes these as JSON text.
  api.request.data: {first: [api.request.data, {from: api.request.data, type: json}], type: string}
  api.response.error: api.response.error
  api.response.error_message: api.response.error_message
  api.response.data: {first: [api.response.data, {from: api.response.data, type: json}], type: string}
  resources:
    each: resources
    columns:
      uid: uid
      name: name
      type: type

  process.pid: {from: process.pid, type: int}
  process.uid: process.uid
  process.name: process.name
  process.cmd_line: process.cmd_line
  process.user.name: process.user.name
  process.file.path: process.file.path
  process.file.name: process.file.name
  process.file.type_id: {from: process.file.type_id, type: int}
  process.file.hashes:
    each: process.file.hashes
    columns:
      value: value
      algorithm_id: {from: algorithm_id, type: int}
      algorithm: algorithm
  process.parent_process.pid: {from: process.parent_process.pid, type: int}
  process.parent_process.uid: process.parent_process.uid
  process.parent_process.name: process.parent_process.name
  process.parent_process.cmd_line: process.parent_process.cmd_line
  file.path: file.path
  file.name: file.name
  file.type_id: {from: file.type_id, type: int}
  file.size: {from: file.size, type: long}
  file.hashes:
    each: file.hashes
    columns:
      value: value
      algorithm_id: {from: algorithm_id, type: int}
      algorithm: algorithm
  reg_key.path: reg_key.path
  reg_value.path: reg_value.path
  reg_value.name: reg_value.name
  win_resource.name: win_resource.name
  win_resource.uid: win_resource.uid
  win_resource.type_id: {from: win_resource.type_id, type: int}
  email.from: email.from
  email.to: {each: email.to}
  email.subject: email.subject

  finding_info.uid: [finding_info.uid, finding.uid]
  finding_info.title: [finding_info.title, finding.title]
  finding_info.desc: [finding_info.desc, finding.desc]
  finding_info.types: {each: finding_info.types}
  finding_info.src_url: [finding_info.src_url, finding.src_url]
  compliance.status: compliance.status
  compliance.control: compliance.control
  vulnerabilities:
    each: vulnerabilities
    columns:
      title: title
      severity: severity
      cve.uid: cve.uid
  evidences:
    each: evidences
    columns:
      src_endpoint.ip: {from: src_endpoint.ip, type: ip}
      src_endpoint.port: {from: src_endpoint.port, type: port}
      dst_endpoint.ip: {from: dst_endpoint.ip, type: ip}
      dst_endpoint.port: {from: dst_endpoint.port, type: port}
      process.pid: {from: process.pid, type: int}
      process.name: process.name
      process.cmd_line: process.cmd_line
  observables:
    each: observables
    columns:
      name: name
      type_id: {from: type_id, type: int}
      value: value
