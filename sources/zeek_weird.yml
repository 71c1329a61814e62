name: zeek_weird
description: Zeek's weird.log
extends: _zeek_flow

fields:
  log: {value: weird}

columns:
  class_uid: {from: $flow, lookup: {"*": 4001}, default: 0, type: int}
  activity_id: {value: 99, type: int}
  activity_name: [name, {value: Other}]
  message: addl
  metadata.event_code: name

sigma:
  serves: {product: zeek, service: weird}
