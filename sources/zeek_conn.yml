name: zeek_conn
description: Zeek's conn.log
extends: [_zeek_flow, _sigma_connection]

fields:
  log: {value: conn}
  # TSV has whole microseconds and JSON has rounding noise, so both are cut to milliseconds from those.
  rounded_duration: {from: duration, scale: 1000000}
  duration_us: {sum: {$rounded_duration: 1}}
  locality: {join: [local_orig, local_resp], with: " "}
  # Only TCP's states say how a connection ended.
  tcp_state: {from: conn_state, when: {proto: tcp}}

columns:
  activity_id:
    from: $tcp_state
    lookup: {S1: 1, SF: 2, S2: 2, S3: 2, RST*: 3, S0: 4, SH: 4, SHR: 4, REJ: 5}
    default: 6
    type: int
  activity_name: {from: $activity_id, lookup: {1: Open, 2: Close, 3: Reset, 4: Fail, 5: Refuse, 6: Traffic}}
  status_code: conn_state
  duration: {from: $duration_us, type: epoch_ms, format: epoch_us}
  app_name: service
  app_protocol_name: service

  src_endpoint.mac: orig_l2_addr
  src_endpoint.vlan_uid: vlan
  src_endpoint.location.country: orig_cc
  dst_endpoint.mac: resp_l2_addr
  dst_endpoint.location.country: resp_cc

  connection_info.protocol_name: proto
  connection_info.protocol_num: {first: [ip_proto, {from: proto, lookup: {tcp: 6, udp: 17}}], type: int}
  connection_info.direction_id:
    from: $locality
    lookup: {false true: 1, true false: 2, true true: 3}
    default: 0
    type: int
  connection_info.direction: {from: $connection_info.direction_id, lookup: {1: Inbound, 2: Outbound, 3: Lateral}}
  connection_info.flag_history: history
  connection_info.community_uid: community_id

  traffic.bytes_out: {from: orig_bytes, type: long}
  traffic.bytes_in: {from: resp_bytes, type: long}
  traffic.bytes: {sum: {$traffic.bytes_out: 1, $traffic.bytes_in: 1}, type: long}
  traffic.packets_out: {from: orig_pkts, type: long}
  traffic.packets_in: {from: resp_pkts, type: long}
  traffic.packets: {sum: {$traffic.packets_out: 1, $traffic.packets_in: 1}, type: long}
  traffic.bytes_missed: {from: missed_bytes, type: long}

  metadata.uid: uid

sigma:
  serves: {product: zeek, service: conn}
