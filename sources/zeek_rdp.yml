name: zeek_rdp
description: Zeek's rdp.log
extends: _zeek_flow

fields:
  log: {value: rdp}

columns:
  class_uid: {value: 4005, type: int}
  # Of an encrypted session, Zeek itself cannot see how it began.
  status_id:
    type: int
    first:
      - {from: auth_success, lookup: {"true": 1, "false": 2}}
      - {from: result, lookup: {Success: 1, encrypted: 0, "*": 2}, default: 0}
  status: {from: $status_id, lookup: {0: Unknown, 1: Success, 2: Failure}}
  status_detail: result
  identifier_cookie: cookie
  protocol_ver: security_protocol
  capabilities: {each: client_channels}
  src_endpoint.hostname: client_name
  keyboard_info.keyboard_layout: keyboard_layout
  remote_display.physical_width: {from: desktop_width, type: int}
  remote_display.physical_height: {from: desktop_height, type: int}
  remote_display.color_depth: {from: requested_color_depth, before: bit, type: int}

  metadata.uid: uid

sigma:
  serves: {product: zeek, service: rdp}
