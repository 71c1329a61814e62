name: zeek_ntp
description: Zeek's ntp.log
extends: _zeek_flow

fields:
  log: {value: ntp}

columns:
  class_uid: {value: 4013, type: int}
  activity_id: {first: [{from: mode, when: {mode: [1, 2, 3, 4, 5, 6, 7]}}, {value: 0}], type: int}
  activity_name:
    from: $activity_id
    lookup:
      0: Unknown
      1: Symmetric Active Exchange
      2: Symmetric Passive Response
      3: Client Synchronization
      4: Server Response
      5: Broadcast
      6: Control
      7: Private Use Case
  version: [version, {value: Unknown}]
  stratum_id:
    from: stratum
    lookup: {0: 0, 1: 1, 2: 2, 3: 2, 4: 2, 5: 2, 6: 2, 7: 2, 8: 2, 9: 2, 10: 2, 11: 2, 12: 2, 13: 2, 14: 2,
             15: 2, 16: 16, "*": 17}
    type: int
  stratum:
    from: $stratum_id
    lookup: {0: Unknown, 1: Primary Server, 2: Secondary Server, 16: Unsynchronized, 17: Reserved}
  delay: {from: root_delay, scale: 1000, type: int}
  dispersion: {from: root_disp, scale: 1000, type: int}

sigma:
  serves: {product: zeek, service: ntp}
