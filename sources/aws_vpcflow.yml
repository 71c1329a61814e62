name: aws_vpcflow
description: Amazon VPC and transit gateway flow logs, as text or Parquet
extends: _sigma_firewall
format:
  type: delimited
  separator: " "
  absent: "-"
  header: true
  layouts:
    - name: default
      first_field: ["2"]
      fields: [version, account-id, interface-id, srcaddr, dstaddr, srcport, dstport, protocol,
               packets, bytes, start, end, action, log-status]
recognise:
  - when: {interface-id: "eni-*", log-status: [OK, NODATA, SKIPDATA]}
  - when: {log-status: [OK, NODATA, SKIPDATA]}
  - when: {srcaddr: "*", dstaddr: "*"}
  - when: {interface-id: "eni-*"}

fields:
  # NODATA and SKIPDATA records describe no flow, so they cannot be Network Activity.
  flow:
    [srcaddr, dstaddr, pkt-srcaddr, pkt-dstaddr, srcport, dstport, protocol, packets, bytes]
  device_known: [$device.interface_uid, $device.instance_uid, $device.uid]

columns:
  ts: {first: [start, end], type: timestamp}
  time: {first: [start, end], type: epoch_ms}
  end_time: {from: end, type: epoch_ms}
  class_uid: {type: int, first: [{value: 4001, when: {$flow: "*"}}, {value: 0}]}
  class_name: {from: $class_uid, lookup: {4001: Network Activity, 0: Base Event}}
  category_uid: {from: $class_uid, lookup: {4001: 4, 0: 0}, type: int}
  activity_id: {from: $class_uid, lookup: {4001: 6, 0: 0}, type: int}
  activity_name: {from: $class_uid, lookup: {4001: Traffic, 0: Unknown}}
  type_uid: {from: $class_uid, lookup: {4001: 400106, 0: 0}, type: long}
  severity_id: {value: 1, type: int}
  action_id: {from: action, lookup: {ACCEPT: 1, REJECT: 2}, type: int}
  action: {from: action, lookup: {ACCEPT: Allowed, REJECT: Denied}}
  status_code: log-status
  status_detail: action
  policy.name: reject-reason

  src_endpoint.ip: {from: srcaddr, type: ip}
  src_endpoint.port: {from: srcport, type: port}
  src_endpoint.intermediate_ips: {from: pkt-srcaddr, type: ip, split: ","}
  src_endpoint.svc_name: pkt-src-aws-service
  src_endpoint.interface_uid: tgw-src-eni
  src_endpoint.subnet_uid: tgw-src-subnet-id
  src_endpoint.vpc_uid: tgw-src-vpc-id
  src_endpoint.zone: tgw-src-az-id
  src_endpoint.owner.account.uid: tgw-src-vpc-account-id

  dst_endpoint.ip: {from: dstaddr, type: ip}
  dst_endpoint.port: {from: dstport, type: port}
  dst_endpoint.intermediate_ips: {from: pkt-dstaddr, type: ip, split: ","}
  dst_endpoint.svc_name: pkt-dst-aws-service
  dst_endpoint.interface_uid: tgw-dst-eni
  dst_endpoint.subnet_uid: tgw-dst-subnet-id
  dst_endpoint.vpc_uid: tgw-dst-vpc-id
  dst_endpoint.zone: tgw-dst-az-id
  dst_endpoint.owner.account.uid: tgw-dst-vpc-account-id

  connection_info.protocol_num: {from: protocol, type: int}
  connection_info.protocol_name:
    from: protocol
    lookup: {1: icmp, 2: igmp, 4: ipv4, 6: tcp, 17: udp, 41: ipv6, 47: gre, 50: esp, 51: ah,
             58: ipv6-icmp, 112: vrrp, 132: sctp}
  connection_info.protocol_ver: {from: type, when: {$class_uid: 4001}}
  connection_info.tcp_flags: {from: tcp-flags, type: int, when: {$class_uid: 4001}}
  connection_info.direction_id:
    {from: flow-direction, lookup: {ingress: 1, egress: 2}, default: 0, type: int, when: {$class_uid: 4001}}
  connection_info.direction: {from: $connection_info.direction_id, lookup: {1: Inbound, 2: Outbound}}
  connection_info.boundary_id:
    from: traffic-path
    lookup: {1: 4, 2: 5, 3: 6, 4: 7, 5: 8, 6: 9, 7: 10, 8: 11}
    type: int
    when: {$class_uid: 4001}
  connection_info.boundary:
    from: $connection_info.boundary_id
    lookup:
      4: Same VPC
      5: Internet/VPC Gateway
      6: Virtual Private Gateway
      7: Intra-region VPC
      8: Inter-region VPC
      9: Local Gateway
      10: Gateway VPC
      11: Internet Gateway

  traffic.bytes: {from: bytes, type: long}
  traffic.packets: {from: packets, type: long}

  # Where the flow was captured. The default format does not say which end that is.
  device.interface_uid: [interface-id, tgw-attachment-id]
  device.instance_uid: instance-id
  device.uid: [tgw-id, resource-id]
  device.subnet_uid: {from: subnet-id, when: {$device_known: "*"}}
  device.vpc_uid: {from: vpc-id, when: {$device_known: "*"}}
  device.container.uid: {from: ecs-container-id, when: {$device_known: "*"}}
  device.type: {first: [interface-type, resource-type], when: {$device_known: "*"}}
  device.type_id: {from: $device.type, lookup: {"*": 99}, default: 0, type: int, when: {$device_known: "*"}}

  cloud.provider: {value: AWS}
  cloud.region: region
  cloud.zone: az-id
  cloud.account.uid: {from: account-id, unless: {account-id: unknown}}

  metadata.log_version: version
  metadata.product.name: {value: VPC Flow Logs}
  metadata.product.vendor_name: {value: AWS}
  metadata.profiles: {value: [cloud, container, host, security_control]}
  metadata.version: {value: 1.8.0}
