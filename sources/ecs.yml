name: ecs
description: Events in the Elastic Common Schema, nested or with dotted keys
extends: [_http, _sigma_webserver, _sigma_proxy, _sigma_dns, _sigma_firewall]
format:
  type: json
  # An answer of Elasticsearch's search API, and the documents in it.
  records: [hits.hits]
  lift: [_source]
recognise:
  - when: {ecs.version: "*"}
  - when: {event.kind: "*", "@timestamp": "*"}
  - when: {event.category: "*", "@timestamp": "*"}

fields:
  # Each is a word or a list of words, which are looked for in its JSON text.
  categories: {from: event.category, type: json}
  types: {from: event.type, type: json}
  alerting:
    - {value: "yes", when: {event.kind: [alert, signal]}}
    - {from: $categories, match: '"(intrusion_detection|malware)"'}
  category: {from: $categories, match: '"(authentication|iam|library|driver|registry|file|process|api)"'}
  about_group: {from: $types, after: '"group"'}
  verb:
    from: $types
    match: '"(creation|deletion|change|access|start|end|denied)"'
  verdict: {from: $types, match: '"(allowed|denied)"'}

  finding: {first: [kibana.alert.uuid, event.id, rule.id, rule.name, event.action, event.code], type: string}
  process_known: {first: [process.entity_id, process.pid], type: string}
  parent_known: {first: [process.parent.entity_id, process.parent.pid], type: string}
  user_known: {first: [user.target.name, user.target.id, user.name, user.id], type: string}
  targeted: {first: [user.target.name, user.target.id], type: string}
  group_known: {first: [group.name, group.id], type: string}
  file_known: {first: [file.name, file.path], type: string}
  library_known: {first: [dll.name, dll.path, $file_known], type: string}
  registry_path: {first: [registry.path, registry.key], type: string}
  from_ip: {first: [source.ip, client.ip], type: ip}
  to_ip: {first: [destination.ip, server.ip], type: ip}
  from_name: {first: [source.domain, client.domain], type: string}
  to_name: {first: [destination.domain, server.domain], type: string}
  addressed: [$from_ip, $to_ip, $from_name, $to_name]
  url: {first: [url.full, url.original], type: string}
  web_known: {first: [http.request.method, http.response.status_code, $url, url.path], type: string}
  host_name: {first: [host.hostname, host.name], type: string}

  method: {from: http.request.method, case: upper, when: {$class_uid: 4002}}
  has_endpoints: {value: "yes", when: {$class_uid: [300*, 400*, 6003]}}
  has_request: {value: "yes", when: {$class_uid: [300*, 4002, 6003]}}
  launch: {value: "yes", when: {$type_uid: 100701}}
  source_known: [$src_endpoint.ip, $src_endpoint.hostname]
  destination_known: [$dst_endpoint.ip, $dst_endpoint.hostname]
  device_known: [$device.hostname, $device.uid]
  url_known: [$http_request.url.url_string, $http_request.url.path]
  actor_process_known: {first: [$actor.process.uid, $actor.process.pid], type: string}
  actor_user_known: [$actor.user.name, $actor.user.uid]
  actor_known: [$actor_process_known, $actor_user_known]
  user_stored: [$user.name, $user.uid]
  # The event's `user` acts, unless the event is about that user.
  user_acts: [$targeted, {value: "yes", unless: {$class_uid: [3001, 3002]}}]
  library_path: {first: [dll.path, file.path], type: string}
  library_name:
    [dll.name, file.name, {from: $library_path, after_last: \}, {from: $library_path, after_last: /}, $library_path]

