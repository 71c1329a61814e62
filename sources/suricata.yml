name: suricata
description: Suricata EVE JSON and fast.log
extends: [_http, _sigma_webserver, _sigma_proxy, _sigma_dns]
format:
  type: json
  patterns:
    - '^(?P<timestamp>\d\d/\d\d/\d{4}-[\d:.]+)\s+(?:\[(?P<verdict_mark>w?Drop)\] )?\[\*\*\] \[(?P<gid>\d+):(?P<sid>\d+):(?P<rev>\d+)\] (?P<signature>.*) \[\*\*\] \[Classification: (?P<classification>[^\]]*)\] \[Priority: (?P<priority>\d+)\](?: \{(?P<proto>[^}]+)\} (?P<src_ip>\S+):(?P<src_port>\d+) -> (?P<dest_ip>\S+):(?P<dest_port>\d+)| (?P<rest>.*))?$'
recognise:
  - when: {event_type: "*", flow_id: "*", timestamp: "*"}
  - when: {event_type: stats, stats.uptime: "*"}
  - when: {sid: "*", priority: "*", classification: "*"}

fields:
  rule: {first: [alert.signature_id, sid], type: string}
  connected: [$src_endpoint.ip, $dst_endpoint.ip]
  from_ip: {from: src_ip, type: ip}
  to_ip: {from: dest_ip, type: ip}
  addressed: [$from_ip, $to_ip]
  http_seen: {first: [http.url, http.http_method, http.status], type: string}
  method: {from: http.http_method, when: {$class_uid: 4002}}
  web: {value: "yes", when: {$class_uid: 4002}}
  file_name: {from: fileinfo.filename, type: string, when: {event_type: fileinfo}}
  transferred: {from: $file_name, when: {$class_uid: [4002, 4006]}}

  # A file's record, and before version 2 a DNS answer's, goes the way of its packet. Here `src_endpoint` is
  # the client.
  reversed:
    - {value: "yes", when: {$class_uid: 4003, dns.type: [answer, response], src_port: 53}, unless: {dest_port: 53}}
    - {value: "yes", when: {event_type: fileinfo, direction: to_client}}
    - value: "yes"
      when: {event_type: fileinfo, src_port: [80, 139, 443, 445, 3128, 8000, 8080]}
      unless: {direction: "*"}

  question: {from: dns.queries, at: 0}
  alert_question: {first: [dns.queries, dns.query], at: 0, when: {$class_uid: 2004}}
  tls_version: {from: tls.version, when: {$class_uid: 4001}}
  certified: {from: tls.serial, when: {$tls_version: "*", tls.issuerdn: "*"}}
  smb_activity:
    from: smb.disposition
    lookup: {FILE_SUPERSEDE: 1, FILE_OPEN: 2, FILE_CREATE: 3, FILE_OPEN_IF: 4, FILE_OVERWRITE: 5, FILE_OVERWRITE_IF: 6}
  blocked: {first: [verdict.action, alert.action, verdict_mark, {value: allowed}], when: {$class_uid: 2004}}

