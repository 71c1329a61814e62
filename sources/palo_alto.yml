name: palo_alto
description: Palo Alto Networks PAN-OS logs in the default CSV format
extends: [_ocsf, _sigma_proxy, _sigma_firewall]
recognise:
  - when: {type: "*", receive_time: "*", time_generated: "*", subtype: "*"}
format:
  type: csv
  separator: ","
  header: false
  syslog_header: true
  # Releases only add fields at the end.
  layouts:
    - name: TRAFFIC
      when: {type: TRAFFIC}
      required: 46
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated, src, dst, natsrc,
               natdst, rule, srcuser, dstuser, app, vsys, from, to, inbound_if, outbound_if, logset,
               unused_22, sessionid, repeatcnt, sport, dport, natsport, natdport, flags, proto, action, bytes,
               bytes_sent, bytes_received, packets, start, elapsed, category, unused_39, seqno, actionflags,
               srcloc, dstloc, unused_44, pkts_sent, pkts_received, session_end_reason, dg_hier_level_1,
               dg_hier_level_2, dg_hier_level_3, dg_hier_level_4, vsys_name, device_name, action_source,
               src_uuid, dst_uuid, tunnelid, monitortag, parent_session_id, parent_start_time, tunnel,
               assoc_id, chunks, chunks_sent, chunks_received, rule_uuid, http2_connection, link_change_count,
               policy_id, link_switches, sdwan_cluster, sdwan_device_type, sdwan_cluster_type, sdwan_site,
               dynusergroup_name, xff_ip, src_category, src_profile, src_model, src_vendor, src_osfamily,
               src_osversion, src_host, src_mac, dst_category, dst_profile, dst_model, dst_vendor,
               dst_osfamily, dst_osversion, dst_host, dst_mac, container_id, pod_namespace, pod_name, src_edl,
               dst_edl, hostid, serialnumber, src_dag, dst_dag, session_owner, high_res_timestamp]
    - name: THREAT
      when: {type: THREAT}
      required: 42
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated, src, dst, natsrc,
               natdst, rule, srcuser, dstuser, app, vsys, from, to, inbound_if, outbound_if, logset,
               unused_22, sessionid, repeatcnt, sport, dport, natsport, natdport, flags, proto, action, misc,
               threatid, category, severity, direction, seqno, actionflags, srcloc, dstloc, unused_41,
               contenttype, pcap_id, filedigest, cloud, url_idx, user_agent, filetype, xff, referer, sender,
               subject, recipient, reportid, dg_hier_level_1, dg_hier_level_2, dg_hier_level_3,
               dg_hier_level_4, vsys_name, device_name, unused_61, src_uuid, dst_uuid, http_method, tunnelid,
               monitortag, parent_session_id, parent_start_time, tunnel, thr_category, contentver, unused_72,
               assoc_id, ppid, http_headers, url_category_list, rule_uuid, http2_connection,
               dynusergroup_name, xff_ip, src_category, src_profile, src_model, src_vendor, src_osfamily,
               src_osversion, src_host, src_mac, dst_category, dst_profile, dst_model, dst_vendor,
               dst_osfamily, dst_osversion, dst_host, dst_mac, container_id, pod_namespace, pod_name, src_edl,
               dst_edl, hostid, serialnumber, domain_edl, src_dag, dst_dag, partial_hash, high_res_timestamp]
    - name: SYSTEM
      when: {type: SYSTEM}
      required: 15
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated, vsys, eventid, object,
               unused_11, unused_12, module, severity, opaque, seqno, actionflags, dg_hier_level_1,
               dg_hier_level_2, dg_hier_level_3, dg_hier_level_4, vsys_name, device_name, unused_24,
               unused_25, high_res_timestamp]
    - name: GLOBALPROTECT
      when: {type: GLOBALPROTECT}
      required: 36
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated, vsys, eventid, stage,
               auth_method, tunnel_type, srcuser, srcregion, machinename, public_ip, public_ipv6, private_ip,
               private_ipv6, hostid, serialnumber, client_ver, client_os, client_os_ver, repeatcnt, reason,
               error, opaque, status, location, login_duration, connect_method, error_code, portal, seqno,
               actionflags, high_res_timestamp, selection_type, response_time, priority, attempted_gateways,
               gateway, dg_hier_level_1, dg_hier_level_2, dg_hier_level_3, dg_hier_level_4, vsys_name,
               device_name, vsys_id]
    - name: AUTHENTICATION
      when: {type: AUTH*}
      required: 24
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated, vsys, ip, user,
               normalize_user, object, authpolicy, repeatcnt, authid, vendor, logset, serverprofile, desc,
               clienttype, event, factorno, seqno, actionflags, dg_hier_level_1, dg_hier_level_2,
               dg_hier_level_3, dg_hier_level_4, vsys_name, device_name, vsys_id, authproto, rule_uuid,
               high_res_timestamp]
    # The administrators' commands lack the start that all other logs have.
    - name: AUDIT
      when: {type: [audit, AUDIT]}
      extra: true
      fields: [serial, time_generated, type, unused_4, eventid, admin, opaque, result]
    - name: other logs
      when: {type: [CORRELATION, DECRYPTION, END, GTP, HIP*, IPTAG, SCTP, START, USERID]}
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated]
    # Two more fields may stand before the flags, which tell the forms apart.
    - name: CONFIG
      when: {actionflags: 0x*}
      required: 16
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated, host, vsys, cmd,
               admin, client, result, path, seqno, actionflags, dg_hier_level_1, dg_hier_level_2,
               dg_hier_level_3, dg_hier_level_4, vsys_name, device_name, dg_id, comment, unused_25,
               high_res_timestamp]
    - name: CONFIG with details
      when: {type: CONFIG}
      required: 18
      extra: true
      fields: [unused_1, receive_time, serial, type, subtype, unused_6, time_generated, host, vsys, cmd,
               admin, client, result, path, before_change_detail, after_change_detail, seqno, actionflags,
               dg_hier_level_1, dg_hier_level_2, dg_hier_level_3, dg_hier_level_4, vsys_name, device_name,
               dg_id, comment, unused_27, high_res_timestamp]

