name: aws_route53resolver
description: Amazon Route 53 Resolver query logs, with DNS Firewall actions
extends: [_ocsf, _sigma_dns]
format:
  type: json
recognise:
  - when: {query_timestamp: "*", query_name: "*", vpc_id: "*"}

fields:
  client: [$src_endpoint.ip, $src_endpoint.instance_uid]

columns:
  ts: {from: query_timestamp, type: timestamp}
  class_uid: {first: [{value: 4003, when: {$client: "*"}}, {value: 0}], type: int}
  # One record has both the query and its answer.
  activity_id: {from: $class_uid, lookup: {4003: 6, 0: 0}, type: int}
  activity_name: {from: $class_uid, lookup: {4003: Traffic, 0: Unknown}}

  query.hostname: {from: query_name, when: {$class_uid: 4003}}
  query.type: {from: query_type, when: {$query.hostname: "*"}}
  query.class: {from: query_class, when: {$query.hostname: "*"}}
  answers:
    each: answers
    columns: {rdata: Rdata, type: Type, class: Class}
    when: {$class_uid: 4003}
  rcode_id:
    from: rcode
    lookup: {NOERROR: 0, FORMERR: 1, SERVFAIL: 2, NXDOMAIN: 3, NOTIMP: 4, REFUSED: 5, "*": 99}
    type: int
    when: {$class_uid: 4003}
  rcode:
    - {from: $rcode_id, lookup: {0: NoError, 1: FormError, 2: ServError, 3: NXDomain, 4: NotImp, 5: Refused}}
    - {from: rcode, when: {$rcode_id: 99}}
  status_code: rcode

  src_endpoint.ip: {from: srcaddr, type: ip}
  src_endpoint.port: {from: srcport, type: port, when: {$client: "*"}}
  src_endpoint.instance_uid: srcids.instance
  src_endpoint.vpc_uid: {from: vpc_id, when: {$client: "*"}}
  dst_endpoint.instance_uid: {from: srcids.resolver_endpoint, when: {$client: "*"}}
  dst_endpoint.interface_uid: {from: srcids.resolver_network_interface, when: {$client: "*"}}
  connection_info.protocol_name: {from: transport, case: lower, when: {$client: "*"}}
  connection_info.protocol_num: {from: $connection_info.protocol_name, lookup: {tcp: 6, udp: 17}, type: int}
  connection_info.direction_id: {value: 0, type: int, when: {$connection_info.protocol_name: "*"}}

  action_id: {from: firewall_rule_action, lookup: {ALLOW: 1, ALERT: 1, BLOCK: 2}, type: int}
  action: {from: $action_id, lookup: {1: Allowed, 2: Denied}}
  disposition_id: {from: firewall_rule_action, lookup: {ALLOW: 1, BLOCK: 2, ALERT: 19}, type: int}
  disposition: {from: $disposition_id, lookup: {1: Allowed, 2: Blocked, 19: Alert}}
  status_detail: firewall_rule_action
  firewall_rule.uid: firewall_rule_group_id
  firewall_rule.condition: {from: firewall_domain_list_id, when: {firewall_rule_group_id: "*"}}

  cloud.provider: {value: AWS}
  cloud.region: region
  cloud.account.uid: account_id

  metadata.log_version: version
  metadata.product.name: {value: Route 53}
  metadata.product.vendor_name: {value: AWS}
  metadata.profiles: {value: [cloud, security_control]}