columns:
  # fast.log has no zone, so its times are read as UTC.
  ts:
    type: timestamp
    first: [timestamp, {from: timestamp, type: timestamp, format: "%m/%d/%Y-%H:%M:%S.%f"}]
  class_uid:
    type: int
    first:
      - {value: 2004, when: {$rule: "*"}, unless: {event_type: drop}}
      - {value: 4002, when: {event_type: [http, fileinfo], $http_seen: "*"}}
      - {value: 4006, when: {event_type: fileinfo, app_proto: smb, $addressed: "*"}}
      - {from: event_type, lookup: {dns: 4003, smb: 4006, ssh: 4007, "*": 4001}, when: {$addressed: "*"}}
      - {value: 0}
  activity_id:
    type: int
    first:
      - {from: $http_activity, when: {$web: "yes"}}
      - {from: dns.type, lookup: {query: 1, request: 1, answer: 2, response: 2}, default: 0, when: {$class_uid: 4003}}
      - {from: $smb_activity, default: 99, when: {$class_uid: 4006}}
      - {from: event_type, lookup: {flow: 6, netflow: 6, tls: 1, quic: 1, drop: 5}, when: {$class_uid: 4001}}
      - {from: $class_uid, lookup: {2004: 1, 4007: 1}}
      - {from: event_type, lookup: {"*": 99}, default: 0}
  activity_name:
    - {from: $http_activity_name, when: {$web: "yes"}}
    - from: $type_uid
      lookup: {200401: Create, 400101: Open, 400105: Refuse, 400106: Traffic, 400301: Query, 400302: Response,
               400601: File Supersede, 400602: File Open, 400603: File Create, 400604: File Open If,
               400605: File Overwrite, 400606: File Overwrite If, 400701: Open}
    - {value: Unknown, when: {$activity_id: 0}}
    - {from: smb.command, when: {$class_uid: 4006}}
    - event_type
  severity_id:
    first: [alert.severity, priority]
    lookup: {1: 4, 2: 3, 3: 2}
    default: 1
    type: int
  message: {first: [$finding_info.title, anomaly.event]}
  start_time: {first: [flow.start, netflow.start], type: epoch_ms}
  end_time: {first: [flow.end, netflow.end], type: epoch_ms}
  status_id:
    type: int
    first:
      - {from: $http_response.code, lookup: {1*: 1, 2*: 1, 3*: 1, 4*: 2, 5*: 2}}
      - {from: smb.status_code, lookup: {"0x0": 1, "*": 2}, when: {$class_uid: 4006}}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: {from: smb.status_code, when: {$class_uid: 4006}}
  status_detail: [{from: smb.status, when: {$class_uid: 4006}}, flow.state]
  action_id:
    type: int
    first:
      - {from: $blocked, lookup: {blocked: 2, drop: 2, reject: 2, Drop: 2, "*": 1}}
      - {value: 2, when: {event_type: drop}}
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}
  is_alert: {value: true, type: boolean, when: {$class_uid: 2004}}

  finding_info.uid: {from: $rule, when: {$class_uid: 2004}}
  finding_info.title: {first: [alert.signature, signature], when: {$class_uid: 2004}}
  finding_info.analytic.uid: $finding_info.uid
  finding_info.analytic.name: $finding_info.title
  finding_info.analytic.version: {first: [alert.rev, rev], when: {$class_uid: 2004}}
  finding_info.analytic.category: {first: [alert.category, classification], when: {$class_uid: 2004}}
  finding_info.analytic.type_id: {value: 1, type: int, when: {$class_uid: 2004}}
  # A finding has no endpoints of its own.
  evidences:
    items:
      - src_endpoint.ip: {from: $from_ip, type: ip}
        src_endpoint.port: {from: src_port, type: port, optional: true}
        dst_endpoint.ip: {from: $to_ip, type: ip}
        dst_endpoint.port: {from: dest_port, type: port, optional: true}
        connection_info.direction_id: {value: 0, type: int}
        connection_info.protocol_name: {from: proto, case: lower, optional: true}
        connection_info.uid: {from: flow_id, optional: true}
        url.path: {from: http.url, optional: true}
        url.hostname: {from: http.hostname, when: {http.url: "*"}, optional: true}
        http_request.user_agent: {from: http.http_user_agent, optional: true}
        tls.version: {from: tls.version, optional: true}
        tls.sni: {from: tls.sni, when: {tls.version: "*"}, optional: true}
    when: {$class_uid: 2004}

  src_endpoint.ip: {first: [{from: $to_ip, when: {$reversed: "yes"}}, $from_ip], type: ip, when: {$class_uid: 4*}}
  src_endpoint.port:
    {first: [{from: dest_port, when: {$reversed: "yes"}}, src_port], type: port, when: {$src_endpoint.ip: "*"}}
  dst_endpoint.ip: {first: [{from: $from_ip, when: {$reversed: "yes"}}, $to_ip], type: ip, when: {$class_uid: 4*}}
  dst_endpoint.port:
    {first: [{from: src_port, when: {$reversed: "yes"}}, dest_port], type: port, when: {$dst_endpoint.ip: "*"}}
  connection_info.uid: {from: flow_id, when: {$connected: "*"}}
  connection_info.community_uid: {from: community_id, when: {$connected: "*"}}
  connection_info.direction_id: {value: 0, type: int, when: {$connected: "*"}}
  connection_info.protocol_name: {from: proto, case: lower, when: {$connected: "*"}}
  connection_info.protocol_num:
    from: $connection_info.protocol_name
    lookup: {icmp: 1, igmp: 2, tcp: 6, udp: 17, gre: 47, esp: 50, ipv6-icmp: 58, sctp: 132}
    type: int
  app_protocol_name:
    first:
      - {from: app_proto, unless: {app_proto: failed}}
      - {from: event_type, unless: {event_type: [flow, netflow, anomaly, drop, fileinfo, frame, packet]}}
    when: {$connected: "*"}
  traffic.bytes_out: {first: [flow.bytes_toserver, netflow.bytes], type: long, when: {$connected: "*"}}
  traffic.bytes_in: {from: flow.bytes_toclient, type: long, when: {$connected: "*"}}
  traffic.bytes: {first: [{sum: {$traffic.bytes_out: 1, $traffic.bytes_in: 1}}, $traffic.bytes_out], type: long}
  traffic.packets_out: {first: [flow.pkts_toserver, netflow.pkts], type: long, when: {$connected: "*"}}
  traffic.packets_in: {from: flow.pkts_toclient, type: long, when: {$connected: "*"}}
  traffic.packets: {first: [{sum: {$traffic.packets_out: 1, $traffic.packets_in: 1}}, $traffic.packets_out], type: long}

  query.hostname: {first: [dns.rrname, {from: $question, get: rrname}], when: {$class_uid: 4003}}
  query.type: {first: [dns.rrtype, {from: $question, get: rrtype}], when: {$query.hostname: "*"}}
  query.packet_uid: {from: dns.id, type: int, when: {$query.hostname: "*"}}
  answers:
    each: dns.answers
    when: {$class_uid: 4003}
    columns:
      # A record of several parts is given by the name that it points to.
      rdata: [rdata, srv.name, srv.target, soa.mname, sshfp.fingerprint, {value: ""}]
      type: rrtype
      ttl: {from: ttl, type: int}
  rcode_id:
    from: dns.rcode
    lookup: {NOERROR: 0, FORMERR: 1, SERVFAIL: 2, NXDOMAIN: 3, NOTIMP: 4, REFUSED: 5, YXDOMAIN: 6, YXRRSET: 7,
             NXRRSET: 8, NOTAUTH: 9, NOTZONE: 10, "*": 99}
    type: int
    when: {$type_uid: 400302}
  rcode:
    - from: $rcode_id
      lookup: {0: NoError, 1: FormError, 2: ServError, 3: NXDomain, 4: NotImp, 5: Refused, 6: YXDomain, 7: YXRRSet,
               8: NXRRSet, 9: NotAuth, 10: NotZone}
    - {from: dns.rcode, when: {$rcode_id: 99}}

  http_request.version: {from: http.protocol, when: {$web: "yes"}}
  http_request.url.url_string: {from: http.url, when: {$web: "yes"}}
  http_request.url.hostname: {from: http.hostname, when: {$http_request.url.url_string: "*"}}
  http_request.url.port: {from: http.http_port, type: port, when: {$http_request.url.url_string: "*"}}
  http_request.url.path: [{from: $http_request.url.url_string, before: "?"}, $http_request.url.url_string]
  http_request.url.query_string: {from: $http_request.url.url_string, after: "?"}
  http_request.user_agent: {from: http.http_user_agent, when: {$web: "yes"}}
  http_request.referrer: {from: http.http_refer, when: {$web: "yes"}}
  http_request.x_forwarded_for: {from: http.xff, type: ip, when: {$web: "yes"}, split: ","}
  http_response.code: {from: http.status, type: int, when: {$web: "yes"}}
  http_response.content_type: {from: http.http_content_type, when: {$http_response.code: "*"}}
  http_response.body_length: {from: http.length, type: int, when: {$http_response.code: "*"}}

  file.path: [$transferred, {from: smb.filename, when: {$class_uid: 4006}, unless: {smb.filename: ""}}]
  file.name: [{from: $file.path, after_last: /}, {from: $file.path, after_last: \}, $file.path]
  file.type_id: {from: $transferred, lookup: {"*": 1}, default: 0, type: int, when: {$file.path: "*"}}
  file.size: {first: [fileinfo.size, smb.size], type: long, when: {$file.path: "*"}}
  file.desc: {from: fileinfo.magic, when: {$transferred: "*"}}
  file.hashes:
    items:
      - {value: fileinfo.md5, algorithm_id: {value: 1, type: int}, algorithm: {value: MD5}}
      - {value: fileinfo.sha1, algorithm_id: {value: 2, type: int}, algorithm: {value: SHA-1}}
      - {value: fileinfo.sha256, algorithm_id: {value: 3, type: int}, algorithm: {value: SHA-256}}
    when: {$transferred: "*"}

  tls.version:
    - {from: $tls_version, lookup: {TLSv1: TLSv1, TLS 1.1: TLSv1.1, TLS 1.2: TLSv1.2, TLS 1.3: TLSv1.3}}
    - $tls_version
  tls.sni: {from: tls.sni, when: {$tls_version: "*"}}
  tls.ja3_hash.value: {from: tls.ja3.hash, when: {$tls_version: "*"}}
  tls.ja3_hash.algorithm_id: {value: 1, type: int, when: {$tls.ja3_hash.value: "*"}}
  tls.ja3s_hash.value: {from: tls.ja3s.hash, when: {$tls_version: "*"}}
  tls.ja3s_hash.algorithm_id: {value: 1, type: int, when: {$tls.ja3s_hash.value: "*"}}
  tls.certificate.serial_number: $certified
  tls.certificate.issuer: {from: tls.issuerdn, when: {$certified: "*"}}
  tls.certificate.subject: {from: tls.subject, when: {$certified: "*"}}
  tls.certificate.created_time: {from: tls.notbefore, type: epoch_ms, when: {$certified: "*"}}
  tls.certificate.expiration_time: {from: tls.notafter, type: epoch_ms, when: {$certified: "*"}}
  tls.certificate.fingerprints:
    items:
      - {value: tls.fingerprint, algorithm_id: {value: 2, type: int}, algorithm: {value: SHA-1}}
    when: {$certified: "*"}
  ja4_fingerprint_list:
    items:
      - {value: {first: [tls.ja4, quic.ja4]}, type_id: {value: 1, type: int}, type: {value: JA4}}
    when: {$connected: "*"}

  protocol_ver: {first: [ssh.client.proto_version, ssh.server.proto_version], when: {$class_uid: 4007}}
  client_hassh.fingerprint.value: {from: ssh.client.hassh.hash, when: {$class_uid: 4007}}
  client_hassh.fingerprint.algorithm_id: {value: 1, type: int, when: {$client_hassh.fingerprint.value: "*"}}
  client_hassh.algorithm: {from: ssh.client.hassh.string, when: {$client_hassh.fingerprint.value: "*"}}
  server_hassh.fingerprint.value: {from: ssh.server.hassh.hash, when: {$class_uid: 4007}}
  server_hassh.fingerprint.algorithm_id: {value: 1, type: int, when: {$server_hassh.fingerprint.value: "*"}}
  server_hassh.algorithm: {from: ssh.server.hassh.string, when: {$server_hassh.fingerprint.value: "*"}}

  command: {from: smb.command, when: {$class_uid: 4006}}
  dialect: {from: smb.dialect, when: {$class_uid: 4006}, unless: {smb.dialect: unknown}}
  client_dialects: {each: smb.client_dialects, when: {$class_uid: 4006}}
  share: {from: smb.share, when: {$class_uid: 4006}, unless: {smb.share: ""}}
  share_type_id: {from: smb.share_type, lookup: {FILE: 1, PIPE: 2, PRINT: 3}, type: int, when: {$class_uid: 4006}}
  tree_uid: {from: smb.tree_id, when: {$class_uid: 4006}}
  actor.user.name: {from: smb.ntlmssp.user, unless: {smb.ntlmssp.user: ""}}
  actor.user.domain: {from: smb.ntlmssp.domain, when: {$actor.user.name: "*"}}

  # What an alert, or a DNS answer before version 2, has no column for. `after` leaves each in `unmapped`.
  observables:
    items:
      - {type_id: {value: 1, type: int}, value: {from: $alert_question, get: rrname}}
      - {type_id: {value: 0, type: int}, value: {from: dns.rdata, after: "", unless: {dns.rdata: ""}}}
      - {type_id: {value: 6, type: int}, value: {from: http.http_refer, after: "", unless: {$web: "yes"}}}
      - {type_id: {value: 1, type: int}, value: {from: tls.subject, match: '\bCN=([^,/]+)'}}
      - {type_id: {value: 8, type: int}, value: {from: tls.fingerprint, after: "", unless: {$certified: "*"}}}
      - {type_id: {value: 8, type: int}, value: {from: tls.ja3.hash, after: "", unless: {$tls_version: "*"}}}
      - {type_id: {value: 8, type: int}, value: {from: files, at: 0, get: sha256}}
      - {type_id: {value: 5, type: int}, value: {from: smtp.mail_from, after: ""}}
      - {type_id: {value: 5, type: int}, value: {from: smtp.rcpt_to, at: 0, after: ""}}

  device.hostname: host
  device.interface_name: in_iface
  device.type_id: {first: [{value: 13, when: {$device.hostname: "*"}}, {value: 13, when: {$device.interface_name: "*"}}], type: int}
  metadata.log_name: [event_type, {value: fast}]
  metadata.product.name: {value: Suricata}
  metadata.product.vendor_name: {value: OISF}
  metadata.profiles: {value: [host, security_control]}