columns:
  ts: {first: ["@timestamp", event.created, event.start], type: timestamp}
  # The first class that fits the categories, and for which the event has what the class requires.
  class_uid:
    type: int
    first:
      - {value: 2004, when: {$alerting: "*", $finding: "*"}}
      - {value: 3002, when: {$category: authentication, $user_known: "*"}}
      - {value: 3006, when: {$category: iam, $about_group: "*", $group_known: "*"}}
      - {value: 3001, when: {$category: iam, $user_known: "*"}}
      - {value: 1005, when: {$category: library, $library_known: "*"}}
      - {value: 1002, when: {$category: driver, $library_known: "*"}}
      - {value: 201002, when: {$category: registry, $registry_path: "*", registry.value: "*"}}
      - {value: 201001, when: {$category: registry, $registry_path: "*"}}
      - {value: 1001, when: {$category: file, $file_known: "*"}}
      - {value: 1007, when: {$category: process, $process_known: "*"}, unless: {$addressed: "*"}}
      - {value: 6003, when: {$category: api, event.action: "*", $from_ip: "*"}}
      - {value: 4003, when: {dns.question.name: "*", $addressed: "*"}}
      - {value: 4003, when: {dns.question.name: "*", $host_name: "*"}}
      - {value: 4002, when: {$web_known: "*"}}
      - {value: 4001, when: {$addressed: "*"}}
      - {value: 0}
  activity_id:
    type: int
    first:
      - {from: $http_activity, when: {$class_uid: 4002}}
      - {value: 1, when: {$class_uid: 2004}}
      - {from: dns.type, lookup: {query: 1, answer: 2}, default: 1, when: {$class_uid: 4003}}
      - {value: 5, when: {$class_uid: 1001, event.action: [rename, renamed, moved]}}
      - join: [$class_uid, $verb]
        with: " "
        lookup:
          {1001 creation: 1, 1001 access: 2, 1001 change: 3, 1001 deletion: 4, 1002 end: 2, 1005 end: 2,
           1007 start: 1, 1007 end: 2, 1007 access: 3, 201001 creation: 1, 201001 access: 2, 201001 change: 3,
           201001 deletion: 4, 201002 access: 1, 201002 creation: 2, 201002 change: 3, 201002 deletion: 4,
           3001 creation: 1, 3001 deletion: 6, 3002 end: 2, 3006 creation: 6, 3006 deletion: 5, 4001 start: 1,
           4001 end: 2, 4001 denied: 5, 6003 creation: 1, 6003 access: 2, 6003 change: 3, 6003 deletion: 4}
      - {from: $class_uid, lookup: {1002: 1, 1005: 1, 3002: 1, 4001: 6}}
      - {value: 99, when: {event.action: "*"}}
      - {value: 0}
  activity_name:
    - {from: $http_activity_name, when: {$class_uid: 4002}}
    - from: $type_uid
      lookup:
        {100101: Create, 100102: Read, 100103: Update, 100104: Delete, 100105: Rename, 100201: Load, 100202: Unload,
         100501: Load, 100502: Unload, 100701: Launch, 100702: Terminate, 100703: Open, 20100101: Create,
         20100102: Read, 20100103: Modify, 20100104: Delete, 20100201: Get, 20100202: Set, 20100203: Modify,
         20100204: Delete, 200401: Create, 300101: Create, 300106: Delete, 300201: Logon, 300202: Logoff,
         300605: Delete, 300606: Create, 400101: Open, 400102: Close, 400105: Refuse, 400106: Traffic,
         400301: Query, 400302: Response, 600301: Create, 600302: Read, 600303: Update, 600304: Delete}
    - event.action
    - {value: Unknown}
  # The scale of event.severity is each source's own, so only words are read.
  severity_id:
    first: [kibana.alert.severity, log.level]
    case: lower
    lookup: {low: 2, warn*: 2, medium: 3, err*: 3, high: 4, crit*: 5, alert: 5, emerg*: 6, fatal: 6}
    default: 1
    type: int
  status_id: {from: event.outcome, lookup: {success: 1, failure: 2, unknown: 0}, type: int, unless: {$class_uid: 2004}}
  status: {from: $status_id, lookup: {0: Unknown, 1: Success, 2: Failure}}
  status_code: error.code
  status_detail: [event.reason, error.message]
  action_id: {from: $verdict, lookup: {allowed: 1, denied: 2}, type: int}
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}
  message: message
  start_time: {from: event.start, type: epoch_ms}
  end_time: {from: event.end, type: epoch_ms}
  duration: {from: event.duration, match: '^(\d+)\d{6}$', type: long}
  firewall_rule.uid: {from: rule.id, when: {$class_uid: 400*}}
  firewall_rule.name: {from: rule.name, when: {$class_uid: 400*}}

  device.hostname: $host_name
  device.uid: host.id
  device.ip: {first: [host.ip, {from: host.ip, at: 0}], type: ip, when: {$device_known: "*"}}
  device.type_id: {value: 0, type: int, when: {$device_known: "*"}}
  device.os.name: {first: [host.os.name, host.os.type], when: {$device_known: "*"}}
  device.os.version: {from: host.os.version, when: {$device.os.name: "*"}}
  device.os.type_id:
    from: host.os.type
    lookup: {windows: 100, linux: 200, android: 201, macos: 300, ios: 301}
    default: 0
    type: int
    when: {$device.os.name: "*"}
  cloud.provider: cloud.provider
  cloud.region: {from: cloud.region, when: {$cloud.provider: "*"}}
  cloud.zone: {from: cloud.availability_zone, when: {$cloud.provider: "*"}}
  cloud.account.uid: {from: cloud.account.id, when: {$cloud.provider: "*"}}

  actor.user.name: {from: user.name, when: {$user_acts: "*"}}
  actor.user.uid: {from: user.id, when: {$user_acts: "*"}}
  actor.user.domain: {from: user.domain, when: {$actor_user_known: "*"}}
  actor.user.email_addr: {from: user.email, when: {$actor_user_known: "*"}}
  actor.process.pid:
    {first: [{from: process.parent.pid, when: {$launch: "yes"}}, {from: process.pid, unless: {$launch: "yes"}}], type: int}
  actor.process.uid:
    [{from: process.parent.entity_id, when: {$launch: "yes"}}, {from: process.entity_id, unless: {$launch: "yes"}}]
  actor.process.name:
    first: [{from: process.parent.name, when: {$launch: "yes"}}, {from: process.name, unless: {$launch: "yes"}}]
    when: {$actor_process_known: "*"}
  actor.process.cmd_line:
    first:
      - {from: process.parent.command_line, when: {$launch: "yes"}}
      - {from: process.command_line, unless: {$launch: "yes"}}
    when: {$actor_process_known: "*"}
  actor.process.file.path:
    first:
      - {from: process.parent.executable, when: {$launch: "yes"}}
      - {from: process.executable, unless: {$launch: "yes"}}
    when: {$actor_process_known: "*"}
  actor.process.file.name:
    - {from: $actor.process.file.path, after_last: \}
    - {from: $actor.process.file.path, after_last: /}
    - $actor.process.file.path
  actor.process.file.type_id: {value: 1, type: int, when: {$actor.process.file.path: "*"}}
  # These classes require an actor.
  actor.app_name:
    first: [event.provider, event.module, agent.type, {value: Unknown}]
    when: {$class_uid: [100*, 2010*, 6003]}
    unless: {$actor_known: "*"}

  user.name: {first: [user.target.name, {from: user.name, unless: {$user_acts: "*"}}], when: {$class_uid: 300*}}
  user.uid: {first: [user.target.id, {from: user.id, unless: {$user_acts: "*"}}], when: {$class_uid: 300*}}
  user.domain: {first: [user.target.domain, {from: user.domain, unless: {$user_acts: "*"}}], when: {$user_stored: "*"}}
  user.email_addr: {first: [user.target.email, {from: user.email, unless: {$user_acts: "*"}}], when: {$user_stored: "*"}}
  group.name: {from: group.name, when: {$class_uid: 3006}}
  group.uid: {from: group.id, when: {$class_uid: 3006}}
  # Authentication requires a service or a destination.
  service.name:
    - {first: [service.name, event.provider, event.module, event.dataset], when: {$class_uid: 3002}}
    - {value: Unknown, when: {$class_uid: 3002}, unless: {$destination_known: "*"}}
  api.operation: {from: event.action, when: {$class_uid: 6003}}
  api.service.name: {first: [service.name, event.provider], when: {$class_uid: 6003}}

  process.pid: {from: process.pid, type: int, when: {$class_uid: 1007}}
  process.uid: {from: process.entity_id, when: {$class_uid: 1007}}
  process.name: {from: process.name, when: {$class_uid: 1007}}
  process.cmd_line: {from: process.command_line, when: {$class_uid: 1007}}
  process.working_directory: {from: process.working_directory, when: {$class_uid: 1007}}
  process.file.path: {from: process.executable, when: {$class_uid: 1007}}
  process.file.name:
    [{from: $process.file.path, after_last: \}, {from: $process.file.path, after_last: /}, $process.file.path]
  process.file.type_id: {value: 1, type: int, when: {$process.file.path: "*"}}
  process.file.hashes:
    items:
      - {value: process.hash.md5, algorithm_id: {value: 1, type: int}, algorithm: {value: MD5}}
      - {value: process.hash.sha1, algorithm_id: {value: 2, type: int}, algorithm: {value: SHA-1}}
      - {value: process.hash.sha256, algorithm_id: {value: 3, type: int}, algorithm: {value: SHA-256}}
    when: {$process.file.path: "*"}
  process.parent_process.pid: {from: process.parent.pid, type: int, when: {$class_uid: 1007}}
  process.parent_process.uid: {from: process.parent.entity_id, when: {$class_uid: 1007}}
  process.parent_process.name: {from: process.parent.name, when: {$class_uid: 1007, $parent_known: "*"}}
  process.parent_process.path: {from: process.parent.executable, when: {$class_uid: 1007, $parent_known: "*"}}
  process.parent_process.cmd_line: {from: process.parent.command_line, when: {$class_uid: 1007, $parent_known: "*"}}
  exit_code: {from: process.exit_code, type: int, when: {$class_uid: 1007}}
  file.path: {from: file.path, when: {$class_uid: 1001}}
  file.name:
    first: [file.name, {from: file.path, after_last: \}, {from: file.path, after_last: /}, file.path]
    when: {$class_uid: 1001}
  file.type_id: {from: file.type, lookup: {file: 1, dir: 2, symlink: 7}, default: 0, type: int, when: {$class_uid: 1001}}
  file.size: {from: file.size, type: long, when: {$class_uid: 1001}}
  file.hashes:
    items:
      - {value: file.hash.md5, algorithm_id: {value: 1, type: int}, algorithm: {value: MD5}}
      - {value: file.hash.sha1, algorithm_id: {value: 2, type: int}, algorithm: {value: SHA-1}}
      - {value: file.hash.sha256, algorithm_id: {value: 3, type: int}, algorithm: {value: SHA-256}}
    when: {$class_uid: 1001}
  module.load_type_id: {value: 0, type: int, when: {$class_uid: 1005}}
  module.file.path: {from: $library_path, when: {$class_uid: 1005}}
  module.file.name: {from: $library_name, when: {$class_uid: 1005}}
  module.file.type_id: {value: 1, type: int, when: {$class_uid: 1005}}
  driver.file.path: {from: $library_path, when: {$class_uid: 1002}}
  driver.file.name: {from: $library_name, when: {$class_uid: 1002}}
  driver.file.type_id: {value: 1, type: int, when: {$class_uid: 1002}}
  reg_key.path: {from: $registry_path, when: {$class_uid: 201001}}
  reg_value.path: {from: $registry_path, when: {$class_uid: 201002}}
  reg_value.name: {from: registry.value, when: {$class_uid: 201002}}
  reg_value.reg_string_data: {from: registry.data.strings, at: 0, when: {$class_uid: 201002}}

  src_endpoint.ip: {from: $from_ip, type: ip, when: {$has_endpoints: "yes"}}
  src_endpoint.hostname:
    - {from: $from_name, when: {$has_endpoints: "yes"}}
    - {from: $host_name, when: {$class_uid: 4003}, unless: {$addressed: "*"}}
  src_endpoint.port: {first: [source.port, client.port], type: port, when: {$source_known: "*"}}
  src_endpoint.location.country: {from: source.geo.country_iso_code, when: {$source_known: "*"}}
  src_endpoint.location.city: {from: source.geo.city_name, when: {$source_known: "*"}}
  src_endpoint.autonomous_system.number: {from: source.as.number, type: int, when: {$source_known: "*"}}
  src_endpoint.autonomous_system.name: {from: source.as.organization.name, when: {$source_known: "*"}}
  dst_endpoint.ip: {from: $to_ip, type: ip, when: {$class_uid: [3002, 400*, 6003]}}
  dst_endpoint.hostname:
    - {from: $to_name, when: {$class_uid: [3002, 400*, 6003]}}
    - {from: $host_name, when: {$class_uid: 3002}, unless: {$to_ip: "*"}}
  dst_endpoint.port: {first: [destination.port, server.port], type: port, when: {$destination_known: "*"}}
  dst_endpoint.location.country: {from: destination.geo.country_iso_code, when: {$destination_known: "*"}}
  dst_endpoint.autonomous_system.number: {from: destination.as.number, type: int, when: {$destination_known: "*"}}
  connection_info.direction_id:
    from: network.direction
    lookup: {ingress: 1, inbound: 1, egress: 2, outbound: 2, internal: 3}
    default: 0
    type: int
    when: {$class_uid: 400*}
  connection_info.direction:
    {from: $connection_info.direction_id, lookup: {0: Unknown, 1: Inbound, 2: Outbound, 3: Lateral}}
  connection_info.protocol_name: {from: network.transport, when: {$class_uid: 400*}}
  connection_info.protocol_num:
    first: [network.iana_number, {from: network.transport, lookup: {icmp: 1, tcp: 6, udp: 17, ipv6-icmp: 58}}]
    type: int
    when: {$class_uid: 400*}
  connection_info.community_uid: {from: network.community_id, when: {$class_uid: 400*}}
  app_protocol_name: {from: network.protocol, when: {$class_uid: 400*}}
  traffic.bytes: {from: network.bytes, type: long, when: {$class_uid: 400*}}
  traffic.bytes_out: {first: [source.bytes, client.bytes], type: long, when: {$class_uid: 400*}}
  traffic.bytes_in: {first: [destination.bytes, server.bytes], type: long, when: {$class_uid: 400*}}
  traffic.packets: {from: network.packets, type: long, when: {$class_uid: 400*}}
  traffic.packets_out: {first: [source.packets, client.packets], type: long, when: {$class_uid: 400*}}
  traffic.packets_in: {first: [destination.packets, server.packets], type: long, when: {$class_uid: 400*}}
  tls.version:
    - {from: tls.version, lookup: {"1.0": TLSv1, "1.1": TLSv1.1, "1.2": TLSv1.2, "1.3": TLSv1.3}, when: {$class_uid: 400*}}
    - {from: tls.version, when: {$class_uid: 400*}}
  tls.cipher: {from: tls.cipher, when: {$tls.version: "*"}}
  tls.sni: {from: tls.client.server_name, when: {$tls.version: "*"}}
  tls.ja3_hash.value: {from: tls.client.ja3, when: {$tls.version: "*"}}
  tls.ja3_hash.algorithm_id: {value: 1, type: int, when: {$tls.ja3_hash.value: "*"}}

  query.hostname: {from: dns.question.name, when: {$class_uid: 4003}}
  query.type: {from: dns.question.type, when: {$class_uid: 4003}}
  query.class: {from: dns.question.class, when: {$class_uid: 4003}}
  answers:
    each: dns.answers
    when: {$class_uid: 4003}
    columns: {rdata: {from: data, default: ""}, type: type, class: class, ttl: {from: ttl, type: int}}
  rcode_id:
    from: dns.response_code
    lookup: {NOERROR: 0, FORMERR: 1, SERVFAIL: 2, NXDOMAIN: 3, NOTIMP: 4, REFUSED: 5, "*": 99}
    type: int
    when: {$class_uid: 4003}
  rcode:
    - {from: $rcode_id, lookup: {0: NoError, 1: FormError, 2: ServError, 3: NXDomain, 4: NotImp, 5: Refused}}
    - {from: dns.response_code, when: {$rcode_id: 99}}

  http_request.url.url_string: {from: $url, when: {$has_request: "yes"}}
  http_request.url.path: {from: url.path, when: {$has_request: "yes"}}
  http_request.url.scheme: {from: url.scheme, when: {$url_known: "*"}}
  http_request.url.hostname: {from: url.domain, when: {$url_known: "*"}}
  http_request.url.port: {from: url.port, type: port, when: {$url_known: "*"}}
  http_request.url.query_string: {from: url.query, when: {$url_known: "*"}}
  http_request.version: {from: http.version, when: {$has_request: "yes"}}
  http_request.referrer: {from: http.request.referrer, when: {$has_request: "yes"}}
  http_request.user_agent: {from: user_agent.original, when: {$has_request: "yes"}}
  http_response.code: {from: http.response.status_code, type: int, when: {$has_request: "yes"}}
  http_response.body_length: {from: http.response.body.bytes, type: int, when: {$http_response.code: "*"}}

  is_alert: {value: true, type: boolean, when: {$class_uid: 2004}}
  finding_info.uid: {from: $finding, when: {$class_uid: 2004}}
  finding_info.title: {first: [kibana.alert.rule.name, rule.name, message], when: {$class_uid: 2004}}
  finding_info.desc: {from: rule.description, when: {$class_uid: 2004}}
  finding_info.analytic.uid: {from: rule.id, when: {$class_uid: 2004}}
  finding_info.analytic.type_id: {value: 1, type: int, when: {$finding_info.analytic.uid: "*"}}
  # A finding has no endpoints of its own.
  evidences:
    items:
      - src_endpoint.ip: {from: $from_ip, type: ip, optional: true}
        src_endpoint.port: {from: source.port, type: port, when: {$from_ip: "*"}, optional: true}
        dst_endpoint.ip: {from: $to_ip, type: ip, optional: true}
        dst_endpoint.port: {from: destination.port, type: port, when: {$to_ip: "*"}, optional: true}
    when: {$class_uid: 2004}

  # Many sources repeat event.id, and a document's _id is unique only in its index.
  metadata.uid: {join: [_index, _id], with: /}
  metadata.original_event_uid: event.id
  metadata.event_code: [event.code, event.action]
  metadata.log_name: [event.dataset, data_stream.dataset]
  metadata.log_provider: event.provider
  metadata.log_level: log.level
  metadata.log_version: ecs.version
  metadata.logged_time: {from: event.ingested, type: epoch_ms}
  metadata.labels: {each: tags}
  metadata.product.name: [observer.product, event.module, agent.type, {value: ECS}]
  metadata.product.vendor_name: observer.vendor
  metadata.profiles:
    first: [{value: "host,security_control,cloud", when: {$cloud.provider: "*"}}, {value: "host,security_control"}]
    split: ","

