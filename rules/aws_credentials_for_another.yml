title: AWS credentials made for another user
id: 020612b7-46ec-451b-9fba-89b42454778b
author: The Tarn project
description: An access key or a password for someone else is a way back in that outlasts the first one.
level: medium
tags: [attack.persistence, attack.t1098.001]
falsepositives: [An administrator sets up a colleague]
logsource: {product: aws, service: cloudtrail}
detection:
  selection:
    eventSource: iam.amazonaws.com
    eventName: [CreateAccessKey, CreateLoginProfile, UpdateLoginProfile]
    requestParameters.userName|exists: true
  own:
    requestParameters.userName|fieldref: userIdentity.userName
  condition: selection and not own
alert:
  dedup: [userIdentity.arn]
