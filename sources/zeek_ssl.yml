name: zeek_ssl
description: Zeek's ssl.log
extends: _zeek_flow

fields:
  log: {value: ssl}

columns:
  status_id: {from: established, lookup: {"true": 1, "false": 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: last_alert
  status_detail: validation_status
  app_protocol_name: next_protocol
  # The version comes with the server's answer, so only this has the name of a server that gave none.
  dst_endpoint.hostname: server_name

  tls.version: version
  tls.cipher: {from: cipher, when: {version: "*"}}
  tls.sni: {from: server_name, when: {version: "*"}}
  tls.ja3_hash.value: {from: ja3, when: {version: "*"}}
  tls.ja3_hash.algorithm_id: {value: 1, type: int, when: {$tls.ja3_hash.value: "*"}}
  tls.ja3s_hash.value: {from: ja3s, when: {version: "*"}}
  tls.ja3s_hash.algorithm_id: {value: 1, type: int, when: {$tls.ja3s_hash.value: "*"}}
  # `after` leaves them in `unmapped`.
  observables: {each: cert_chain_fps, columns: {type_id: {value: 8, type: int}, value: {from: ., after: ""}}}

  metadata.uid: uid

sigma:
  serves: {product: zeek, service: ssl}
