title: AWS key identified, then refused a change to IAM
id: b1adeed6-b52f-44be-b0dc-bb8c70c5f5d0
author: The Tarn project
description: Whoever finds a key first asks whose it is, and then tries to make it last.
level: high
tags: [attack.persistence, attack.t1136.003]
falsepositives: [A deployment with too narrow a role]
correlation:
  type: temporal_ordered
  rules: [aws_who_am_i, aws_refused_iam_change]
  group-by: [userIdentity.arn, sourceIPAddress]
  timespan: 15m
---
name: aws_who_am_i
logsource: {product: aws, service: cloudtrail}
detection:
  selection:
    eventName: GetCallerIdentity
  condition: selection
---
name: aws_refused_iam_change
logsource: {product: aws, service: cloudtrail}
detection:
  selection:
    eventSource: iam.amazonaws.com
    eventName|startswith: [Create, Attach, Put, Add, Update]
    errorCode|contains: [AccessDenied, UnauthorizedOperation]
  condition: selection