fields:
  session_log: {value: "yes", when: {type: [TRAFFIC, THREAT]}}
  src_ip: {from: src, type: ip}
  dst_ip: {from: dst, type: ip}
  # The class and the activity, as in type_uid.
  kind:
    - {from: subtype, lookup: {start: 400101, end: 400102, drop: 400105, deny: 400105, "*": 400106},
       when: {type: TRAFFIC, $src_ip: "*"}}
    - from: http_method
      lookup: {connect: 400201, delete: 400202, get: 400203, head: 400204, options: 400205, post: 400206,
               put: 400207, trace: 400208, patch: 400209}
      default: 400200
      when: {type: THREAT, subtype: url, misc: "*"}
    - {value: 200401, when: {type: THREAT, seqno: "*"}}
    - from: cmd
      lookup:
        {add: 300401, clone: 300401, set: 300403, edit: 300403, rename: 300403, delete: 300404, move: 300405,
               "*": 300499}
      when: {type: CONFIG}
    - from: eventid
      lookup: {portal-auth: 300201, gateway-auth: 300201, gateway-logout: 300202}
      when: {type: GLOBALPROTECT, srcuser: "*"}
    - {value: 401401, when: {type: GLOBALPROTECT, eventid: gateway-connected, $client_ip: "*"}}
    - {value: 401499, when: {type: GLOBALPROTECT, eventid: "*", $client_ip: "*"}}
    - {from: eventid, lookup: {auth-success: 300201, auth-fail: 300201}, when: {type: SYSTEM,
       $system_user: "*"}}
    - {value: 300201, when: {type: AUTH*, user: "*"}}
    - {value: "000"}
  flow: {value: "yes", when: {$kind: [4001*, 4002*]}}
  http: {value: "yes", when: {$kind: 4002*}}
  finding: {value: "yes", when: {$kind: 200401}}
  vpn: {value: "yes", when: {type: GLOBALPROTECT, $kind: [3002*, 4014*]}}
  has_src: {value: "yes", when: {$src_endpoint.ip: "*"}}
  has_dst: {value: "yes", when: {$dst_endpoint.ip: "*"}}
  client_ip: [{from: public_ip, type: ip, unless: {public_ip: 0.0.0.0}}, {from: public_ipv6, type: ip,
              unless: {public_ipv6: 0.0.0.0}}]
  system_user: {from: opaque, match: "^(?:failed authentication|authenticated) for user '(.*?)'\\.",
                when: {eventid: auth-*}}
  system_client:
    {from: opaque, match: 'From: ([[:xdigit:].:]*[[:xdigit:]])\.?\s*$', type: ip, when: {$kind: 3002*}}
  url: {from: misc, when: {$http: "*"}}
  url_host: {from: $url, match: '^[^/]+'}
  file_name: {from: misc, when: {subtype: [file, virus, wildfire, wildfire-virus, ml-virus]}}
  outcome:
    first: [status, result, {from: eventid, when: {type: SYSTEM, eventid: auth-*}},
            {from: event, match: '(?i)success|fail'}]
    case: lower
  has_device: [serial, $device.hostname]
  elapsed_s: {first: [elapsed, login_duration], type: long}

