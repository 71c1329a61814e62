every_row:
  severity_id: 1
  cloud.provider: AWS
  metadata.product.name: VPC Flow Logs
  metadata.product.vendor_name: AWS
  metadata.profiles: [cloud, container, host, security_control]
  metadata.version: 1.8.0

parts:
  - &flow
    ts: 2026-03-01T10:00:00Z
    class_uid: 4001
    class_name: Network Activity
    category_uid: 4
    activity_id: 6
    activity_name: Traffic
    type_uid: 400106
    connection_info.direction_id: 0
  - &default
    end_time: 2026-03-01T10:01:00Z
    device.interface_uid: eni-1
    device.type_id: 0
    cloud.account.uid: "011122223333"
    metadata.log_version: "2"
  - &accepted
    <<: [*flow, *default]
    action_id: 1
    action: Allowed
    status_code: OK
    status_detail: ACCEPT
    src_endpoint.ip: 192.0.2.7
    src_endpoint.port: 50001
    dst_endpoint.ip: 10.0.0.9
    dst_endpoint.port: 443
    connection_info.protocol_num: 6
    connection_info.protocol_name: tcp
    traffic.packets: 12
    traffic.bytes: 5000000000

cases:
  default_without_header_leaves_nothing_unmapped:
    input: |
      2 011122223333 eni-1 192.0.2.7 10.0.0.9 50001 443 6 12 5000000000 1772359200 1772359260 ACCEPT OK
      2 011122223333 eni-1 2001:db8:0:0:0:0:0:7 10.0.0.9 50001 443 17 12 5000000000 1772359201 1772359260 REJECT OK
    rows:
      - *accepted
      - <<: *accepted
        ts: 2026-03-01T10:00:01Z
        src_endpoint.ip: 2001:db8::7
        connection_info.protocol_num: 17
        connection_info.protocol_name: udp
        action_id: 2
        action: Denied
        status_detail: REJECT

  doubled_space:
    input: |
      2 011122223333  eni-1 192.0.2.7 10.0.0.9 50001 443 6  12 5000000000 1772359200 1772359260 ACCEPT OK
    rows: [*accepted]

  any_field_order:
    input: |
      log-status action end start bytes packets protocol dstport srcport dstaddr srcaddr interface-id account-id version
      OK ACCEPT 1772359260 1772359200 5000000000 12 6 443 50001 10.0.0.9 192.0.2.7 eni-1 011122223333 2
    rows: [*accepted]

  nodata_and_skipdata:
    input: |
      2 011122223333 eni-1 - - - - - - - 1772359200 1772359260 - NODATA
      2 011122223333 eni-1 - - - - - - - 1772359201 1772359260 - SKIPDATA
    rows:
      - &no_flow
        <<: *default
        ts: 2026-03-01T10:00:00Z
        class_uid: 0
        class_name: Base Event
        category_uid: 0
        activity_id: 0
        activity_name: Unknown
        type_uid: 0
        status_code: NODATA
      - {<<: *no_flow, ts: 2026-03-01T10:00:01Z, status_code: SKIPDATA}

  end_stands_for_a_missing_start:
    input: |
      srcaddr end
      192.0.2.7 1772359200
    rows:
      - {<<: *flow, end_time: 2026-03-01T10:00:00Z, src_endpoint.ip: 192.0.2.7}

  every_field_to_version_11:
    input: |
      version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status vpc-id subnet-id instance-id tcp-flags type pkt-srcaddr pkt-dstaddr region az-id sublocation-type sublocation-id pkt-src-aws-service pkt-dst-aws-service flow-direction traffic-path ecs-cluster-arn ecs-cluster-name ecs-container-instance-arn ecs-container-instance-id ecs-container-id ecs-second-container-id ecs-service-name ecs-task-definition-arn ecs-task-arn ecs-task-id reject-reason resource-id encryption-status instance-tag instance-tag-2 interface-tag interface-tag-2 asg-tag asg-tag-2 interface-type next-hop-interface-id next-hop-subnet-id next-hop-az-id next-hop-vpc-id next-hop-interface-type
      11 011122223333 eni-1 192.0.2.7 10.0.0.9 50001 443 6 12 5000000000 1772359200 1772359260 REJECT OK vpc-1 subnet-1 i-1 19 IPv4 10.0.1.5 203.0.113.5 eu-west-1 euw1-az2 outpost op-1 EC2 S3 egress 8 arn:c web arn:ci ci1 c1 c2 shop arn:td arn:t t1 BPA nat-1 1 a b c d e f regional_nat_gateway eni-2 subnet-2 euw1-az3 vpc-2 vpc_endpoint
    rows:
      - <<: *accepted
        action_id: 2
        action: Denied
        status_detail: REJECT
        policy.name: BPA
        src_endpoint.intermediate_ips: [10.0.1.5]
        src_endpoint.svc_name: EC2
        dst_endpoint.intermediate_ips: [203.0.113.5]
        dst_endpoint.svc_name: S3
        connection_info.protocol_ver: IPv4
        connection_info.tcp_flags: 19
        connection_info.direction_id: 2
        connection_info.direction: Outbound
        connection_info.boundary_id: 11
        connection_info.boundary: Internet Gateway
        device.instance_uid: i-1
        device.uid: nat-1
        device.subnet_uid: subnet-1
        device.vpc_uid: vpc-1
        device.container.uid: c1
        device.type: regional_nat_gateway
        device.type_id: 99
        cloud.region: eu-west-1
        cloud.zone: euw1-az2
        metadata.log_version: "11"
        unmapped:
          {sublocation-type: outpost, sublocation-id: op-1, flow-direction: egress, traffic-path: "8",
           ecs-cluster-arn: "arn:c", ecs-cluster-name: web, ecs-container-instance-arn: "arn:ci",
           ecs-container-instance-id: ci1, ecs-second-container-id: c2, ecs-service-name: shop,
           ecs-task-definition-arn: "arn:td", ecs-task-arn: "arn:t", ecs-task-id: t1, encryption-status: "1",
           instance-tag: a, instance-tag-2: b, interface-tag: c, interface-tag-2: d, asg-tag: e, asg-tag-2: f,
           next-hop-interface-id: eni-2, next-hop-subnet-id: subnet-2, next-hop-az-id: euw1-az3,
           next-hop-vpc-id: vpc-2, next-hop-interface-type: vpc_endpoint}

  transit_gateway:
    input: |
      version resource-type account-id tgw-id tgw-attachment-id tgw-src-vpc-account-id tgw-dst-vpc-account-id tgw-src-vpc-id tgw-dst-vpc-id tgw-src-subnet-id tgw-dst-subnet-id tgw-src-eni tgw-dst-eni tgw-src-az-id tgw-dst-az-id tgw-pair-attachment-id srcaddr dstaddr srcport dstport protocol packets bytes start end log-status type packets-lost-no-route packets-lost-blackhole packets-lost-mtu-exceeded packets-lost-ttl-expired tcp-flags region flow-direction pkt-src-aws-service pkt-dst-aws-service
      6 TransitGateway 011122223333 tgw-1 tgw-attach-1 444455556666 777788889999 vpc-1 vpc-2 subnet-1 subnet-2 eni-1 eni-2 euw1-az1 euw1-az2 tgw-attach-2 10.1.0.5 10.2.0.6 0 0 1 3 252 1772359200 1772359260 OK IPv4 1 2 3 4 0 eu-west-1 ingress - -
    rows:
      - <<: [*flow, *default]
        status_code: OK
        src_endpoint.ip: 10.1.0.5
        src_endpoint.port: 0
        src_endpoint.interface_uid: eni-1
        src_endpoint.subnet_uid: subnet-1
        src_endpoint.vpc_uid: vpc-1
        src_endpoint.zone: euw1-az1
        src_endpoint.owner.account.uid: "444455556666"
        dst_endpoint.ip: 10.2.0.6
        dst_endpoint.port: 0
        dst_endpoint.interface_uid: eni-2
        dst_endpoint.subnet_uid: subnet-2
        dst_endpoint.vpc_uid: vpc-2
        dst_endpoint.zone: euw1-az2
        dst_endpoint.owner.account.uid: "777788889999"
        connection_info.protocol_num: 1
        connection_info.protocol_name: icmp
        connection_info.protocol_ver: IPv4
        connection_info.tcp_flags: 0
        connection_info.direction_id: 1
        connection_info.direction: Inbound
        traffic.packets: 3
        traffic.bytes: 252
        device.uid: tgw-1
        device.interface_uid: tgw-attach-1
        device.type: TransitGateway
        device.type_id: 99
        cloud.region: eu-west-1
        metadata.log_version: "6"
        unmapped:
          {tgw-pair-attachment-id: tgw-attach-2, flow-direction: ingress, packets-lost-no-route: "1",
           packets-lost-blackhole: "2", packets-lost-mtu-exceeded: "3", packets-lost-ttl-expired: "4"}

  odd_fields:
    input: |
      start account-id srcaddr dstaddr dstport bytes vpc-id
      1772359200 unknown null 10.0.0.9 70000 many vpc-1
    rows:
      - <<: *flow
        dst_endpoint.ip: 10.0.0.9
        unmapped: {account-id: unknown, srcaddr: "null", dstport: "70000", bytes: many, vpc-id: vpc-1}
