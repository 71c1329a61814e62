title: Failed Windows logons for many users from one address
id: 5dec9e42-c9ef-44cd-a7db-1c32593ef5be
author: The Tarn project
description: One password is being tried on many accounts, which locks none of them.
level: high
tags: [attack.credential-access, attack.t1110.003]
falsepositives: [A gateway that many people sign in through]
correlation:
  type: value_count
  rules: [windows_failed_network_logon]
  group-by: [IpAddress]
  timespan: 30m
  condition: {field: TargetUserName, gte: 10}
---
name: windows_failed_network_logon
logsource: {product: windows, service: security}
detection:
  selection:
    EventID: 4625
  local:
    IpAddress: ["-", 127.0.0.1, "::1"]
  condition: selection and not local
