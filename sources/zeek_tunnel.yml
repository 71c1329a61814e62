name: zeek_tunnel
description: Zeek's tunnel.log
extends: _zeek_flow

fields:
  log: {value: tunnel}

columns:
  class_uid: {value: 4014, type: int}
  activity_id:
    from: action
    lookup: {"Tunnel::DISCOVER": 1, "Tunnel::CLOSE": 2, "Tunnel::EXPIRE": 2}
    default: 0
    type: int
  activity_name: {from: $activity_id, lookup: {0: Unknown, 1: Open, 2: Close}}
  protocol_name: {from: tunnel_type, after: "::", case: lower}

sigma:
  serves: {product: zeek, service: tunnel}
