name: zeek_dns
description: Zeek's dns.log
extends: [_zeek_flow, _sigma_dns]

fields:
  log: {value: dns}
  # As for a connection's duration.
  rounded_rtt: {from: rtt, scale: 1000000}
  rtt_us: {sum: {$rounded_rtt: 1}}

columns:
  class_uid: {value: 4003, type: int}
  # Zeek learns the type only from a request, and the code only from a reply.
  activity_id:
    type: int
    first: [{value: 6, when: {qtype: "*", rcode: "*"}}, {value: 2, when: {rcode: "*"}}, {value: 1}]
  activity_name: {from: $activity_id, lookup: {1: Query, 2: Response, 6: Traffic}}
  duration: {from: $rtt_us, type: epoch_ms, format: epoch_us}
  response_time: {sum: {$time: 1, $duration: 1}, type: long}

  query.hostname: query
  query.type: {from: qtype_name, when: {query: "*"}}
  query.class: {from: qclass_name, when: {query: "*"}}
  query.packet_uid: {from: trans_id, type: int, when: {query: "*"}}
  answers: {each: answers, columns: {rdata: .}}

  rcode_id:
    type: int
    first:
      - {from: rcode, when: {rcode: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 20, 21, 22, 23]}}
      - {value: 99, when: {rcode: "*"}}
  rcode:
    - from: $rcode_id
      lookup: {0: NoError, 1: FormError, 2: ServError, 3: NXDomain, 4: NotImp, 5: Refused, 6: YXDomain,
               7: YXRRSet, 8: NXRRSet, 9: NotAuth, 10: NotZone, 11: DSOTYPENI, 16: BADSIG_VERS, 17: BADKEY,
               18: BADTIME, 19: BADMODE, 20: BADNAME, 21: BADALG, 22: BADTRUNC, 23: BADCOOKIE}
    - rcode_name
  status_id: {from: $rcode_id, lookup: {0: 1, "*": 2}, type: int}
  status: {from: $status_id, lookup: {1: Success, 2: Failure}}
  status_code: rcode_name

  connection_info.protocol_name: proto
  connection_info.direction_id: {value: 0, type: int}

sigma:
  serves: {product: zeek, service: dns}
