title: One AWS identity refused many different actions
id: 1e8d7805-6055-4127-9e73-c77a5fba5952
author: The Tarn project
description: Tools that find out what a stolen key may do try one action after another.
level: medium
tags: [attack.discovery, attack.t1580]
falsepositives: [An inventory tool with too narrow a role]
correlation:
  type: value_count
  rules: [aws_refused_call]
  group-by: [userIdentity.arn]
  timespan: 10m
  condition: {field: eventName, gte: 15}
---
name: aws_refused_call
logsource: {product: aws, service: cloudtrail}
detection:
  selection:
    errorCode|contains: [AccessDenied, UnauthorizedOperation]
  condition: selection
