title: AWS console sign-in without a second factor
id: 709255f2-54d5-410d-b5ed-bfe850f46061
author: The Tarn project
description: An IAM user or the root user signed in with a password alone.
level: medium
tags: [attack.initial-access, attack.t1078.004]
falsepositives: [A new user who has yet to enrol]
logsource: {product: aws, service: cloudtrail}
detection:
  selection:
    eventName: ConsoleLogin
    userIdentity.type: [IAMUser, Root]
    responseElements.ConsoleLogin: Success
    additionalEventData.MFAUsed: "No"
  condition: selection
fields: [sourceIPAddress]
alert:
  dedup: [userIdentity.arn]
