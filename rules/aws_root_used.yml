title: AWS root user at work
id: 7d259295-a843-4bc6-bcb3-559e0457d64f
author: The Tarn project
description: The root user can do anything in its account, and is needed for almost nothing.
level: high
tags: [attack.privilege-escalation, attack.t1078.004]
falsepositives: [The few tasks that need the root user]
logsource: {product: aws, service: cloudtrail}
detection:
  selection:
    userIdentity.type: Root
  by_aws:
    - userIdentity.invokedBy|exists: true
    - eventType: AwsServiceEvent
  condition: selection and not by_aws
fields: [eventName, sourceIPAddress]
alert:
  dedup: [userIdentity.arn]