sigma:
  serves:
    - product: windows
      category: process_creation
      where: {type_uid: 100701, device.os.type_id: 100}
      lacks: "*"
      fields: &process
        Image: $process.file.path
        CommandLine: $process.cmd_line
        CurrentDirectory: $process.working_directory
        ParentImage: process.parent.executable
        ParentCommandLine: process.parent.command_line
        User: [{join: [user.domain, user.name], with: \}, user.name]
        OriginalFileName: process.pe.original_file_name
        Description: process.pe.description
        Product: process.pe.product
        Company: process.pe.company
        FileVersion: process.pe.file_version
        IntegrityLevel: [winlog.event_data.IntegrityLevel, process.Ext.token.integrity_level_name]
    - product: linux
      category: process_creation
      where: {type_uid: 100701, device.os.type_id: 200}
      lacks: "*"
      fields: *process
    - product: macos
      category: process_creation
      where: {type_uid: 100701, device.os.type_id: 300}
      lacks: "*"
      fields: *process
    - product: windows
      category: file_event
      where: {type_uid: 100101, device.os.type_id: 100}
      lacks: "*"
      fields: &file {TargetFilename: $file.path, Image: $actor.process.file.path}
    - product: linux
      category: file_event
      where: {type_uid: 100101, device.os.type_id: 200}
      lacks: "*"
      fields: *file
    - product: macos
      category: file_event
      where: {type_uid: 100101, device.os.type_id: 300}
      lacks: "*"
      fields: *file
  found_in:
    - {fields: [user.name, user.domain], unless: {$class_uid: 300*}}
