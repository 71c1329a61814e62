title: A private host scans ports
id: 01a99b24-549d-409c-b070-11618dec21c8
author: The Tarn project
description: A host inside the network was rejected at 25 different ports within five minutes.
level: medium
tags: [attack.discovery, attack.t1046]
falsepositives: [Your own vulnerability scanner]
table: aws_vpcflow
sql: |
  SELECT ts, src_endpoint.ip AS scanner, dst_endpoint.port AS port
  FROM new_events
  WHERE action = 'Denied' AND dst_endpoint.port < 32768
    AND regexp_like(src_endpoint.ip, '^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.)')
threshold: {by: [scanner], within: 5m, distinct: port, at_least: 25}
alert:
  dedup: [scanner]
