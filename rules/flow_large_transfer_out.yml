title: Over a gigabyte left for one outside address
id: 2d54b3fc-267c-49a4-bec6-97a7c13e87e3
author: The Tarn project
description: A private host sent more than 1 GB to one public IPv4 address within an hour.
level: medium
tags: [attack.exfiltration, attack.t1048]
falsepositives: [Backups, uploads to a storage service]
correlation:
  type: value_sum
  rules: [flow_to_outside]
  group-by: [src_endpoint.ip, dst_endpoint.ip]
  timespan: 1h
  condition: {field: traffic.bytes, gt: 1000000000}
---
name: flow_to_outside
logsource: {product: tarn, service: aws_vpcflow}
detection:
  selection:
    src_endpoint.ip|cidr: &private [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]
    # Smaller flows are too many to keep in mind.
    traffic.bytes|gte: 100000
  inside:
    dst_endpoint.ip|cidr: *private
  condition: selection and not inside
