name: zeek_dce_rpc
description: Zeek's dce_rpc.log
extends: _zeek_flow

fields:
  log: {value: dce_rpc}

columns:
  class_uid: {value: 6003, type: int}
  activity_id: {from: operation, lookup: {"*": 99}, default: 0, type: int}
  activity_name: [operation, {value: Unknown}]
  # The log names no caller, only its connection.
  actor.session.uid: uid
  api.operation: $activity_name
  api.service.name: endpoint
  dst_endpoint.svc_name: named_pipe

sigma:
  serves: {product: zeek, service: dce_rpc}
  found_in:
    - {fields: operation, when: {$activity_id: 99}}