columns:
  ts:
    type: timestamp
    first:
      # A release that does not fill the field writes the start of 1970 there.
      - {from: high_res_timestamp, type: timestamp, when: {high_res_timestamp: 2*}}
      - {from: time_generated, type: timestamp, format: "%Y/%m/%d %H:%M:%S"}
  class_uid: {from: $kind, match: '^(\d+)\d\d$', type: int}
  activity_id: {from: $kind, match: '0?([1-9]?\d)$', type: int}
  activity_name:
    - from: $kind
      lookup:
        {200401: Create, 300201: Logon, 300202: Logoff, 300401: Create, 300403: Update, 300404: Delete,
         300405: Move, 400101: Open, 400102: Close, 400105: Refuse, 400106: Traffic, 400201: Connect,
         400202: Delete, 400203: Get, 400204: Head, 400205: Options, 400206: Post, 400207: Put, 400208: Trace,
         400209: Patch, 401401: Open}
    - {first: [cmd, eventid], when: {$activity_id: 99}}
    - {value: Unknown}
  severity_id: {from: severity, lookup: {low: 2, medium: 3, high: 4, critical: 5}, default: 1, type: int}
  message: [opaque, desc]
  count: {from: repeatcnt, type: int}
  duration: {from: $elapsed_s, scale: 1000, type: long}
  status_id:
    from: $outcome
    lookup: {succe*: 1, submitted: 1, auth-success: 1, fail*: 2, unauthorized: 2, auth-fail: 2}
    type: int
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: [action, result, error_code, event]
  status_detail: [session_end_reason, error, reason]
  action_id:
    from: action
    lookup:
      {allow: 1, continue: 1, override: 1, alert: 3, den*: 2, drop*: 2, reset*: 2, block*: 2, random-drop: 2,
             override-lockout: 2, syncookie-sent: 3, sinkhole: 4}
    type: int
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied, 3: Observed, 4: Modified}}
  disposition_id:
    from: action
    lookup: {allow: 1, continue: 1, override: 1, alert: 19, deny: 2, block*: 2, drop*: 6, random-drop: 6,
             reset*: 21, override-lockout: 2, syncookie-sent: 19}
    type: int
  disposition: {from: $disposition_id, lookup: {1: Allowed, 2: Blocked, 6: Dropped, 19: Alert, 21: Reset}}
  is_alert: {value: true, type: boolean, when: {$finding: "*"}}
  firewall_rule.name: [rule, authpolicy]
  firewall_rule.uid: rule_uuid

  src_endpoint.ip:
    type: ip
    first:
      - {from: $src_ip, when: {$flow: "*"}}
      - {from: $client_ip, when: {$vpn: "*"}}
      - {from: host, when: {$kind: 3004*}}
      - {from: ip, when: {$kind: 3002*}}
      - $system_client
  src_endpoint.port: {from: sport, type: port, when: {$has_src: "*"}}
  src_endpoint.zone: {from: from, when: {$has_src: "*"}}
  src_endpoint.interface_name: {from: inbound_if, when: {$has_src: "*"}}
  src_endpoint.hostname: {first: [src_host, machinename], when: {$has_src: "*"}}
  src_endpoint.mac: {from: src_mac, when: {$has_src: "*"}}
  src_endpoint.uid: {from: hostid, when: {$has_src: "*"}}
  src_endpoint.proxy_endpoint.ip: {from: natsrc, type: ip, when: {$has_src: "*"}, unless: {natsrc: 0.0.0.0}}
  src_endpoint.proxy_endpoint.port: {from: natsport, type: port, when: {$src_endpoint.proxy_endpoint.ip: "*"}}
  dst_endpoint.ip: {from: $dst_ip, when: {$flow: "*"}}
  dst_endpoint.port: {from: dport, type: port, when: {$has_dst: "*"}}
  dst_endpoint.zone: {from: to, when: {$has_dst: "*"}}
  dst_endpoint.interface_name: {from: outbound_if, when: {$has_dst: "*"}}
  dst_endpoint.owner.name: {from: dstuser, when: {$has_dst: "*"}}
  dst_endpoint.proxy_endpoint.ip: {from: natdst, type: ip, when: {$has_dst: "*"}, unless: {natdst: 0.0.0.0}}
  dst_endpoint.proxy_endpoint.port: {from: natdport, type: port, when: {$dst_endpoint.proxy_endpoint.ip: "*"}}
  connection_info.direction_id: {value: 0, type: int, when: {$flow: "*"}}
  connection_info.protocol_name: {from: proto, when: {$flow: "*"}}
  connection_info.protocol_num:
    {from: proto, lookup: {icmp: 1, tcp: 6, udp: 17, gre: 47, esp: 50, ipv6-icmp: 58, sctp: 132}, type: int,
     when: {$flow: "*"}}
  connection_info.uid: {from: sessionid, when: {$flow: "*"}}
  app_name: {from: app, when: {$flow: "*"}}
  traffic.bytes: {from: bytes, type: long, when: {$flow: "*"}}
  traffic.bytes_out: {from: bytes_sent, type: long, when: {$flow: "*"}}
  traffic.bytes_in: {from: bytes_received, type: long, when: {$flow: "*"}}
  traffic.packets: {from: packets, type: long, when: {$flow: "*"}}
  traffic.packets_out: {from: pkts_sent, type: long, when: {$flow: "*"}}
  traffic.packets_in: {from: pkts_received, type: long, when: {$flow: "*"}}

  # The firewall logs a URL without its scheme.
  http_request.http_method: {from: http_method, case: upper, when: {$http: "*"}, unless: {$activity_id: 0}}
  http_request.url.url_string: $url
  http_request.url.hostname: {from: $url_host, part: endpoint.host}
  http_request.url.path: {from: $url, match: '^[^/?]*(/[^?]*)'}
  http_request.url.query_string: {from: $url, after: "?"}
  http_request.url.categories: {from: category, split: ",", when: {$http: "*"}}
  http_request.user_agent: {from: user_agent, when: {$http: "*"}}
  http_request.referrer: {from: referer, when: {$http: "*"}}
  http_request.x_forwarded_for: {from: xff, type: ip, split: ",", when: {$http: "*"}}

  finding_info.uid: {from: seqno, when: {$finding: "*"}}
  finding_info.title: {from: threatid, when: {$finding: "*"}}
  finding_info.types: {from: subtype, split: ",", when: {$finding: "*"}}
  finding_info.analytic.uid: {from: threatid, match: '\((\d+)\)$', when: {$finding: "*"}}
  finding_info.analytic.type_id: {value: 1, type: int, when: {$finding_info.analytic.uid: "*"}}
  finding_info.analytic.category: {from: thr_category, when: {$finding_info.analytic.uid: "*"}}
  evidences:
    items:
      - src_endpoint.ip: $src_ip
        src_endpoint.port: {from: sport, type: port, optional: true}
        dst_endpoint.ip: $dst_ip
        dst_endpoint.port: {from: dport, type: port, optional: true}
        connection_info.direction_id: {value: 0, type: int}
        connection_info.protocol_name: {from: proto, optional: true}
        connection_info.uid: {from: sessionid, optional: true}
        file.name: {from: $file_name, optional: true}
        file.type_id: {value: 1, type: int, when: {$file_name: "*"}, optional: true}
    when: {$finding: "*"}

  entity.name: {first: [path, {value: configuration}], when: {$kind: 3004*}}
  entity.data: {from: before_change_detail, type: json, when: {$kind: 3004*}}
  entity_result.name: {from: $entity.name, when: {after_change_detail: "*"}}
  entity_result.data: {from: after_change_detail, type: json, when: {$kind: 3004*}}
  comment: {from: comment, when: {$kind: 3004*}}

  actor.user.name: [admin, {from: srcuser, when: {$session_log: "*"}}]
  actor.app_name: client
  user.name: [{from: srcuser, when: {$vpn: "*"}}, {first: [user, $system_user], when: {$kind: 3002*}}]
  service.name: {first: [portal, {value: PAN-OS}], when: {$kind: 3002*}}
  auth_protocol_id:
    {from: auth_method, lookup: {kerberos: 2, Kerberos: 2, saml: 5, SAML: 5, radius: 10, RADIUS: 10,
     ldap: 12, LDAP: 12},
     type: int, when: {$kind: 3002*}}
  protocol_name: {from: tunnel_type, when: {$kind: 4014*}}
  tunnel_interface.ip: {from: private_ip, type: ip, when: {$kind: 4014*}, unless: {private_ip: 0.0.0.0}}

  device.uid: serial
  device.hostname: [device_name, syslog.hostname]
  device.type_id: {value: 9, type: int, when: {$has_device: "*"}}

  metadata.log_name: type
  metadata.type: subtype
  metadata.event_code: eventid
  metadata.original_event_uid: seqno
  metadata.tenant_uid: vsys
  metadata.product.name: {value: PAN-OS}
  metadata.product.vendor_name: {value: Palo Alto Networks}
  metadata.profiles: {value: [host, security_control]}

sigma:
  serves:
    - category: antivirus
      where: {metadata.type: [virus, wildfire-virus, ml-virus]}
      lacks: "*"
      fields: {Signature: $finding_info.title, Filename: misc}
