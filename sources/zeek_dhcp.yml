name: zeek_dhcp
description: Zeek's dhcp.log
extends: _zeek

fields:
  log: {value: dhcp}
  # A record sums up an exchange, whose last message is its outcome.
  outcome: [{from: msg_types, at: -1}, {value: ACK, when: {assigned_ip: "*"}}]

columns:
  class_uid: {value: 4004, type: int}
  activity_id:
    from: $outcome
    lookup: {DISCOVER: 1, OFFER: 2, REQUEST: 3, DECLINE: 4, ACK: 5, NAK: 6, RELEASE: 7, INFORM: 8, "*": 99}
    default: 0
    type: int
  activity_name:
    - from: $activity_id
      lookup: {0: Unknown, 1: Discover, 2: Offer, 3: Request, 4: Decline, 5: Ack, 6: Nak, 7: Release, 8: Inform}
    - $outcome
  message: [server_message, client_message]
  lease_dur: {from: lease_time, type: int}

  src_endpoint.ip: {first: [assigned_addr, assigned_ip, client_addr], type: ip}
  src_endpoint.mac: mac
  # A client that has no address yet is known by nothing else.
  src_endpoint.uid: mac
  src_endpoint.hostname: [host_name, client_fqdn]
  src_endpoint.domain: domain
  dst_endpoint.ip: {first: [server_addr, id.resp_h], type: ip}

  metadata.correlation_uid: [{from: uids, at: 0}, uid]

sigma:
  serves: {product: zeek, service: dhcp}
