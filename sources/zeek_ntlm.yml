name: zeek_ntlm
description: Zeek's ntlm.log
extends: _zeek_logon

fields:
  log: {value: ntlm}

columns:
  activity_id: {from: $class_uid, lookup: {3002: 1, 4001: 6}, type: int}
  activity_name: {from: $class_uid, lookup: {3002: Logon, 4001: Traffic}}
  user.name: {from: username, unless: {username: ""}}
  user.domain: {from: domainname, when: {$user.name: "*"}}
  auth_protocol_id: {value: 1, type: int, when: {$user.name: "*"}}
  auth_protocol: {value: NTLM, when: {$user.name: "*"}}
  src_endpoint.name: hostname
  dst_endpoint.name: server_nb_computer_name
  dst_endpoint.hostname: server_dns_computer_name

sigma:
  serves: {product: zeek, service: ntlm}
