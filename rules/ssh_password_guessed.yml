title: SSH login after many failures
id: 0adc99cb-37da-48a4-8db4-841d76140213
author: The Tarn project
description: An address that failed ten times within ten minutes has got in.
level: high
tags: [attack.credential-access, attack.t1110.001]
falsepositives: [A script with an old password, then mended]
correlation:
  type: temporal_ordered
  rules: [ssh_many_failures, ssh_login]
  group-by: [src_endpoint.ip]
  timespan: 10m
---
name: ssh_many_failures
correlation:
  type: event_count
  rules: [ssh_failure]
  group-by: [src_endpoint.ip]
  timespan: 10m
  condition: {gte: 10}
---
name: ssh_failure
logsource: {product: linux, service: sshd}
detection:
  selection:
    type_uid: 300201
    status_id: 2
  condition: selection
---
name: ssh_login
logsource: {product: linux, service: sshd}
detection:
  selection:
    type_uid: 300201
    status_id: 1
  condition: selection
