title: CloudTrail stopped or deleted
id: 4d5cf2a4-e48b-4c23-82d3-50f57c305e0f
author: The Tarn project
description: A trail was stopped or deleted, or someone tried to. What happens next may leave no record.
level: high
tags: [attack.defense-evasion, attack.t1562.008]
falsepositives: [A planned change of trails]
logsource: {product: aws, service: cloudtrail}
detection:
  selection:
    eventSource: cloudtrail.amazonaws.com
    eventName: [StopLogging, DeleteTrail, DeleteEventDataStore, StopEventDataStoreIngestion]
  condition: selection
fields: [sourceIPAddress, errorCode]
alert:
  dedup: [userIdentity.arn]
