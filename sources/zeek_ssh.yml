name: zeek_ssh
description: Zeek's ssh.log
extends: _zeek_flow

fields:
  log: {value: ssh}

columns:
  class_uid: {value: 4007, type: int}
  activity_id: {from: auth_success, lookup: {"true": 1, "false": 4}, default: 6, type: int}
  activity_name: {from: $activity_id, lookup: {1: Open, 4: Fail, 6: Traffic}}
  status_id: {from: auth_success, lookup: {"true": 1, "false": 2}, default: 0, type: int}
  status: {from: $status_id, lookup: {0: Unknown, 1: Success, 2: Failure}}
  protocol_ver: version

  # Zeek locates the end that is not local.
  src_endpoint.location.country: {from: remote_location.country_code, when: {direction: INBOUND}}
  src_endpoint.location.city: {from: remote_location.city, when: {direction: INBOUND}}
  dst_endpoint.location.country: {from: remote_location.country_code, when: {direction: OUTBOUND}}
  dst_endpoint.location.city: {from: remote_location.city, when: {direction: OUTBOUND}}
  connection_info.direction_id: {from: direction, lookup: {INBOUND: 1, OUTBOUND: 2}, default: 0, type: int}
  connection_info.direction: {from: $connection_info.direction_id, lookup: {1: Inbound, 2: Outbound}}
  connection_info.protocol_name: {value: tcp}

  client_hassh.fingerprint.value: hassh
  client_hassh.fingerprint.algorithm_id: {value: 1, type: int, when: {hassh: "*"}}
  client_hassh.algorithm: {from: hasshAlgorithms, when: {hassh: "*"}}
  server_hassh.fingerprint.value: hasshServer
  server_hassh.fingerprint.algorithm_id: {value: 1, type: int, when: {hasshServer: "*"}}
  server_hassh.algorithm: {from: hasshServerAlgorithms, when: {hasshServer: "*"}}

  metadata.uid: uid

sigma:
  serves: {product: zeek, service: ssh}
